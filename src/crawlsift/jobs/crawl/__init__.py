"""The crawl: `run` sets it up, and `loop` drives it."""
