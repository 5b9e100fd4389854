"""Pages that are streamed out of order, put together as their own scripts would.

Where a part is slow, the server sends a stand-in such as "Loading…", and the part itself further
down, hidden. A line of script then swaps the two. The ids alone tell which belong together.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import Comment, DocumentFragment, Element, Node

from crawlsift.analysis.document.references import ByTag

STREAMING_TAGS = ("template", "preact-island")

_REACT_PLACE = re.compile(r"(.{0,80})([BP]):([0-9a-f]+)")
_OPENS_BOUNDARY = frozenset({"$", "$?", "$!", "$~"})
_CLOSES_BOUNDARY = "/$"
_MOST_PARTS = 1000
_LONGEST_STAND_IN = 40


class _Swap(NamedTuple):
    place: Node
    end: str | None
    """The comment that ends the stand-in after the place, if there is one."""
    part: Element


def assemble(root: Element, by_tag: ByTag) -> bool:
    """Move each late part to its place, and tell whether there was any."""
    templates = by_tag["template"]
    if not templates and not by_tag["preact-island"]:
        return any(map(_reveal_without_place, by_tag["body"]))
    by_id = {name: template for template in templates if (name := template.attr("id"))}
    swaps = [
        *_of_react(root, by_id),
        *_of_solid_and_hono(templates, by_id),
        *_of_preact(root, by_tag["preact-island"]),
    ]
    for swap in islice(swaps, _MOST_PARTS):
        _carry_out(swap)
    return bool(swaps)


def _of_react(root: Element, templates: dict[str, Element]) -> Iterator[_Swap]:
    """The part ``S:1`` belongs to the boundary ``B:1``, or to the bare place ``P:1``."""
    places = {f"{m[1]}S:{m[3]}": m for name in templates if (m := _REACT_PLACE.fullmatch(name))}
    for part in root.select('[id*="S:"]') if places else ():
        if place := places.pop(part.attr("id") or "", None):
            yield _Swap(templates[place[0]], _CLOSES_BOUNDARY if place[2] == "B" else None, part)


def _of_solid_and_hono(templates: list[Element], by_id: dict[str, Element]) -> Iterator[_Swap]:
    for part in templates:
        if (name := f"pl-{part.attr('id')}") in by_id:
            yield _Swap(by_id[name], name, part)
        elif (name := part.attr("data-hono-target") or "") in by_id:
            yield _Swap(by_id[name], _CLOSES_BOUNDARY if name.startswith("H:") else name, part)


def _of_preact(root: Element, islands: list[Element]) -> Iterator[_Swap]:
    nodes = root.descendants if islands else ()
    comments = {node.data: node for node in nodes if isinstance(node, Comment)}
    for part in islands:
        for name in (f"{prefix}:{part.attr('data-target')}" for prefix in ("preact-island", "$s")):
            if name in comments:
                yield _Swap(comments[name], f"/{name}", part)


def _carry_out(swap: _Swap) -> None:
    place, end, part = swap
    if place.parent is None or place == part or part in place.ancestors:
        return
    if end is not None:
        _remove_stand_in(place, end)
    first = next(iter(part.children), None)
    holder = first if isinstance(first, DocumentFragment) else part
    place.replace_with(*holder.children)
    part.extract()


def _remove_stand_in(place: Node, end: str) -> None:
    """A stand-in may hold boundaries of its own."""
    depth = 0
    while (node := place.next_sibling) is not None:
        node.extract()
        if isinstance(node, Comment):
            if node.data == end and not depth:
                return
            depth += (node.data in _OPENS_BOUNDARY) - (depth > 0 and node.data == _CLOSES_BOUNDARY)


def _reveal_without_place(body: Element) -> bool:
    """Tools that save pages strip the templates, and leave a ``<main>`` that is still loading."""
    parts = [
        child
        for child in body.children
        if isinstance(child, Element) and (child.attr("id") or "").startswith("S:")
    ]
    main = body.select_one("main") if parts else None
    if main is None or len(main.text.strip()) > _LONGEST_STAND_IN or main.closest('[id^="S:"]'):
        return False
    main.clear()
    main.extend([node for part in parts for node in part.children])
    return True
