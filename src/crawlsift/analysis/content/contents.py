"""A page's table of its own contents, which only says its headings once more."""

import re
from itertools import groupby

import numpy as np

from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.document import Indices, Mask, tag_code

_LINK = tag_code("a")
_TITLE = re.compile(
    r"(?:tableof|page|article)?contents?(?:hide|show|toggle)?|(?:on|in)this(?:page|article|post|guide)"
    r"|jumpto(?:section)?|quicklinks|inhalt(?:sverzeichnis)?|sommaire|tabledesmatières|[ií]ndice"
    r"|contenidos?|inhoud(?:sopgave)?|spistreści|содержание|оглавление|目[录錄次]|목차"
)
_NO_LETTER = re.compile(r"[\W\d_]+")
_LEAST_ENTRIES = 2
_LEAST_UNTITLED_ENTRIES = 3
_LONGEST_ENTRY = 300


def table_of_contents(page: Candidates, kept: Mask) -> list[int]:
    """Return the kept lines that lead to a heading further down in its own words, with their title.

    A list of other pages, or one that says more than the headings do, is content.
    """
    is_entry = kept & (page.linked > 0.6) & ~page.is_heading
    if not (is_entry[1:] & is_entry[:-1]).any():
        return []
    texts = page.document.blocks.text
    rows = _leading_within(page, is_entry.nonzero()[0])
    if len(rows) < _LEAST_ENTRIES:
        return []
    headings = {_letters(texts[row]): row for row in (page.is_heading & kept).nonzero()[0].tolist()}
    found = []
    for _, pairs in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
        run = [row for _, row in pairs]
        repeated = sum(headings.get(_letters(texts[row]), 0) > run[-1] for row in run)
        has_title = run[0] > 0 and bool(_TITLE.fullmatch(_letters(texts[run[0] - 1])))
        least = _LEAST_ENTRIES if has_title else _LEAST_UNTITLED_ENTRIES
        if repeated >= least and 2 * repeated >= len(run):
            found += [run[0] - 1] * has_title + run
    return found


def _leading_within(page: Candidates, rows: Indices) -> list[int]:
    """Return those of the blocks whose link names a fragment of this page."""
    elements, blocks = page.document.elements, page.document.blocks
    link = elements.nearest(elements.tag == _LINK)
    # An entry's number may stand before its link, and its page number after it.
    last = elements.open_after_tag[blocks.last_tag[rows]]
    targets = elements.attribute("href").values(np.maximum(link[blocks.element[rows]], link[last]))
    name = (page.base_url or "").partition("#")[0].rstrip("/").rpartition("/")[2].encode()
    return [
        row
        for row, (path, mark, _) in zip(
            rows.tolist(), (t.partition(b"#") for t in targets), strict=True
        )
        if mark and (not path or not name or path.rstrip(b"/").endswith(name))
    ]


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", text[:_LONGEST_ENTRY].casefold())
