"""The patterns that a URL falls under, by which a trap is counted and closed."""

import re
from functools import lru_cache
from typing import NamedTuple

from crawlsift.urls import domain_of, split, web_url, without_www

_VARIABLE_SEGMENT = re.compile(r"(?<![\w=;()-])(?=[^/.]{0,200}\d)[\w=;()-]{12,}")
_ID = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{6,}\b|\d+")
# A number that a probe has raised must not turn its word into an id.
_LEAPT = re.compile(r"(?<!\d)100\d{7}(?!\d)")

CHAIN_PATIENCE = 50
"""Enough for four years of empty months."""


class Pattern(NamedTuple):
    name: str
    patience: int
    """How many requests in a row it may waste."""


def patterns_of(url: str, seed_url: str) -> list[Pattern]:
    """Return the patterns that a URL falls under, its exact shape first."""
    parts, domain = split(url), domain_of(url)
    path = _path_shape(parts.path)
    patterns = [Pattern(shape_of(url), CHAIN_PATIENCE)]
    segments = [segment for segment in parts.path.split("/") if segment]
    if len(segments) > 1:
        patterns.append(Pattern(f"{domain}/{path.split('/')[1]}/**", CHAIN_PATIENCE + 5))
    elif len(parts.query) > 1:
        patterns.append(Pattern(f"{domain}{path}?**", CHAIN_PATIENCE + 5))
    folders = [name for name in segments if not name.isdigit()]
    if len(folders) - len(set(folders)) >= 2:
        patterns.append(Pattern(f"{domain}/** with repeating folders", 16))
    # Each new host costs a robots.txt besides its page.
    if without_www(parts.host) not in (domain, without_www(split(seed_url).host)):
        patterns.append(Pattern(f"*.{domain}", 20))
    return patterns


@lru_cache(maxsize=256)
def shape_of(url: str) -> str:
    """Return a URL without its numbers, its ids and the values of its query."""
    if web_url(url) is None:
        return _ID.sub("<n>", url)
    parts = split(url)
    names = sorted({pair.partition("=")[0] for pair in parts.query[1:].split("&") if pair})
    query = "?" + "&".join(f"{_ID.sub('<n>', name)}=*" for name in names) if names else ""
    return f"{domain_of(url)}{_path_shape(parts.path)}{query}"


def _path_shape(path: str) -> str:
    return _ID.sub("<n>", _VARIABLE_SEGMENT.sub("*", _LEAPT.sub("0", path)))
