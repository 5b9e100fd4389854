"""Rows of cells, whatever file they came from, and what a cell looks like."""

import re
from typing import NamedTuple

from crawlsift.seeds import bare_text

_DENIAL = re.compile(r"\b(?:not|no (?:url|link|web\w*)|invalid|missing|unknown)\b", re.IGNORECASE)
_LIST_MARK = re.compile(r"(?:[-*•–]|\d{1,6}[.)])\s+")
_LINK = re.compile(r"""=HYPERLINK\("([^"]+)"\s*[,;)]|\[[^\]]*\]\((\S+)\)$""", re.IGNORECASE)
_URL = re.compile(
    r"""[a-z][a-z\d+.-]*+:// | (?:localhost | \[[\da-f:]++\] | \d{1,3}(?:\.\d{1,3}){3}
                               | [\w-]++(?=:\d{2,5}/) | (?:[\w-]++\.)++ [^\W\d_][\w-]++ \.?
                              ) (?::\d++)? (?:[/?#]|$)""",
    re.IGNORECASE | re.VERBOSE,
)
# From the heading that says most clearly that its column is the one to crawl.
_HEADINGS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:seed|start)s?(?: ?urls?)?",
        r"ur[li]s?",
        r"(?:\w+ ){0,2}(?:ur[li]s?|links?|web ?(?:sites?|seiten?|address|adresse)?|home ?page"
        r"|domains?|hosts?|sites?|lien|enlace)(?: \w+)?",
    )
)


class SheetRow(NamedTuple):
    number: int
    cells: list[str]
    surplus: bool = False
    """Whether a separator that belongs inside a cell may have split it."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Sheet(NamedTuple):
    place: str
    """What comes before a row's number in a message."""
    rows: list[SheetRow]


def tidy_cell(text: str) -> str:
    """Take away the marks of lists and links."""
    text = bare_text(text)
    if mark := _LIST_MARK.match(text):
        text = bare_text(text[mark.end() :])
    link = _LINK.match(text)
    return link[1] or link[2] if link else text


def is_url(cell: str) -> bool:
    """E-mail addresses, numbers, dates and sentences are not."""
    return _URL.match(cell) is not None


def heading_rank(cell: str) -> int:
    """Return 0 unless the cell names a column of URLs, and more the more clearly it does."""
    words = " ".join(re.findall(r"[^\W_]+", cell[:100]))
    if _DENIAL.search(words):
        return 0
    ranks = (len(_HEADINGS) - n for n, name in enumerate(_HEADINGS) if name.fullmatch(words))
    return next(ranks, 0)


def is_header(cells: list[str]) -> bool:
    return not any(map(is_url, cells)) and any(map(heading_rank, cells))


def is_comment(cells: list[str]) -> bool:
    """A first column may hold ``#12`` or ``#MeToo archive``, under the heading ``#`` or ``#tag``.

    A space or a URL after the mark makes it a comment.
    """
    first = cells[0]
    if len(cells) == 1 or not first.startswith("#"):
        return first.startswith("#")
    is_name = not (first[1:2].isspace() or is_url(first.lstrip("#")))
    return not (first[1:].isdigit() or (is_name and (any(map(is_url, cells)) or is_header(cells))))
