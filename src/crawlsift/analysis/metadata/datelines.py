"""Dates in the short lines around the headline and both ends of the text."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from crawlsift.analysis.document import tag_code
from crawlsift.analysis.metadata.evidence import Evidence
from crawlsift.analysis.metadata.ranking import Ballot
from crawlsift.analysis.metadata.spelled_dates import Convention, Day, days_in, stated_day
from crawlsift.analysis.metadata.wording import is_prose

_LABELS = {
    "updated": """updat modifi edited revis review aktualis geändert bearbeit stand: zuletzt jour
        actualiz atualiz aggiorn bijgewerkt gewijzigd uppdat oppdat opdat päivit aktualiz обновл
        оновл güncel 更新 修改 编辑 수정""",
    "published": """publi posted written created asked veröffentl erstellt erschienen verfasst
        geschrieben datum date: pubbli gepubl geplaatst opublik dodano julkai опублик yayın 发布
        发表 时间 發布 公開 投稿 配信 입력 등록""",
    "member": "joined since regist seit beigetreten 注册",
    "comment": "says said wrote sagt schrieb replied answered comment kommentar",
    "generated": "generated built copyright © retrieved accessed abgerufen",
}
_LABEL_OF = {word: label for label, words in _LABELS.items() for word in words.split()}
_LABEL = re.compile("|".join(_LABEL_OF))
_MAY_HOLD_DATE = re.compile(r"\d(?:\d\d\d|[./-]\d\d?[./-]\d\d)")
# Before the date with which a press release starts: "Berlin, den", "OSLO (AP) -".
_PLACE = re.compile(r"(?:.{0,50}[,(/:–—-] ?(?:den |le )?)?|\S+ ")
_CLOCK = re.compile(r"\d[:h]\d\d")
_FOR_MACHINES = ("datetime", "content", "data-timestamp", "data-time", "data-date", "title")
_LONGEST_LINE = 250
_MOST_MARKED = 50
_LENGTH_STEPS = (2, 12, 30, 60, 120)
_TIME, _PRE = tag_code("time"), tag_code("pre")

_Mention = tuple[Day, int, list[str]]
"""With its element and its features."""


def add_day(ballot: Ballot, day: Day, features: list[str], block: int | None = None) -> None:
    if day.other_reading:
        ballot.add(day.other_reading, day.other_reading, ["other reading"])
    ballot.add(day.iso, day.iso, features, block)


def add_datelines(page: Evidence, ballot: Ballot, convention: Convention, *, is_wide: bool) -> None:
    layout, marked, lines = page.layout, _marked(page), 0
    for block in layout.blocks_in(_places(page, is_wide=is_wide)):
        line = layout.texts[block]
        if len(line) > _LONGEST_LINE:
            line = line[:60]  # Of a paragraph, only a dateline at its start counts.
        mentions = list(_spelled(page, block, line, convention))[:3]
        if block in marked:
            mentions += _for_machines(page, marked[block], "" if mentions else line, convention)
        if not mentions or _is_listing(page, block) or _is_build_stamp(page, block, mentions):
            continue
        for day, row, features in mentions:
            features += (f"mention{min(lines, 3)}", "seen")
            if lines == 0 and abs(block - layout.headline) < 8:
                features.append("first by the headline")
            _add_mention(page, ballot, block, (day, row, features))
        lines += 1
        if lines == (4 if is_wide else 2):
            break


def _places(page: Evidence, *, is_wide: bool) -> list[range]:
    """Return the blocks in question, from the likeliest outwards."""
    headline, first, last = page.layout.headline, page.layout.first, page.layout.last
    spans = [range(headline, headline + 4), range(headline - 1, headline - 5, -1)]
    spans += [range(headline + 4, headline + 14), range(first - 6, first + 3)]
    if is_wide:
        spans += [range(last - 4, last + 14), range(headline - 12, headline + 30)]
    return spans


def _marked(page: Evidence) -> dict[int, list[int]]:
    """Return by block the elements that give a date to machines."""
    elements, layout = page.document.elements, page.layout
    marked: dict[int, list[int]] = {}
    for name in _FOR_MACHINES:
        rows = elements.attribute(name).rows
        if name == "title":  # That of hAtom's <abbr>, for which the table has no code.
            rows = rows[elements.tag[rows] == 0]
        for row in rows[:_MOST_MARKED].tolist():
            if name != "content" or b"date" in layout.start_tag(row):
                marked.setdefault(layout.block_of(row), []).append(row)
    return marked


def _for_machines(
    page: Evidence, rows: list[int], line: str, convention: Convention
) -> Iterator[_Mention]:
    elements = page.document.elements
    for row in rows[:3]:
        values = (elements.attribute(name).text(row) for name in _FOR_MACHINES)
        if day := stated_day(next(filter(None, values), ""), convention):
            yield day, row, ["time" if elements.tag[row] == _TIME else "data", *_labels(line[:40])]


def _spelled(page: Evidence, block: int, line: str, convention: Convention) -> Iterator[_Mention]:
    if not _MAY_HOLD_DATE.search(line):
        return
    texts = page.layout.texts
    # Elements that stand apart on the screen may touch in the text, and a date may span several.
    pieces = page.layout.pieces(block) if line == texts[block] else []
    text = " ".join([piece for piece, _ in pieces]) or line
    if not (days := list(days_in(text, convention))) and text != line:
        text, days = line, list(days_in(line, convention))
    position, element = 0, page.document.blocks.element.item(block)
    if is_prose(texts[block]):
        days = [day for day in days if _PLACE.fullmatch(text, 0, day.start)]
    for day in days:
        rest = len(texts[block]) - (day.stop - day.start)
        features = [f"form {day.form}", f"rest{bisect_left(_LENGTH_STEPS, rest)}"]
        before = text[max(position, day.start - 40) : day.start]
        if not day.start and block and len(texts[block - 1]) < 25:
            before = texts[block - 1]
        features += _labels(before)
        if _CLOCK.search(text, day.stop, day.stop + 16):
            features.append("with clock")
        if len(days) > 1:
            features.append("later in line" if position else "first in line")
        position, spelling = day.stop, text[day.start : day.stop]
        yield day, next((row for piece, row in pieces if spelling in piece), element), features


def _labels(text: str) -> list[str]:
    return [f"label {_LABEL_OF[word]}" for word in _LABEL.findall(text.lower())]


def _is_listing(page: Evidence, block: int) -> bool:
    return bool(page.document.elements.tag[page.document.blocks.container[block]] == _PRE)


def _is_build_stamp(page: Evidence, block: int, mentions: list[_Mention]) -> bool:
    """Manuals and wikis end by saying when they were last built or edited."""
    if block < page.layout.last - 1 or block <= page.layout.first:
        return False
    features = {feature for _, _, features in mentions for feature in features}
    is_stamp = "label updated" in features or "label generated" in features
    return is_stamp and "label published" not in features


def _add_mention(page: Evidence, ballot: Ballot, block: int, mention: _Mention) -> None:
    day, row, features = mention
    if day.other_reading in ballot.candidates and day.iso not in ballot.candidates:
        day = day._replace(iso=day.other_reading or "", other_reading=None)
    known = ballot.candidates.get(day.iso)
    if known is None or known.block in (None, block):
        surroundings = page.layout.surroundings(row)
        if not page.is_elsewhere(block, surroundings):
            add_day(ballot, day, features + page.layout.position(block) + surroundings, block)
    else:
        known.features.add("seen again")
