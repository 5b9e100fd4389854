"""Work on several machines: a crawl on a shared store, and crawls and audits on Dask."""
