"""Verdicts and main text inside a Scrapy spider.

Run it as `scrapy runspider scrapy_spider.py -a start=https://example.org/ -o pages.jsonl`.
"""

import scrapy

from crawlsift import analyze


class SiftingSpider(scrapy.Spider):
    name = "sifting"

    def __init__(self, start, **arguments):
        super().__init__(**arguments)
        self.start_urls = [start]

    def parse(self, response):
        page = analyze(
            response.body, url=response.url, status=response.status, headers=response.headers
        )
        if not page.ok:
            self.logger.warning("%s: %s", page.url, [problem.kind for problem in page.problems])
            return
        yield {"url": page.url, "title": page.title, "text": page.text}
        inside = (link for link in page.links if link.startswith(self.start_urls[0]))
        yield from response.follow_all(inside)
