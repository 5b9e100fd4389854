"""A site's template: the paragraphs that survive extraction on many of its pages.

This works on extracted texts and needs neither numpy nor the parser, so that the process which
schedules a crawl can use it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from zlib import crc32

PARAGRAPH_BREAK = "\n\n"

_EDGE = 5000
_LEAST_PAGES = 3
_LEAST_SHARE_OF_PAGES = 0.3
# A short line on half of the pages, such as "Contains nuts.", tells them from the other half.
_LEAST_SHARE_FOR_A_LINE, _LONGEST_LINE = 0.7, 80
# With less text of its own than either of these, a page is a copy that differs in a date or a name.
_OWN_BYTES = 300
_OWN_SHARE = 0.2
_LONGEST_HEADING = 50
_SENTENCE_ENDS = (".", "!", "。", "！")
_SHARE_WITHOUT_SECTION = 0.8


def learn_template(texts: Iterable[str]) -> frozenset[int]:
    """Return the keys of the paragraphs that a site repeats, given texts of its pages."""
    pages = [_outer_paragraphs(text) for text in set(texts) if text]
    common = _common_paragraphs(pages)
    originals = [page for page in pages if _has_own_text(page, common)]
    if len(originals) < len(pages):
        common = _common_paragraphs(originals)
    headings = set(filter(_may_be_heading, common))
    template = common - headings
    return frozenset(map(_key, template | _without_section(headings, originals, common)))


def strip_template(text: str, template: frozenset[int]) -> str:
    """Return the text without the template's paragraphs, unless it has no others."""
    if not template:
        return text
    paragraphs = text.split(PARAGRAPH_BREAK)
    marks = zip(paragraphs, template_marks(paragraphs, template), strict=True)
    return PARAGRAPH_BREAK.join([paragraph for paragraph, marked in marks if not marked])


def template_marks(paragraphs: list[str], template: frozenset[int]) -> list[bool]:
    """Tell which of a text's paragraphs are to go."""
    marks = [_key(paragraph) in template for paragraph in paragraphs]
    # Amid the text and under a heading of its own, it is a warning or a condition.
    for index in range(2, len(marks) - 1):
        is_alone = marks[index] and not (marks[index - 1] or marks[index + 1])
        if is_alone and _may_be_heading(paragraphs[index - 1]):
            marks[index] = False
    leaves_text = any(p.strip() for p, marked in zip(paragraphs, marks, strict=True) if not marked)
    return marks if leaves_text else [False] * len(marks)


def _key(paragraph: str) -> int:
    return len(paragraph) << 32 | crc32(paragraph.encode(errors="replace"))


def _outer_paragraphs(text: str) -> list[str]:
    """What a site puts into the middle of a long text, its shorter texts show too."""
    if len(text) <= 2 * _EDGE:
        return text.split(PARAGRAPH_BREAK)
    return f"{text[:_EDGE]}{text[-_EDGE:]}".split(PARAGRAPH_BREAK)


def _common_paragraphs(pages: list[list[str]]) -> set[str]:
    counts = Counter(chain.from_iterable(map(set, pages)))
    # Only the inside of a code listing gives an empty or indented paragraph.
    repeated = (p for p, count in counts.items() if count >= _LEAST_PAGES and p[:1].strip())
    return {p for p in repeated if counts[p] >= _least_share(p) * len(pages)}


def _least_share(paragraph: str) -> float:
    return _LEAST_SHARE_FOR_A_LINE if _size(paragraph) <= _LONGEST_LINE else _LEAST_SHARE_OF_PAGES


def _has_own_text(page: list[str], common: set[str]) -> bool:
    shared = sum(map(_size, filter(common.__contains__, page)))
    whole = _size("".join(page))
    return whole - shared >= min(_OWN_BYTES, _OWN_SHARE * whole)


def _size(paragraph: str) -> int:
    """Bytes, because a Chinese character says about as much as three letters."""
    return len(paragraph.encode(errors="replace"))


def _may_be_heading(paragraph: str) -> bool:
    return _size(paragraph) <= _LONGEST_HEADING and not paragraph.endswith(_SENTENCE_ENDS)


def _without_section(headings: set[str], pages: list[list[str]], common: set[str]) -> set[str]:
    """Tell "Share this" from "Description": only the latter leads on to the page's own text."""
    is_bare: defaultdict[str, list[bool]] = defaultdict(list)
    for page in pages:
        own_text_follows = False
        for paragraph in reversed(page):
            if paragraph in headings:
                is_bare[paragraph].append(not own_text_follows)
            else:
                own_text_follows = paragraph not in common
    return {h for h, bare in is_bare.items() if sum(bare) >= _SHARE_WITHOUT_SECTION * len(bare)}
