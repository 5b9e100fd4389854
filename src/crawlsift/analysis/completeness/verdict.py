"""From what the archive holds of a page's needs to what the page lacks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from crawlsift.analysis.needs import Need, Weight
from crawlsift.page import Kind, MissingResource, Problem, Severity
from crawlsift.units import breakdown, format_count

NO_ASSETS_EVIDENCE = "its archive holds no style sheets, pictures or scripts"
_MOST_FILES_FOLLOWED = 5000
_MOST_NAMED = 3
_NEVER_MARKUP = ("style", "script", "picture", "media", "font")


class Lack(StrEnum):
    """Why a resource is missing."""

    NEVER_REQUESTED = "never_requested"
    ERROR = "error"
    CUT_OFF = "cut_off"
    ROBOTS = "robots"
    EXCLUDED = "excluded"
    JUNK_PAGE = "junk_page"


class Holding(NamedTuple):
    """What an archive has for a URL, after its redirects."""

    lack: Lack | None
    way: tuple[str, ...]
    """The URL, and those that it redirects to."""
    is_markup: bool = False
    needs: Sequence[Need] = ()

    def lack_as(self, kind: str) -> Lack | None:
        return self.lack or (Lack.JUNK_PAGE if self.is_markup and kind in _NEVER_MARKUP else None)


class Gap(NamedTuple):
    resource: MissingResource
    way: tuple[str, ...]
    """The URLs of which a new capture could close it."""


def find_gaps(needs: Sequence[Need], look_up: Callable[[list[str]], list[Holding]]) -> list[Gap]:
    """Follow what the page's files need in turn. What a visitor would notice comes first."""
    gaps, met = [], {url for need in needs for url in need.urls}
    while needs and len(met) < _MOST_FILES_FOLLOWED + len(needs):
        further: list[Need] = []
        for need, first in zip(needs, look_up([need.urls[0] for need in needs]), strict=True):
            has_others = len(need.urls) > 1 and first.lack_as(need.kind)
            options = look_up(list(need.urls)) if has_others else [first]
            if held := next((each for each in options if not each.lack_as(need.kind)), None):
                further += _inherited(held.needs, need.weight, met)
            elif gap := _gap(need, options):
                gaps.append(gap)
        needs = further
    return sorted(gaps, key=lambda gap: not gap.resource.is_major)


def _inherited(needs: Iterable[Need], most: Weight, met: set[str]) -> Iterator[Need]:
    for need in needs:
        if need.urls[0] not in met:
            met.add(need.urls[0])
            yield need._replace(weight=min(need.weight, most))


def _gap(need: Need, options: list[Holding]) -> Gap | None:
    """Of a picture's sizes, the one that was requested is the one to name."""
    named = min(options, key=lambda each: each.lack is Lack.NEVER_REQUESTED)
    lack = named.lack_as(need.kind) or Lack.NEVER_REQUESTED
    if need.weight is Weight.IF_REQUESTED and lack in (Lack.NEVER_REQUESTED, Lack.EXCLUDED):
        return None
    resource = MissingResource(named.way[0], need.kind, lack.value, need.weight is Weight.MAJOR)
    return Gap(resource, tuple(dict.fromkeys(url for each in options for url in each.way)))


def incompleteness(missing: Sequence[MissingResource], *, has_no_assets: bool) -> Problem | None:
    if not missing:
        return None
    kinds = breakdown(Counter(each.kind for each in missing))
    evidence = [f"{format_count(len(missing), 'resource')} missing: {kinds}"]
    if has_no_assets:
        return Problem(Kind.INCOMPLETE, Severity.MINOR, 1.0, [*evidence, NO_ASSETS_EVIDENCE])
    major = [each for each in missing if each.is_major]
    for each in (major or missing)[:_MOST_NAMED]:
        evidence.append(f"{each.kind} {each.url[:300]}: {each.reason.replace('_', ' ')}")
    return Problem(Kind.INCOMPLETE, Severity.MAJOR if major else Severity.MINOR, 1.0, evidence)
