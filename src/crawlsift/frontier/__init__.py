"""Crawl policy: what to fetch and when. Decisions only; the clock and the data are passed in."""
