"""The links by which a script application leads to its other pages, after ``#/`` or ``#!``."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import islice
from urllib.parse import unquote

from crawlsift.analysis.limits import MAX_LINKS
from crawlsift.urls import MAX_URL_LENGTH, resolve, route_of, web_url

_SECTION = re.compile(r"\?id=([^&]+)$")
_ID = re.compile(r' id="([^"]{1,300})"')


def route_links(references: Iterable[str], base: str | None, dom: str) -> list[str]:
    """Return them with the URL of the document that holds them, each once."""
    routed = [each for each in references if "#/" in each or "#!" in each]
    return list(dict.fromkeys(_resolved(islice(routed, MAX_LINKS), base, dom))) if routed else []


def _resolved(references: Iterable[str], base: str | None, dom: str) -> Iterator[str]:
    ids = set(_ID.findall(dom))
    for url in filter(None, (resolve(reference, base) for reference in references)):
        # To docsify, ?id= is a place within the page. To others it selects the page.
        if (section := _SECTION.search(url)) and escape(unquote(section[1])) in ids:
            url = url[: section.start()]
        if len(url) <= MAX_URL_LENGTH and (document := web_url(url)):
            yield document + route_of(url)
