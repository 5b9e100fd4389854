import random

import pytest

from tests.support.running import run_crawl
from tests.support.server import PROSE, page, reply

COUNT = 80


def teaser(number, status):
    words = random.Random(number).choices(PROSE.replace(".", "").split(), k=40)
    return reply(
        f"<title>{' '.join(words[:4])}</title><article><h1>{' '.join(words[:4])}</h1>"
        f"<p>{' '.join(words)}…</p><div><b>Subscribe to continue reading</b></div></article>"
        f'<nav><a href="/story/{(number + 1) % COUNT}">Next</a></nav></html>',
        status,
    )


def test_a_host_of_teasers_is_crawled_to_its_end(serve):
    stories = {f"/story/{number}": teaser(number, 200) for number in range(COUNT)}
    result = run_crawl(serve({"/": page("/story/0"), **stories}).url, no_sitemaps=True)
    assert result.summary["problems"] == {"paywall": COUNT}
    assert result.summary["seeds"][0]["outcome"] == "complete"


@pytest.mark.parametrize("status", [200, 402])
def test_teasers_are_no_wall(serve, status):
    stories = {f"/story/{number}": teaser(number, status) for number in range(12)}
    site = serve({"/": page(*stories), **stories})
    result = run_crawl(site.url, no_sitemaps=True)
    assert result.summary["problems"]["paywall"] == len(stories)
    assert site.targets.count("/") == 1
