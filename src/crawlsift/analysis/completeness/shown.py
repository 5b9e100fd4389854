"""A page's pictures, players and frames, by what their attributes say."""

import re
from typing import NamedTuple

import cython

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.document import Elements, tag_set
from crawlsift.analysis.document.assets import srcset_candidates
from crawlsift.analysis.limits import MAX_LINKS
from crawlsift.analysis.literals import Literals

_SHOWS = cython.declare(c.Mask, tag_set("img source video audio iframe frame embed object"))
# Beside a lazy loader's attribute, ``src`` is a placeholder.
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src", "data")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_MOST_CANDIDATES = 24
# Pixels. Below the first it is an icon or a counter, and below the second a mere ornament.
_LEAST_SIDE = cython.declare(c.Int, 33)
_LEAST_SIDE_TO_NOTICE = cython.declare(c.Int, 100)
_WIDE_CANDIDATE = re.compile(r" [2-9]\d\dw| \d{4}w")
_ORNAMENT = Literals(b"logo avatar badge /flags/ /ranks/ /button/ /buttons/ app_themes".split())


class Shown(NamedTuple):
    row: int
    tag: int
    parent: int
    source: str
    srcset: str
    classes: str
    is_tiny: bool
    is_large: bool
    """These two go by the stated size, and are false without one."""
    may_be_large: bool

    def references(self) -> list[str]:
        return [self.source, *srcset_candidates(self.srcset)[:_MOST_CANDIDATES]]


def read_shown(elements: Elements) -> list[Shown]:
    tag: c.Ints = elements.tag
    parent: c.Ints = elements.parent
    rows = [row for row in range(len(tag)) if _SHOWS[tag[row]]][:MAX_LINKS]
    if not rows:
        return []
    columns = [
        _first_values(elements, rows, names)
        for names in (_SOURCES, _SOURCE_SETS, ("class",), ("width",), ("height",))
    ]
    return [
        _shown(row, tag[row], parent[row], source, srcset, classes, _side(width), _side(height))
        for row, source, srcset, classes, width, height in zip(rows, *columns, strict=True)
    ]


@cython.cfunc
def _first_values(elements: Elements, rows: list[int], names: tuple[str, ...]) -> list[str]:
    """Return for each element the first of some attributes that it has. Embedded files are none."""
    markup: bytes = elements.markup.data
    texts: list[str | None] = [None] * len(rows)
    for name in names:
        attribute = elements.attribute(name)
        start: c.Ints = attribute.start
        stop: c.Ints = attribute.stop
        for index in range(len(rows) if len(attribute.rows) else 0):
            row: c.Int = rows[index]
            is_given: c.Bool = start[row] < stop[row]
            if is_given and texts[index] is None and not markup.startswith(b"data:", start[row]):
                text: str = markup[start[row] : stop[row]].decode("utf-8")
                texts[index] = text.replace("&quot;", '"').replace("&amp;", "&")
    return [value or "" for value in texts]


@cython.cfunc
def _side(stated: str) -> c.Int:
    """Return -1 unless it is a number of pixels."""
    pixels = stated.removesuffix("px")
    return int(pixels) if len(pixels) < 6 and pixels.isdecimal() else -1


@cython.cfunc
def _shown(
    row: int,
    tag: int,
    parent: int,
    source: str,
    srcset: str,
    classes: str,
    width: c.Int,
    height: c.Int,
) -> Shown:
    longer: c.Int = max(width, height)
    shorter: c.Int = min(width, height) if min(width, height) >= 0 else longer
    # With sizes to choose from by width, small sides are a mere ratio.
    if longer < 0 or (longer < _LEAST_SIDE and _WIDE_CANDIDATE.search(srcset)):
        path = source.partition("//")[2].partition("/")[2] or source
        is_ornament = _ORNAMENT.occur_in(path.lower().encode())
        return Shown(row, tag, parent, source, srcset, classes, False, False, not is_ornament)
    is_tiny = longer < _LEAST_SIDE or shorter <= 1
    is_large = shorter >= _LEAST_SIDE_TO_NOTICE
    may_be_large = longer * shorter >= _LEAST_SIDE_TO_NOTICE * _LEAST_SIDE_TO_NOTICE
    return Shown(row, tag, parent, source, srcset, classes, is_tiny, is_large, may_be_large)
