"""``crawlsift why``: what became of a URL, by which rule, and how the crawl came to it."""
