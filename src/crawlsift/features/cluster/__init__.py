"""Crawls and audits whose work is done on a Dask cluster."""
