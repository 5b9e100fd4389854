"""The recrawl: a crawl whose queue is filled from the collection's own pages."""
