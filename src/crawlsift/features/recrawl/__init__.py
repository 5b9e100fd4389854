"""Keeping a collection fresh: a crawl whose queue is filled from its own pages."""
