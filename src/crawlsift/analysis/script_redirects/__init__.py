"""Pages that are nothing but a way to another: by a script, or as the body of a lost redirect."""

import re
from urllib.parse import urlencode

import numpy as np

from crawlsift.analysis.directives import Refresh
from crawlsift.analysis.document import Document, tag_code, tag_set
from crawlsift.analysis.script_redirects.departures import Departure, departures
from crawlsift.urls import is_http, split

_LONGEST_STUB = 400
_MOST_LINKS = 3
_LONGEST_CODE = 20_000
_IS_CONTENT = tag_set("frame video audio object embed canvas select textarea")
_LEAVES = re.compile(r"location|\.submit\b")
# As Apache and IIS word them.
_TITLE_OF_A_REDIRECT = re.compile(
    r"30[12378] (?:Moved|Found|See Other|\w+ Redirect)[\w ]{0,20}|(?:Object|Document) [Mm]oved"
)
_NEVER = float("inf")


def exits_of_stub(document: Document, url: str) -> list[Refresh]:
    """Return where a page without content sends its visitors.

    A way that only some of them take has an endless delay, which makes it a mere link.
    """
    links = document.references.links
    if len(links) > _MOST_LINKS or not _is_stub(document):
        return []
    if len(links) == 1 and _TITLE_OF_A_REDIRECT.fullmatch(document.title or ""):
        return [Refresh(0, links[0])]
    scripts = [script for script in document.inline_scripts if len(script) <= _LONGEST_CODE]
    if sum(map(len, scripts)) > 2 * _LONGEST_CODE or not any(map(_LEAVES.search, scripts)):
        return []
    found = [
        way._replace(target=_target_of_form(document)) if way.is_by_form else way
        for way in departures(scripts, _parts_of(url))
    ]
    ways = [way for way in found if not (way.target or "").startswith(("#", "about:"))]
    if taken := _way_of_everyone(ways, document):
        return [Refresh(taken.seconds, taken.target or "")]
    return [Refresh(_NEVER, target) for target in dict.fromkeys(w.target for w in ways) if target]


def _is_stub(document: Document) -> bool:
    blocks, elements = document.blocks, document.elements
    if blocks.length.sum() > _LONGEST_STUB or _IS_CONTENT[elements.tag].any():
        return False
    fields = np.flatnonzero(elements.tag == tag_code("input"))
    types = elements.attribute("type").values(fields)
    return all(kind.lower() in (b"hidden", b"submit", b"button") for kind in types)


def _way_of_everyone(ways: list[Departure], document: Document) -> Departure | None:
    """Branches that all lead to one place are no choice, if there is nothing else to stay for."""
    targets = {way.target for way in ways}
    if len(targets) != 1 or not all(targets):
        return None
    certain = [way for way in ways if way.is_certain]
    is_empty = not len(document.blocks) and len(document.elements) <= 2
    if not certain and not document.script_sources and (len(ways) > 1 or is_empty):
        certain = ways
    return min(certain, key=lambda way: way.seconds, default=None)


def _parts_of(url: str) -> dict[str, str]:
    """A crawler sends no fragment, and need not tell where it came from."""
    known = {"location.hash": "", "referrer": ""}
    if not is_http(url):
        return known
    parts = split(url)
    query = url.partition("#")[0].partition("?")[2]
    return known | {
        "location": url,
        "location.href": url,
        "location.origin": parts.origin,
        "location.protocol": parts.origin.partition("//")[0],
        "location.host": parts.origin.partition("//")[2],
        "location.hostname": parts.host,
        "location.pathname": parts.path,
        "location.search": query and f"?{query}",
    }


def _target_of_form(document: Document) -> str | None:
    """Nothing is ever posted."""
    elements = document.elements
    forms = np.flatnonzero(elements.tag == tag_code("form")).tolist()
    if len(forms) != 1 or elements.attribute("method").text(forms[0]).lower() not in ("", "get"):
        return None
    name, value, kind = map(elements.attribute, ("name", "value", "type"))
    fields = [
        (name.text(row), value.text(row))
        for row in np.flatnonzero(elements.tag == tag_code("input")).tolist()
        if name.text(row) and kind.text(row).lower() == "hidden"
    ]
    action = re.split("[?#]", elements.attribute("action").text(forms[0]))[0]
    return f"{action}?{urlencode(fields)}" if fields else action
