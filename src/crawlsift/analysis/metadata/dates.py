"""Candidates for the day of publication: from markup, the URL and the datelines."""

import datetime
import re
from collections.abc import Iterator
from functools import lru_cache

from crawlsift.analysis.metadata.datelines import add_datelines, add_day
from crawlsift.analysis.metadata.evidence import Evidence
from crawlsift.analysis.metadata.ranking import Ballot, Candidate
from crawlsift.analysis.metadata.spelled_dates import Convention, Day, iso_day, stated_day
from crawlsift.analysis.metadata.wording import plain

_META_ROLES = {
    "": r"expir|valid|start|end_?date|build|cache|current|render|event|copyright|review|^i18n",
    "modified": r"modif|updat|moddate|revis|changed",
    "published": r"pub(?:li\w*)?[-_.:]?(?:date|time)|published(?:_?at|_?on)?$|issued|citation_date",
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
_PLAIN_NAMES = ("date", "dc.date", "dc:date", "dcterms.date", "sailthru.date")
_BEYOND_DOUBT = ("linked article published", "meta published")
_UTC_TIME = re.compile(r"[T ](\d\d):\d\d[:.\d]* ?(?:Z|UTC|GMT|\+00:?00)$")
_LAST_HOUR_BEFORE, _FIRST_HOUR_AFTER = 7, 20
_IN_PATH = re.compile(r"(?<!\d)((?:19|20)\d\d)([-/_]?)(\d\d?|[a-z]{3})\2(\d\d?)(?![\da-z])")
_MONTH_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-]?([01]\d)?(?=/)")
_YEAR_LAST_IN_PATH = re.compile(r"(?<!\d)\d\d[-.]\d\d[-.]20\d\d(?!\d)")
_IN_SCRIPT = re.compile(
    r"""ublish (?: (?<=datePublish)ed | (?:ed)?_?(?:[aA]t|[dD]ate) )
    \\?["']? [ ]?:[ ]? \\?["']? ([^"'\\]{8,40})""",
    re.VERBOSE,
)
_DAY_FIRST_HOSTS = (".uk", ".au", ".nz", ".ie", ".in", ".za", ".ng", ".ke", ".sg", ".pk", ".eu")


def date_ballot(page: Evidence) -> Ballot:
    ballot, convention = Ballot(), _convention(page)
    local_days = _add_stated(page, ballot, convention)
    declared = [candidate for candidate in ballot.candidates.values() if candidate.is_declared]
    is_sure = len(declared) == 1 and not declared[0].features.isdisjoint(_BEYOND_DOUBT)
    if is_sure and not local_days:
        return ballot.settled_on(declared[0])
    if not (declared or page.is_home) and (day := stated_day(_in_scripts(page), convention)):
        add_day(ballot, day, ["script"])
    if day := _in_path(page.path, convention):
        add_day(ballot, day, ["path"])
    if page.layout.texts and not (page.is_home and _leads_with_teaser(page)):
        add_datelines(page, ballot, convention, is_wide=not declared)
    for local in sorted(local_days & ballot.candidates.keys()):
        if _is_shown_as_published(ballot.candidates[local]):
            return ballot.settled_on(ballot.candidates[local])
    if is_sure:
        return ballot.settled_on(declared[0])
    if page.is_home and len(ballot.candidates) > 1:
        return Ballot()  # They are the dates of its posts.
    _compare(page, ballot, bool(declared))
    ballot.none.update(page.traits, [f"page dates{min(len(ballot.candidates), 5)}"])
    return ballot


def _add_stated(page: Evidence, ballot: Ballot, convention: Convention) -> set[str]:
    """Return the days that the declared times may be where the page was published."""
    days: dict[str, Day | None] = {}
    local_days = set()
    for value, source, is_declared in _stated(page):
        if day := days.get(value) or days.setdefault(value, stated_day(value, convention)):
            add_day(ballot, day, [source, f"stated {source.split()[-1]}"])
            ballot.candidates[day.iso].is_declared |= is_declared
            if is_declared and (local := _possible_local_day(value, day)):
                local_days.add(local)
    return local_days


def _possible_local_day(value: str, day: Day) -> str | None:
    """At night in UTC it is still the day before in America, and in Asia soon the day after."""
    utc = _UTC_TIME.search(value, 0, 50)
    hour = int(utc[1]) if utc else 12
    if _LAST_HOUR_BEFORE < hour < _FIRST_HOUR_AFTER:
        return None
    shift = datetime.timedelta(days=1 if hour > 12 else -1)
    return (datetime.date.fromisoformat(day.iso) + shift).isoformat()


def _is_shown_as_published(candidate: Candidate) -> bool:
    features = candidate.features
    is_in_dateline = "first by the headline" in features and "label updated" not in features
    return candidate.is_declared or is_in_dateline or "path" in features


def _leads_with_teaser(page: Evidence) -> bool:
    layout = page.layout
    return layout.paragraphs < 2 or bool(page.document.blocks.link_length[layout.headline])


def _convention(page: Evidence) -> Convention:
    locale = page.document.declared_language or next(page.contents("og:locale"), "")
    is_american = page.language in ("en", "") and locale[3:5].upper() in ("", "US")
    return Convention(page.language, is_american and not page.host.endswith(_DAY_FIRST_HOSTS))


def _stated(page: Evidence) -> Iterator[tuple[str, str, bool]]:
    """Yield values, their sources, and whether they are declared as the day of publication."""
    # The markup of a home page tells when the site was set up, or was last changed.
    for name, role in () if page.is_home else _LINKED_ROLES.items():
        for number, (kind, values) in enumerate(page.linked.stated(name)):
            is_declared = role != "modified" and page.is_one_work
            yield values[0], f"linked {kind} {'later ' * (number > 1)}{role}", is_declared
    for name, content in page.meta:
        if (role := _role_of(name[:60])) and not (page.is_home and role == "modified"):
            is_declared = role in ("published", "created") or name in _PLAIN_NAMES
            yield plain(content), f"meta {role}", is_declared and not page.is_home


@lru_cache(maxsize=1024)
def _role_of(name: str) -> str:
    return next((role for role, words in _META_ROLES.items() if re.search(words, name)), "")


def _in_scripts(page: Evidence) -> str:
    """Applications carry their data as JSON, and some JSON-LD is past mending."""
    document = page.document
    scripts = [*document.linked_data * page.linked.is_unread, *document.inline_scripts[:100]]
    found = _IN_SCRIPT.search("".join([script[:5000] for script in scripts]), 0, 30_000)
    return found[1].rstrip(",} ") if found else ""


def _in_path(path: str, convention: Convention) -> Day | None:
    if found := _IN_PATH.search(path):
        year, mark, month, day = found.groups()
        if not month.isdigit():
            return stated_day(f"{day} {month} {year}", convention)
        if (mark or len(month + day) == 4) and (iso := iso_day(int(year), int(month), int(day))):
            return Day(iso, 0, 0, "path")
    found = _YEAR_LAST_IN_PATH.search(path)
    return stated_day(found[0], convention) if found else None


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
