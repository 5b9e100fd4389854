"""HTML in which every plain string is text."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

_LONGEST_TEXT = 240
_LONGEST_LINK = 600
# Control characters, and those that reverse the direction of writing.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_VOID = ("img", "meta")


class Markup(str):
    """A string that is HTML already."""


Content: TypeAlias = "str | Iterable[Content] | None"


def tag(name: str, /, *content: Content, **attributes: object) -> Markup:
    """``class_`` stands for ``class``, and ``aria_label`` for ``aria-label``."""
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{listed}>" + ("" if name in _VOID else f"{join(content)}</{name}>"))


def join(content: Content) -> Markup:
    """Long texts are cut, which keeps a page's size in bounds."""
    if isinstance(content, Markup):
        return content
    if isinstance(content, str):
        text = content if len(content) <= _LONGEST_TEXT else f"{content[: _LONGEST_TEXT - 1]}…"
        return Markup(html.escape(_CONTROLS.sub("\ufffd", text), quote=False))
    return Markup("".join(map(join, content or ())))


def link(url: str) -> Markup:
    is_followable = url.startswith(("http://", "https://")) and len(url) <= _LONGEST_LINK
    return (
        tag("a", url, href=url, class_="url") if is_followable else tag("span", url, class_="url")
    )


def table(headings: Sequence[str], rows: Iterable[Iterable[Content]], name: str) -> Markup:
    head = tag("tr", (tag("th", heading, scope="col") for heading in headings))
    body = (tag("tr", (tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("thead", head), tag("tbody", body), class_=name)
