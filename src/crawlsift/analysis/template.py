"""A site's template: the paragraphs that survive extraction at the head or foot of its texts.

This works on extracted texts and needs neither numpy nor the parser, so that the process which
schedules a crawl can use it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, compress
from zlib import crc32

from crawlsift.urls import split

PARAGRAPH_BREAK = "\n\n"

_FEWEST_PAGES, _FEWEST_PAGES_OF_A_SECTION = 3, 8
_LEAST_SHARE_OF_PAGES = 0.7
# A short sentence that some pages lack, such as "Contains nuts.", tells them from the others.
_LEAST_SHARE_FOR_A_SENTENCE, _LONGEST_LINE = 0.9, 80
_LONGEST_HEADING = 50
_SENTENCE_ENDS = (".", "!", "。", "！")
# A headline, a date or tags may stand between furniture and the edge.
_MOST_LABELS_OUTSIDE = 2
_LONGEST_RUN = 30
# Only a few lines may outweigh a page's own text, and only if that is more than a title.
_LONGEST_PITCH, _SHORTEST_OWN_TEXT = 400, 100
_SHARED_WORDS_OF_A_VARIANT = 0.7

_Paragraphs = Sequence[str]


def learn_site_template(texts: Mapping[str, str]) -> frozenset[int]:
    """Return the template of a site and those of its top folders, given texts by URL."""
    sections = defaultdict(list)
    for url, text in texts.items():
        folder, slash, _ = split(url).path[1:].partition("/")
        sections[folder if slash else ""].append(text)
    parts = (s for s in sections.values() if _FEWEST_PAGES_OF_A_SECTION <= len(s) < len(texts))
    return learn_template(texts.values()).union(*map(learn_template, parts))


def learn_template(texts: Iterable[str]) -> frozenset[int]:
    """Return the keys of the paragraphs that are furniture on most of some pages."""
    pages = [text.split(PARAGRAPH_BREAK) for text in set(texts) if text]
    edges = [{*page[:_LONGEST_RUN], *page[-_LONGEST_RUN:]} for page in pages]
    common = {p for p in _on_most(edges) if not _has_variant(p, edges)}
    if not common:
        return frozenset()
    going = _on_most([set(compress(page, _furniture(page, common.__contains__))) for page in pages])
    # A heading that stays may still lie between the edge and a paragraph that goes.
    headings = filter(_may_be_heading, common if going else ())
    return frozenset(map(_key, going.union(headings)))


def strip_template(text: str, template: frozenset[int]) -> str:
    """Return the text without the template's paragraphs at its head and foot."""
    return split_off_template(text, template)[0]


def split_off_template(text: str, template: frozenset[int]) -> tuple[str, list[str]]:
    """Return a page's own text, and the paragraphs that were taken from it."""
    if not template:
        return text, []
    paragraphs = text.split(PARAGRAPH_BREAK)
    marks = template_marks(paragraphs, template)
    own = compress(paragraphs, (not marked for marked in marks))
    return PARAGRAPH_BREAK.join(own), list(compress(paragraphs, marks))


def template_marks(paragraphs: _Paragraphs, template: frozenset[int]) -> list[bool]:
    """Tell which of a text's paragraphs are to go."""
    return _furniture(paragraphs, lambda paragraph: _key(paragraph) in template)


def is_label(line: str) -> bool:
    """Whether a line is like a headline, a byline or a date, rather than prose."""
    return _size(line) <= _LONGEST_LINE and not line.endswith(_SENTENCE_ENDS)


def _furniture(page: _Paragraphs, is_repeated: Callable[[str], bool]) -> list[bool]:
    marks = [False] * len(page)
    for index in _run(page, range(len(page)), is_repeated):
        marks[index] = not _may_be_heading(page[index])  # The page's own text stands under it.
    foot = _run(page, range(len(page))[::-1], is_repeated)
    for index in foot:
        leads_to_own_text = index + 1 < len(page) and not marks[index + 1]
        marks[index] = not (leads_to_own_text and _may_be_heading(page[index]))
    if foot and foot[-1] and page[foot[-1] - 1].endswith(":"):
        marks[foot[-1]] = False  # The page's own text announces it.
    if not any(marks):
        return marks
    removed = sum(map(_size, compress(page, marks)))
    own = sum(_size(paragraph.strip()) for paragraph in page) - removed
    is_minor = removed <= own or (removed <= _LONGEST_PITCH and own >= _SHORTEST_OWN_TEXT)
    return marks if is_minor else [False] * len(page)


def _run(page: _Paragraphs, inwards: range, is_repeated: Callable[[str], bool]) -> list[int]:
    """Return where repeated paragraphs stand between an edge and the page's own text."""
    run, labels = [], 0
    for index in inwards:
        if is_repeated(page[index]):
            run.append(index)
        elif labels < _MOST_LABELS_OUTSIDE and is_label(page[index]):
            labels += 1
        else:
            break
    return run


def _on_most(pages: Sequence[set[str]]) -> set[str]:
    counts = Counter(chain.from_iterable(pages))
    # Only the inside of a code listing gives an empty or indented paragraph.
    repeated = (p for p, count in counts.items() if count >= _FEWEST_PAGES and p[:1].strip())
    return {p for p in repeated if counts[p] >= _least_share(p) * len(pages)}


def _least_share(paragraph: str) -> float:
    is_short_sentence = _size(paragraph) <= _LONGEST_LINE and not is_label(paragraph)
    return _LEAST_SHARE_FOR_A_SENTENCE if is_short_sentence else _LEAST_SHARE_OF_PAGES


def _has_variant(paragraph: str, pages: Sequence[set[str]]) -> bool:
    """Where other pages say "allowed" for its "dismissed", a paragraph is a finding."""
    words = paragraph.split()
    least = _SHARED_WORDS_OF_A_VARIANT * len(words)
    others = (other.split() for page in pages if paragraph not in page for other in page)
    return any(
        len(other) * _SHARED_WORDS_OF_A_VARIANT <= len(words)
        and max(_in_step(words, other), _in_step(words[::-1], other[::-1])) >= least
        for other in others
        if len(other) >= least
    )


def _in_step(words: Sequence[str], others: Sequence[str]) -> int:
    return sum(map(str.__eq__, words, others))


def _key(paragraph: str) -> int:
    return len(paragraph) << 32 | crc32(paragraph.encode(errors="replace"))


def _size(paragraph: str) -> int:
    """Bytes, because a Chinese character says about as much as three letters."""
    return len(paragraph.encode(errors="replace"))


def _may_be_heading(paragraph: str) -> bool:
    return _size(paragraph) <= _LONGEST_HEADING and is_label(paragraph)
