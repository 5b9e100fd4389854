"""Focused against breadth-first crawls of Debian's Python and PostgreSQL manuals.

A subject is a chapter, and its relevant pages are those below it by the manual's own "up" links.
`--development` takes the subjects to tune on, which are other ones than those reported.
"""

import argparse
import re
from functools import cache
from urllib.parse import urljoin

from crawlsift import crawl
from tests.support.manuals import serve_manuals

FETCHES = 100
PYTHON, POSTGRESQL = 0, 1
# The manual, the chapter's page, the topic in words, and an example page.
REPORTED = [
    (POSTGRESQL, "textsearch.html", "full text search", "textsearch-intro.html"),
    (POSTGRESQL, "ecpg.html", "embedded SQL in C", "ecpg-concept.html"),
    (POSTGRESQL, "plpgsql.html", "PL/pgSQL procedural language", "plpgsql-overview.html"),
    (
        PYTHON,
        "library/internet.html",
        "internet protocols, HTTP, URL",
        "library/urllib.request.html",
    ),
    (PYTHON, "library/markup.html", "markup processing, XML, HTML", "library/xml.dom.html"),
]
DEVELOPMENT = [
    (POSTGRESQL, "libpq.html", "libpq C client library", "libpq-exec.html"),
    (POSTGRESQL, "indexes.html", "indexes", "indexes-intro.html"),
    (
        POSTGRESQL,
        "logical-replication.html",
        "logical replication",
        "logical-replication-subscription.html",
    ),
    (PYTHON, "library/netdata.html", "internet data, email, MIME", "library/email.message.html"),
    (PYTHON, "library/tk.html", "graphical user interfaces with Tk", "library/tkinter.html"),
]
_UP = re.compile(r'<a (?=[^>]*accesskey="u")[^>]*href="([^"#]+)', re.IGNORECASE)


@cache
def ancestors(folder, name):
    file = folder / name
    up = _UP.search(file.read_text(errors="replace")) if file.is_file() else None
    return {name, *(ancestors(folder, urljoin(name, up[1])) if up else ())}


def fetched(site, **options):
    options |= {"no_assets": True, "no_probes": True, "no_sitemaps": True}
    pages = crawl(site, page_limit=FETCHES, delay=0, **options)
    return [page.url.removeprefix(site) for page in pages]


def main(subjects):
    with serve_manuals() as manuals:
        sites = list(manuals)
        plain = [fetched(site) for site in sites]
        print("| Subject | Relevant pages | Breadth-first | By words | By an example |")
        totals = [0, 0, 0, 0]
        for manual, chapter, words, example in subjects:
            site, folder = sites[manual], manuals[sites[manual]]
            everything = [str(file.relative_to(folder)) for file in folder.rglob("*.html")]
            runs = (
                everything,
                plain[manual],
                *(fetched(site, topic=t) for t in (words, site + example)),
            )
            found = [sum(chapter in ancestors(folder, name) for name in run) for run in runs]
            totals = [total + count for total, count in zip(totals, found, strict=True)]
            print(f"| {words} | {' | '.join(map(str, found))} |", flush=True)
        print(f"| all | {' | '.join(map(str, totals))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true")
    main(DEVELOPMENT if parser.parse_args().development else REPORTED)
