"""The places where a page's text may break off: after a paragraph, and before no more of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from crawlsift.analysis.document import Document, Indices, Mask, tag_set
from crawlsift.analysis.problems.paywalls import wording
from crawlsift.analysis.problems.paywalls.glance import HEADLINE
from crawlsift.analysis.problems.paywalls.wording import ELLIPSES, Saying
from crawlsift.analysis.problems.skim import Skim

_IS_HEADING = tag_set("h1 h2 h3 h4")
_IS_APART = tag_set("nav footer aside figcaption noscript select")
_SHORTEST_PARAGRAPH, _SHORTEST_OPEN_END = 70, 25
# Between a text and its wall stand at most a few captions, buttons and slogans.
_REACH = 6
_STEPS = np.arange(_REACH + 1)
_MOST_PARAGRAPHS = 200
_MOST_LISTED = 3
_BLOCKS_OF_AN_ITEM = 3
_SHORTEST_SEQUEL = 600
_LONGEST_SIGN_OFF = 140
_LONGEST_TEXT_WITHOUT_MARKS = 4000


@dataclass(slots=True)
class Cut:
    last: int
    """The block of the last paragraph, or of the headline if there is none."""
    sayings: dict[Saying, int] = field(default_factory=dict)
    """The first block that says each."""
    marks: dict[bytes, int] = field(default_factory=dict)
    """The first element with each in its class or id."""


class Text:
    """A page's paragraphs from its headline on, also hidden ones, which a script may reveal."""

    def __init__(self, document: Document, skim: Skim) -> None:
        self.document, self.skim = document, skim
        blocks, elements = document.blocks, document.elements
        self._tag = elements.tag[blocks.container]
        self._is_link = blocks.link_length * 2 > blocks.length
        is_apart = elements.inherit(_IS_APART[elements.tag])[blocks.element]
        self._is_own: Mask = ~(is_apart | self._is_link | _IS_HEADING[self._tag])
        self.headline = int((self._tag == HEADLINE).argmax())
        is_paragraph = self._is_own & (skim.length >= _SHORTEST_PARAGRAPH)
        for row in (self._is_own & (skim.length >= _SHORTEST_OPEN_END)).nonzero()[0].tolist():
            is_paragraph[row] |= blocks.text[row].endswith(ELLIPSES)
        is_paragraph[: self.headline] = False
        self.paragraphs: list[int] = is_paragraph.nonzero()[0].tolist()

    def cuts(self, *, is_declared: bool) -> Iterator[Cut]:
        """Yield those with a sign of a wall, unless the text goes on after them."""
        if len(self.paragraphs) > _MOST_PARAGRAPHS:
            return
        sayings = self._sayings()
        self.paragraphs = [row for row in self.paragraphs if row not in sayings]
        cuts: dict[int, Cut] = {}
        for row, said in sayings.items():
            if (cut := self._cut_before(row, cuts)) is not None:
                cut.sayings.setdefault(said, row)
        marks = list(self._marks())
        for row, mark, element in marks:
            if (cut := self._cut_before(row, cuts)) is not None:
                cut.marks.setdefault(mark, element)
        if is_declared and self.paragraphs:
            # A script may bring the offer, so the text's end is looked at even without one.
            row = max(self._runs(self.paragraphs), key=self._length_of)[-1]
            cuts.setdefault(row, Cut(row))
        for row in self._ellipses(has_marks=bool(marks)):
            # The wall's markup may also lie around a text that fades out.
            near = {mark: element for at, mark, element in marks if 0 <= row - at <= _REACH}
            cut = cuts.setdefault(row, Cut(row))
            cut.marks = cut.marks or near
        yield from (cut for cut in cuts.values() if self._ends_at(cut.last))

    def length_until(self, last: int) -> int:
        return int(self.skim.length[[row for row in self.paragraphs if row <= last]].sum())

    def own_rows(self, last: int) -> Indices:
        """Return the blocks of the text, with its short lines."""
        return np.flatnonzero(self._is_own[self.headline : last + _REACH]) + self.headline

    def following(self, last: int) -> tuple[str, bytes]:
        """Return the text and the markup of what stands right after a block."""
        blocks, markup = self.document.blocks, self.document.elements.markup
        start = markup.tag_last[blocks.last_tag[last]]
        stop = markup.tag_first[blocks.last_tag[min(last + _REACH, len(blocks) - 1)]] + 1
        return " ".join(blocks.text[last + 1 : last + 1 + _REACH]), markup.data[start:stop]

    def _sayings(self) -> dict[int, Saying]:
        blocks = self.document.blocks
        is_near = np.zeros(len(blocks) + _REACH + 1, dtype=np.bool_)
        is_near[np.add.outer([self.headline, *self.paragraphs], _STEPS)] = True
        is_short = blocks.length <= wording.LONGEST_CLAIM
        rows = (is_near[: len(blocks)] & is_short).nonzero()[0].tolist()
        texts, links = [blocks.text[row] for row in rows], np.flatnonzero(self._is_link[rows])
        return {rows[at]: said for at, said in wording.sayings(texts, set(links.tolist()))}

    def _marks(self) -> Iterator[tuple[int, bytes, int]]:
        """Yield the first block at or after each marked element, the mark, and the element."""
        blocks, elements = self.document.blocks, self.document.elements
        markup = elements.markup
        start = markup.tag_last.item(blocks.last_tag[self.headline])
        last = max(self.paragraphs, default=self.headline) + _REACH
        stop = markup.tag_last[blocks.last_tag[last]] if last < len(blocks) else None
        found = wording.MARKS.find_all(markup.data[start:stop])
        for mark in dict.fromkeys(mark for _, mark in found):
            positions = [start + at for at, each in found if each == mark]
            for name in ("class", "id"):
                for element in elements.attribute(name).rows_at(positions)[:_MOST_PARAGRAPHS]:
                    row = np.searchsorted(blocks.first_tag, markup.start_tags[element])
                    yield int(row), mark, int(element)

    def _cut_before(self, row: int, cuts: dict[int, Cut]) -> Cut | None:
        last = max((each for each in self.paragraphs if each < row), default=self.headline)
        if not 0 < row - last <= _REACH:
            return None
        # A wall may open with a paragraph of its own, or follow a last line that is short.
        texts = self.document.blocks.text
        open_ends = (r for r in range(max(last - _REACH, self.headline), row) if self._is_own[r])
        last = max((r for r in open_ends if texts[r].endswith(ELLIPSES)), default=last)
        return cuts.setdefault(last, Cut(last))

    def _ellipses(self, *, has_marks: bool) -> list[int]:
        if not has_marks and self.skim.prose_length > _LONGEST_TEXT_WITHOUT_MARKS:
            return []
        texts = self.document.blocks.text
        return [row for row in self.paragraphs if texts[row].endswith(ELLIPSES)][:_MOST_LISTED]

    def _ends_at(self, last: int) -> bool:
        if self._is_in_a_list(last):
            return False
        texts = self.document.blocks.text
        own = (r for r in self.paragraphs if r > last and not wording.is_small_print(texts[r]))
        later = list(islice(own, 2))
        if self._length_of([row for row in later if self._is_like(row, last)]) > _LONGEST_SIGN_OFF:
            return False
        later += own
        enough = min(_SHORTEST_SEQUEL, max(self.length_until(last), _SHORTEST_SEQUEL // 2))
        sequels = (run for run in self._runs(later) if self._length_of(run) >= enough)
        longest = (max(run, key=self.skim.length.item) for run in sequels)
        return all(map(self._is_beside_the_article, longest))

    def _is_in_a_list(self, row: int) -> bool:
        """The beginnings of other pages, each under a heading that links to it, are no article."""
        titles = np.flatnonzero(self._is_link & _IS_HEADING[self._tag])
        titles = titles[titles > self.headline]
        parents = self.document.elements.parent[self.document.blocks.container]
        if np.count_nonzero(parents[self.paragraphs] == parents[row]) >= _MOST_LISTED:
            # Within an article, links to other stories stand in boxes of their own.
            titles = titles[parents[titles] == parents[row]]
        before = titles[titles < row]
        is_an_item = len(before) > 0 and row - before[-1] <= _BLOCKS_OF_AN_ITEM
        return len(titles if is_an_item else before) >= _MOST_LISTED

    def _runs(self, rows: list[int]) -> list[list[int]]:
        """Group paragraphs between which there is no line that is a link."""
        runs: dict[int, list[int]] = {}
        for row, links in zip(rows, self._is_link.cumsum()[rows].tolist(), strict=True):
            runs.setdefault(links, []).append(row)
        return list(runs.values())

    def _length_of(self, rows: list[int]) -> int:
        return int(self.skim.length[rows].sum())

    def _is_like(self, row: int, other: int) -> bool:
        elements, rows = self.document.elements, self.document.blocks.container[[row, other]]
        classes, parents = elements.attribute("class"), elements.parent[rows]
        first, second = classes.values(rows)
        outer, other_outer = classes.values(parents)
        is_beside = parents[0] == parents[1] or (bool(outer) and outer == other_outer)
        return bool(is_beside and first == second and self._tag[row] == self._tag[other])

    def _is_beside_the_article(self, row: int) -> bool:
        elements = self.document.elements
        around = [self.document.blocks.container.item(row)]
        headline = self.document.blocks.container[self.headline]
        while not around[-1] <= headline < elements.end[around[-1]]:
            around.append(elements.parent.item(around[-1]))
        rows = np.array(around[:-1], dtype=np.intp)
        names = b" ".join(
            v for name in ("class", "id") for v in elements.attribute(name).values(rows)
        )
        return wording.BESIDE_THE_ARTICLE.search(names) is not None
