"""Candidates for the authors: from markup, and from what looks like a byline."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from crawlsift.analysis.literals import Literals
from crawlsift.analysis.metadata.evidence import Evidence
from crawlsift.analysis.metadata.names import (
    CREDIT,
    MOST_NAMES,
    is_person,
    names_in,
    stated_names,
)
from crawlsift.analysis.metadata.ranking import Ballot, Candidate
from crawlsift.analysis.metadata.wording import letters, plain

_META_NAME = re.compile(r"(?:authors?|(?<!twitter:)(?<!verse:)creator|^byl|byline)(?:[._]?name)?$")
_MARKS = Literals(b"author Author autor Autor auteur byline Byline writer creator username".split())
_OTHER_CREDIT = re.compile(
    r"photo|foto|image|bild|illustr|review|edit|check|power|design|sponsor|theme|translat|übersetz"
)
_TEAM = re.compile(r"team|staff|reda[kc]|editor|news|media|press|online|gmbh|\.\w\w", re.IGNORECASE)
_LONGEST_LINE = 160
_MOST_MARKED = 5
_LENGTH_STEPS = (0, 5, 15, 35, 70)


def author_ballot(page: Evidence, date_block: int | None) -> Ballot:
    ballot = Ballot()
    for source, names in _stated(page):
        if names:
            candidate = _add(ballot, names, [source, "stated"], None)
            is_site = page.is_site(letters(candidate.value)) and "article" not in source
            candidate.is_declared |= not (is_site or page.is_home or source == "meta twitter")
    if page.layout.texts:
        _Bylines(page, ballot, date_block).read()
    _compare(page, ballot)
    ballot.none.update(page.traits, [f"page has a date {date_block is not None}"])
    return ballot


def _stated(page: Evidence) -> Iterator[tuple[str, list[str]]]:
    if page.linked.kinds.count("article") <= 3:
        for name in ("author", "creator"):
            for kind, values in page.linked.stated(name):
                names = [n for value in values for n in stated_names(value, is_citation=False)]
                yield f"linked {kind}", names
    by_name: dict[str, list[str]] = {}
    for name, content in page.meta:
        if _is_for_authors(name[:60]):
            is_citation = "citation" in name or name.startswith("dc")
            by_name.setdefault(name, []).extend(
                stated_names(plain(content), is_citation=is_citation)
            )
    for name, names in by_name.items():
        source = name if name == "author" else "citation" if "citation" in name else "other"
        yield f"meta {source}", names
    if any(CREDIT.fullmatch(label) for label in page.contents("twitter:label1")):
        yield "meta twitter", names_in(next(page.contents("twitter:data1"), ""))


@lru_cache(maxsize=1024)
def _is_for_authors(name: str) -> bool:
    return bool(_META_NAME.search(name)) and not name.startswith("smartbanner")


def _add(ballot: Ballot, names: list[str], features: list[str], block: int | None) -> Candidate:
    by_key = {letters(name): name for name in names[:MOST_NAMES]}
    count = f"names{min(len(by_key), 3)}"
    return ballot.add(" ".join(by_key), "; ".join(by_key.values()), [*features, count], block)


class _Bylines:
    """Reads the short lines around the headline, the date, and both ends of the text."""

    def __init__(self, page: Evidence, ballot: Ballot, date_block: int | None) -> None:
        self._page, self._layout, self._ballot = page, page.layout, ballot
        self._date_block = date_block
        self._mentions = 0

    def read(self) -> None:
        layout = self._layout
        headline, first, last = layout.headline, layout.first, layout.last
        blocks = [*range(headline + 1, headline + 9), *range(headline - 1, headline - 4, -1)]
        blocks += range(first - 4, first + 2)
        if self._date_block is not None:
            blocks += range(self._date_block - 2, self._date_block + 3)
        if self._confirm(blocks):
            return
        marked = self._marked_blocks()
        for block in dict.fromkeys([*blocks, *range(last - 2, last + 5), *marked]):
            if 0 <= block < len(layout.texts) and block != headline:
                self._read_block(block, is_marked=block in marked)

    def _confirm(self, blocks: list[int]) -> bool:
        """A declared person who is also named by the headline ends the search."""
        texts = self._layout.texts
        declared = [c for c in self._ballot.candidates.values() if c.is_declared]
        if len(declared) == 1 and is_person(declared[0].value):
            for block in blocks:
                if 0 <= block < len(texts) and declared[0].value in texts[block][:_LONGEST_LINE]:
                    self._read_block(block, is_marked=True)
                    declared[0].features.add("confirmed")
                    return True
        return False

    def _marked_blocks(self) -> list[int]:
        """Return the blocks that follow a tag with a word like "author" in it, nearest first."""
        document = self._page.document
        markup, layout = document.elements.markup, self._layout
        positions = [start for start, _ in _MARKS.find_all(markup.data)][:300]
        tags = markup.tag_first.searchsorted(positions) - 1
        tags = tags[markup.tag_last[tags] > positions]
        blocks = set(document.blocks.last_tag.searchsorted(tags).tolist())
        nearest = sorted(
            blocks, key=lambda b: min(abs(b - layout.headline), 5 + abs(b - layout.last))
        )
        return nearest[:_MOST_MARKED]

    def _read_block(self, block: int, *, is_marked: bool) -> None:
        layout = self._layout
        text = layout.texts[block]
        if len(text) > _LONGEST_LINE and not is_marked and not CREDIT.match(text):
            return
        before = layout.texts[block - 1][-30:] if block else ""
        is_credited = len(before) < 30 and CREDIT.fullmatch(before) is not None
        credit = CREDIT.search(text, 0, _LONGEST_LINE)
        is_by_date = self._date_block is not None and abs(block - self._date_block) <= 1
        if not (credit or is_marked or is_credited or is_by_date):
            if len(text) < 60 and text[0].isupper() and is_person(text.partition(",")[0]):
                self._mention(names_in(text), block, None, ["bare line"])
            return
        pieces = layout.pieces(block)[:12]
        for index, (piece, row) in enumerate(pieces):
            features = ["after credit"] if is_credited else []
            if found := CREDIT.search(piece, 0, _LONGEST_LINE):
                lead = (piece[: found.start()] or before)[-20:].lower()
                features = ["after credit", "credit inside" if found.start() else "credit first"]
                features += ["other credit"] * bool(_OTHER_CREDIT.search(lead))
                piece, is_credited = piece[found.end() :], found.end() == len(piece)
            elif is_credited and _OTHER_CREDIT.search(before.lower()):
                features, is_credited = [*features, "other credit"], False
            else:
                is_credited = False
            before = pieces[index][0][-30:]
            if piece and (names := names_in(piece[:_LONGEST_LINE])):
                self._read_piece(names, piece, pieces[index + 1 :], block, row, features, is_marked)

    def _read_piece(
        self,
        names: list[str],
        piece: str,
        later: list[tuple[str, int]],
        block: int,
        row: int,
        features: list[str],
        is_marked: bool,
    ) -> None:
        is_full = is_person(names[0])
        is_plausible = names[0].count(" ") < 3 and (
            is_marked or features or block == self._date_block
        )
        if not (is_full or is_plausible):
            return
        features.append("whole piece" if len(piece) - len(", ".join(names)) < 5 else "cut piece")
        self._mention(names, block, row, features)
        if later and is_full:
            line = " ".join([piece, *(text for text, _ in later)])[: 2 * _LONGEST_LINE]
            longer = names_in(line.replace(" ,", ","))
            if len(longer) > len(names) and longer[0] == names[0]:
                self._mention(longer, block, row, [*features, "joined"])

    def _mention(self, names: list[str], block: int, row: int | None, features: list[str]) -> None:
        if not names:
            return
        layout = self._layout
        candidate = _add(self._ballot, names, [*features, "seen"], block)
        if candidate.block != block:
            candidate.features.add("seen again")
            return
        row = self._page.document.blocks.element.item(block) if row is None else row
        rest = len(layout.texts[block]) - len(candidate.value)
        candidate.features.update(layout.position(block), layout.surroundings(row))
        candidate.features.add(f"rest{bisect_left(_LENGTH_STEPS, rest)}")
        candidate.features.add(f"mention{min(self._mentions, 4)}")
        if self._date_block is not None and abs(block - self._date_block) <= 2:
            candidate.features.add(f"date{block - self._date_block}")
        self._mentions += 1


def _compare(page: Evidence, ballot: Ballot) -> None:
    is_stated = any(candidate.is_declared for candidate in ballot.candidates.values())
    title = letters(page.document.title or "")
    for key, candidate in ballot.candidates.items():
        features, first = candidate.features, candidate.value.partition(";")[0]
        shape = "person" if is_person(first) else "word" if " " not in first else "phrase"
        shape = "site" if page.is_site(key) else "team" if _TEAM.search(first) else shape
        features.update((shape, f"words{min(first.count(' '), 3)}"))
        if first[0].islower():
            features.add(f"lower {shape}")
        if any(map(str.isdigit, first)):
            features.add("digits")
        if key in title:
            features.add("in title")
        features.update(
            f"{shape} {word}" for word in ("stated", "after credit") if word in features
        )
        if "seen" in features:
            features.add(f"seen, stated {'stated' in features}, of any {is_stated}")
            if not features.isdisjoint(("own author", "near author", "own byline", "near byline")):
                features.add(f"{shape} marked")
        features.update(f"word {word}" for word in first.lower().split())
        for other in ballot.candidates:
            if key != other and key in other:
                is_one_of = key in other.split()
                features.add("one of several" if is_one_of else "part of another")
                ballot.candidates[other].features.add("several" if is_one_of else "holds another")
