"""The crawl. Start reading at :mod:`crawlsift.jobs.crawl.loop`."""
