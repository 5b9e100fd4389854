"""What a user would assemble for crawlsift's job: Scrapy, warcio and trafilatura.

    python -m benchmarks.scrapy_peer [--no-text] FOLDER URL...

It writes a WARC and the main texts, and prints how many pages it got. Links are handled by hand,
which is faster than Scrapy's LinkExtractor. It fetches no assets and gives no verdicts.
"""

import argparse
import io
import json
from importlib import import_module
from pathlib import Path

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

SETTINGS = {
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "DOWNLOAD_DELAY": 0,
    "LOG_LEVEL": "ERROR",
    "ROBOTSTXT_OBEY": True,
    "TELNETCONSOLE_ENABLED": False,
}


class Spider(scrapy.Spider):
    name = "peer"

    def parse(self, response):
        headers = [(name.decode(), values[0].decode()) for name, values in response.headers.items()]
        record = self.warc.create_warc_record(
            response.url,
            "response",
            payload=io.BytesIO(response.body),
            http_headers=StatusAndHeaders(f"{response.status} OK", headers, protocol="HTTP/1.1"),
        )
        self.warc.write_record(record)
        if not isinstance(response, HtmlResponse):
            return
        text = self.extract(response.text)
        print(json.dumps({"url": response.url, "text": text}), file=self.texts)
        for href in {href.partition("#")[0] for href in response.xpath("//a/@href").getall()}:
            url = response.urljoin(href)
            if url not in self.seen and url.startswith(tuple(self.start_urls)):
                self.seen.add(url)
                yield scrapy.Request(url)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--no-text", action="store_true")
    parser.add_argument("folder", type=Path)
    parser.add_argument("urls", nargs="+")
    arguments = parser.parse_args()
    folder, urls = arguments.folder, arguments.urls
    extract = len if arguments.no_text else import_module("trafilatura").extract
    with (folder / "peer.warc.gz").open("wb") as warc, (folder / "peer.jsonl").open("w+") as texts:
        process = CrawlerProcess(SETTINGS)
        parts = {"warc": WARCWriter(warc), "texts": texts, "extract": extract}
        process.crawl(Spider, start_urls=urls, seen=set(urls), **parts)
        process.start()
        texts.seek(0)
        print(json.dumps({"pages": sum(1 for _ in texts)}))


if __name__ == "__main__":
    main()
