"""Names in the short lines around the headline, the date, and both ends of the text."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from crawlsift.analysis.literals import Literals
from crawlsift.analysis.metadata.evidence import Evidence
from crawlsift.analysis.metadata.names import credit_in, is_person, names_in
from crawlsift.analysis.metadata.ranking import Ballot, Candidate
from crawlsift.analysis.metadata.wording import is_prose, letters

_MARKS = Literals(
    b"author Author autor Autor auteur byline Byline writer creator username owner".split()
)
_OTHER_CREDIT = re.compile(
    r"photo|foto|image|bild|illustr|review|edit|check|power|design|sponsor|theme|translat|übersetz"
    r"|generat|built|hosted"
)
_AFTER_DATE = re.compile(r"\d\d(?: Uhr)?\.? ?[-–—|•·/,] ?(?=[^\W\d])")
_LONGEST_LINE = 160
_NOWHERE = -9
_MOST_MARKED = 4
_MOST_PIECES = 10
_MOST_NAMES = 50
_LENGTH_STEPS = (0, 5, 15, 35, 70)


def add_names(ballot: Ballot, names: list[str], features: list[str]) -> Candidate:
    by_key = {letters(name): name for name in names[:_MOST_NAMES]}
    count = f"names{min(len(by_key), 3)}"
    return ballot.add(" ".join(by_key), "; ".join(by_key.values()), [*features, count])


class Bylines:
    def __init__(self, page: Evidence, ballot: Ballot, date: Candidate | None) -> None:
        self._page, self._layout, self._ballot = page, page.layout, ballot
        self._date_block = _block_of(page, date) if date else _NOWHERE
        self._mentions = 0

    def read(self) -> None:
        layout, date = self._layout, self._date_block
        headline, first, last = layout.headline, layout.first, layout.last
        spans = [range(headline + 1, headline + 9), range(headline - 1, headline - 4, -1)]
        spans += [range(first - 4, first + 2), range(date - 2, date + 3), range(last - 2, last + 5)]
        marked = self._marked()
        for block in dict.fromkeys([*layout.blocks_in(spans), *marked]):
            if block != headline or block == date:
                self._read_block(block, is_marked=block in marked)

    def _marked(self) -> list[int]:
        """Return the first blocks whose markup has a word like "author" in it."""
        layout = self._layout
        start = layout.blocks_marked(_MARKS, layout.headline - 6, layout.headline + 30)
        end = layout.blocks_marked(_MARKS, layout.last - 2, layout.last + 20)
        return [*list(dict.fromkeys(start))[:_MOST_MARKED], *list(dict.fromkeys(end))[:2]]

    def _read_block(self, block: int, *, is_marked: bool) -> None:
        texts = self._layout.texts
        text = texts[block]
        if len(text) > _LONGEST_LINE and not is_marked:
            self._read_paragraph(block)
            return
        before = texts[block - 1] if block and len(texts[block - 1]) < 30 else ""
        follows_credit = (credit := credit_in(before)) is not None and credit.end() == len(before)
        is_likely = is_marked or block == self._date_block
        if is_likely or follows_credit or _has_credit(text):
            self._read_pieces(block, before if follows_credit else "", is_likely=is_likely)
        elif len(text) < 80 and is_person(text.partition("\n")[0].partition(",")[0]):
            self._mention(names_in(text), block, ["bare line"])
        elif abs(block - self._date_block) == 1 and " " not in text:
            self._mention(names_in(text), block, ["bare word"])

    def _read_paragraph(self, block: int) -> None:
        """A teaser or a last paragraph may end in "By Ann Miller", and a first start so."""
        text = self._layout.texts[block]
        if "\n" in text[:80] and (credit := credit_in(text[:20])) and not credit.start():
            self._mention(names_in(text[:80]), block, ["after credit", "paragraph"])
        end = text[-50:]
        if (credit := credit_in(end)) and credit[0][0].isupper():
            names = [name for name in names_in(end[credit.start() :]) if is_person(name)]
            self._mention(names, block, ["paragraph", *_credit_features(end[: credit.start()])])

    def _read_pieces(self, block: int, credit: str, *, is_likely: bool) -> None:
        pieces = self._layout.pieces(block)[:_MOST_PIECES]
        for index, text, features in _credited([text for text, _ in pieces], credit):
            if not (features or is_likely) or not (names := names_in(text)):
                continue
            is_full = is_person(names[0])
            if not is_full and names[0].count(" ") > 2:
                continue
            features.append("whole piece" if len(text) - len(", ".join(names)) < 5 else "cut piece")
            # Each of several names is often a link of its own.
            if is_full and index + 1 < len(pieces):
                line = " ".join([text, *(later for later, _ in pieces[index + 1 :])])
                longer = names_in(line[: 2 * _LONGEST_LINE].replace(" ,", ","))
                if len(longer) > len(names) and longer[0] == names[0]:
                    self._mention(longer, block, [*features, "joined"], pieces[index][1])
            self._mention(names, block, features, pieces[index][1])

    def _mention(
        self, names: list[str], block: int, features: list[str], row: int | None = None
    ) -> None:
        if not names or "other credit" in features:
            return
        layout = self._layout
        row = self._page.document.blocks.element.item(block) if row is None else row
        surroundings = layout.surroundings(row)
        # A box about the author may be an aside too.
        is_box = "around author" in surroundings and "around comment" not in surroundings
        if self._page.is_elsewhere(block, surroundings) and not is_box:
            return
        candidate = add_names(self._ballot, names, [*features, "seen"])
        if candidate.block not in (None, block):
            candidate.features.add("seen again")
            return
        candidate.block, rest = block, len(layout.texts[block]) - len(candidate.value)
        candidate.features.update(layout.position(block), surroundings)
        candidate.features.add(f"rest{bisect_left(_LENGTH_STEPS, rest)}")
        candidate.features.add(f"mention{min(self._mentions, 4)}")
        if abs(block - self._date_block) <= 2:
            candidate.features.add(f"date{block - self._date_block}")
        self._mentions += 1


def _block_of(page: Evidence, date: Candidate) -> int:
    """A date that markup has settled was not sought on the page."""
    if date.block is not None:
        return date.block
    layout, year = page.layout, date.value[:4]
    near = layout.blocks_in([range(layout.headline + 1, layout.headline + 7)])
    lines = (block for block in near if len(layout.texts[block]) < _LONGEST_LINE)
    return next((block for block in lines if year in layout.texts[block]), _NOWHERE)


def _has_credit(line: str) -> bool:
    credit = credit_in(line)
    return credit is not None and not (credit[0].islower() and is_prose(line))


def _credited(pieces: list[str], open_credit: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each piece from where a name may start. A credit may also end the piece before."""
    before = ""
    for index, whole in enumerate(pieces):
        piece = whole[:_LONGEST_LINE]
        features, open_credit = _credit_features(open_credit) if open_credit else [], ""
        if credit := credit_in(piece):
            lead = piece[: credit.start()]
            if credit.end() == len(piece):
                open_credit, piece = f"{before} {piece}", ""
            else:
                features = _credit_features(lead or before)
                features.append("credit inside" if lead else "credit first")
                piece = piece[credit.end() :]
        elif date := _AFTER_DATE.search(piece):
            piece, features = piece[date.end() :], ["after date"]
        if piece:
            yield index, piece, features
        before = whole[-20:] if len(whole) < 20 else ""


def _credit_features(lead: str) -> list[str]:
    return ["other credit"] if _OTHER_CREDIT.search(lead[-25:].lower()) else ["after credit"]
