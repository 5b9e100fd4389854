"""Candidates for the day of publication: from markup, the URL, and short lines near the text."""

import datetime
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from crawlsift.analysis.document import tag_code
from crawlsift.analysis.metadata.evidence import Evidence
from crawlsift.analysis.metadata.ranking import Ballot
from crawlsift.analysis.metadata.spelled_dates import Convention, Day, days_in, iso_day, stated_day

_META_ROLES = {
    "": r"expir|valid|start|end_?date|build|cache|current|render|event|copyright|review|^i18n",
    "modified": r"modif|updat|moddate|revis|changed",
    "published": r"publi\w*[-_.:]?(?:date|time|at|on)|pub[-_.]?date|published$|issued|^citation_date",
    "created": r"created|creation|release|original|online_date|available|^pdate$",
    "date": r"(?<!vali)date|time",
}
_LINKED_ROLES = {
    "datePublished": "published",
    "dateCreated": "created",
    "uploadDate": "created",
    "datePosted": "created",
    "dateModified": "modified",
}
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
_CLOCK = re.compile(r"\d[:h]\d\d")
_IN_PATH = re.compile(r"(?<!\d)((?:19|20)\d\d)([-/_]?)(\d\d?|[a-z]{3})\2(\d\d?)(?![\da-z])")
_MONTH_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-]?([01]\d)?(?=/)")
_IN_SCRIPT = re.compile(r"""\\?["']?\s*:\s*\\?["']?([^"'\\]{8,40})""")
_SCRIPT_KEYS = ("datePublished", "publishedAt", "published_at", "publishDate")
_DAY_FIRST_HOSTS = (".uk", ".au", ".nz", ".ie", ".in", ".za", ".ng", ".ke", ".sg", ".pk", ".eu")
_LONGEST_LINE = 250
_MOST_MENTIONS = 6
_LENGTH_STEPS = (2, 12, 30, 60, 120)
_TIME = tag_code("time")


def date_ballot(page: Evidence) -> Ballot:
    ballot, convention = Ballot(), _convention(page)
    for value, source, is_declared in _stated(page):
        if day := stated_day(value, convention):
            _add(ballot, day, [source, f"stated {source.split()[-1]}"], None, is_declared)
    is_stated = any(candidate.is_declared for candidate in ballot.candidates.values())
    if not is_stated:
        for value in _in_scripts(page):
            if day := stated_day(value, convention):
                _add(ballot, day, ["script"], None)
    if day := _in_path(page.path, convention):
        _add(ballot, day, ["path"], None)
    if page.layout.texts:
        _add_seen(page, ballot, convention, _MOST_MENTIONS // 2 if is_stated else _MOST_MENTIONS)
    _compare(page, ballot, is_stated)
    ballot.none.update(page.traits, [f"page dates{min(len(ballot.candidates), 5)}"])
    return ballot


def _convention(page: Evidence) -> Convention:
    locale = page.document.declared_language or next(page.contents("og:locale"), "")
    is_american = page.language in ("en", "") and locale[3:5].upper() in ("", "US")
    return Convention(page.language, is_american and not page.host.endswith(_DAY_FIRST_HOSTS))


def _stated(page: Evidence) -> Iterator[tuple[str, str, bool]]:
    """Yield values, their sources, and whether they are declared as the day of publication."""
    # A list of posts describes each, and a blog's home page tells when the blog was set up.
    is_one_work = page.linked.kinds.count("article") <= 3
    for name, role in _LINKED_ROLES.items():
        for number, (kind, values) in enumerate(page.linked.stated(name)):
            is_own = kind in ("article", "other", "video") or not page.is_home
            is_declared = role != "modified" and is_own and is_one_work
            yield values[0], f"linked {kind} {'later ' * (number > 1)}{role}", is_declared
    for name, content in page.meta:
        if role := _role_of(name[:60]):
            is_plain = role == "date" and name in ("date", "dc.date", "dcterms.date", "dc:date")
            is_declared = role in ("published", "created") or (is_plain and not page.is_home)
            yield content, f"meta {role}", is_declared


@lru_cache(maxsize=1024)
def _role_of(name: str) -> str:
    return next((role for role, words in _META_ROLES.items() if re.search(words, name)), "")


def _in_scripts(page: Evidence) -> Iterator[str]:
    """Applications carry their data as JSON, and some JSON-LD is past mending."""
    document = page.document
    sources = "".join([*document.linked_data * (not page.linked.kinds), *document.inline_scripts])
    for key in _SCRIPT_KEYS:
        start = sources.find(key, 0, 100_000)
        if start >= 0 and (value := _IN_SCRIPT.match(sources, start + len(key))):
            yield value[1].rstrip(",} ")
            return


def _in_path(path: str, convention: Convention) -> Day | None:
    if found := _IN_PATH.search(path):
        year, mark, month, day = found.groups()
        if not month.isdigit():
            return stated_day(f"{day} {month} {year}", convention)
        if (mark or len(month + day) == 4) and (iso := iso_day(int(year), int(month), int(day))):
            return Day(iso, 0, 0, "path")
    return None


def _add(
    ballot: Ballot, day: Day, features: list[str], block: int | None, is_declared: bool = False
) -> None:
    if day.other_reading:
        ballot.add(day.other_reading, day.other_reading, ["other reading"])
    ballot.add(day.iso, day.iso, features, block).is_declared |= is_declared


def _add_seen(page: Evidence, ballot: Ballot, convention: Convention, most: int) -> None:
    layout = page.layout
    marked = _marked(page)
    mentions = 0
    for block in _blocks_in_question(page, marked, is_wide=most == _MOST_MENTIONS):
        days = list(_days_of_block(page, block, marked.get(block, []), convention))
        for day, row, features in days[:3]:
            features += (f"mention{min(mentions, 3)}", "seen")
            if mentions == 0 and abs(block - layout.headline) < 8:
                features.append("first by the headline")
            if day.other_reading in ballot.candidates and day.iso not in ballot.candidates:
                day = day._replace(iso=day.other_reading or "", other_reading=None)
            known = ballot.candidates.get(day.iso)
            if known is None or known.block in (None, block):
                features += layout.position(block) + layout.surroundings(row)
                _add(ballot, day, features, block)
            else:
                known.features.add("seen again")
        mentions += bool(days)
        if mentions == most:
            break


def _marked(page: Evidence) -> dict[int, list[tuple[int, str]]]:
    """Return by block the elements that give a date to machines, each with that value."""
    elements, marked = page.document.elements, {}
    for name in ("datetime", "content", "data-timestamp", "data-time", "data-date"):
        column = elements.attribute(name)
        if len(rows := column.rows[:100]):
            tags = elements.markup.start_tags[rows]
            blocks = page.document.blocks.last_tag.searchsorted(tags)
            blocks = blocks.clip(max=len(page.layout.texts) - 1).tolist()
            for row, block in zip(rows.tolist(), blocks, strict=True):
                if name != "content" or b"date" in page.layout.start_tag(row).lower():
                    marked.setdefault(block, []).append((row, column.text(row)))
    return marked


def _blocks_in_question(page: Evidence, marked: dict[int, object], is_wide: bool) -> Iterator[int]:
    """Yield those that may hold a date, from the likeliest places outwards."""
    layout = page.layout
    headline, first, last, count = layout.headline, layout.first, layout.last, len(layout.texts)
    spans = [range(headline, headline + 4), range(headline - 1, headline - 5, -1)]
    spans += [range(headline + 4, headline + 14), range(first - 6, first + 3)]
    if is_wide:
        spans += [range(last - 4, last + 14), range(headline - 20, headline + 50)]
        spans += [range(last + 14, last + 40), range(count - 12, count)]
    for block in dict.fromkeys(block for span in spans for block in span):
        if 0 <= block < count and (block in marked or _MAY_HOLD_DATE.search(_line(page, block))):
            yield block


def _line(page: Evidence, block: int) -> str:
    """Of a paragraph, only a dateline at its start counts."""
    text = page.layout.texts[block]
    return text if len(text) <= _LONGEST_LINE else text[:60]


def _days_of_block(
    page: Evidence, block: int, marked: list[tuple[int, str]], convention: Convention
) -> Iterator[tuple[Day, int, list[str]]]:
    line, element = _line(page, block), page.document.blocks.element.item(block)
    pieces = page.layout.pieces(block) if line == page.layout.texts[block] else []
    text = " ".join([piece for piece, _ in pieces]) or line
    days = list(days_in(text, convention)) or list(days_in(line, convention))
    for row, value in marked[:3]:
        if day := stated_day(value, convention):
            labels = [] if days else _labels(line[:40])
            yield (
                day,
                row,
                ["time" if page.document.elements.tag[row] == _TIME else "data", *labels],
            )
    position = 0
    for day in days:
        rest = len(page.layout.texts[block]) - (day.stop - day.start)
        features = [f"form {day.form}", f"rest{bisect_left(_LENGTH_STEPS, rest)}"]
        before = text[max(position, day.start - 40) : day.start]
        if not day.start and block and len(page.layout.texts[block - 1]) < 25:
            before = page.layout.texts[block - 1]
        features += _labels(before)
        if _CLOCK.search(text, day.stop, day.stop + 16):
            features.append("with clock")
        if len(days) > 1:
            features.append("later in line" if position else "first in line")
        position, spelled = day.stop, text[day.start : day.stop]
        yield day, next((row for piece, row in pieces if spelled in piece), element), features


def _labels(text: str) -> list[str]:
    return [f"label {_LABEL_OF[word]}" for word in _LABEL.findall(text.lower())]


def _compare(page: Evidence, ballot: Ballot, is_stated: bool) -> None:
    if not (days := sorted(ballot.candidates)):
        return
    ordinals = [datetime.date.fromisoformat(day).toordinal() for day in days]
    month = _MONTH_IN_PATH.search(page.path)
    for index, day in enumerate(days):
        candidate = ballot.candidates[day]
        features = candidate.features
        if len(days) == 1:
            features.add("only date")
        elif index in (0, len(days) - 1):
            features.add("latest" if index else "earliest")
        if ordinals[index] + 1 in ordinals or ordinals[index] - 1 in ordinals:
            features.add(f"a day from another, seen {'seen' in features}")
        if month:
            features.add(f"fits path {day.startswith('-'.join(filter(None, month.groups())))}")
        if not "1995" < day < "2040":
            features.add("before the web")
        if "seen" in features:
            stated = "published" if candidate.is_declared else "stated modified" in features
            features.add(f"seen, stated {stated}, of any {is_stated}")
