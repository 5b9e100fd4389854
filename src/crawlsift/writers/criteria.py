"""What a user asks to have exported."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from crawlsift.analysis.corrections import major_kinds
from crawlsift.errors import UsageError
from crawlsift.page import Kind, Page, Problem, Severity
from crawlsift.store.census import is_page
from crawlsift.store.rows import Row, microseconds
from crawlsift.store.selection import Selection
from crawlsift.units import parse_moment, parse_pattern
from crawlsift.urls import duplicate_key, origin_of, split, web_url

OPT_OUT = "opt_out"

_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_]\w+)*")


@dataclass(frozen=True, slots=True, kw_only=True)
class Criteria:
    """An empty set lets everything pass."""

    selection: Selection = Selection.KEPT
    languages: frozenset[str] = frozenset()
    hosts: frozenset[str] = frozenset()
    exclude: tuple[re.Pattern[str], ...] = ()
    kinds: frozenset[Kind] = frozenset()
    drop: frozenset[Kind] = frozenset()
    drops_opt_outs: bool = False
    after: datetime | None = None
    before: datetime | None = None
    since: datetime | None = None

    def __post_init__(self) -> None:
        if self.since and (self.after or self.selection is not Selection.KEPT):
            raise UsageError("--since compares the kept pages; leave out --latest, --all, --after")
        start = self.since or self.after
        if start and self.before and self.before <= start:
            raise UsageError("--before must be the later of the two dates")
        for kind in self.kinds if self.selection is Selection.KEPT else ():
            if Problem(kind, Severity.MAJOR, 1, ()).makes_junk:
                raise UsageError(f"pages of the kind {kind} are not kept; add --latest or --all")

    @classmethod
    def parse(
        cls,
        selection: Selection,
        *,
        lang: Iterable[str] = (),
        host: Iterable[str] = (),
        exclude: Iterable[str] = (),
        kind: Iterable[str] = (),
        drop: Iterable[str] = (),
        after: str | None = None,
        before: str | None = None,
        since: str | None = None,
    ) -> Self:
        dropped = {name.lower().replace("-", "_") for name in _listed(drop)}
        return cls(
            selection=selection,
            languages=frozenset(map(_language, _listed(lang))),
            hosts=frozenset(map(_host, _listed(host))),
            exclude=tuple(map(_pattern, exclude)),
            kinds=frozenset(map(Kind.parse, _listed(kind))),
            drop=frozenset(map(_dropped_kind, sorted(dropped - {OPT_OUT}))),
            drops_opt_outs=OPT_OUT in dropped,
            after=_moment("--after", after),
            before=_moment("--before", before),
            since=_moment("--since", since),
        )

    def objection(self, row: Row) -> str | None:
        """Name the filter that a selected record fails."""
        if self.after and row.fetched_us < microseconds(self.after):
            return "date"
        if self.hosts and not self._is_on_a_host(row.key):
            return "host"
        if any(pattern.search(row.page.url or "") for pattern in self.exclude):
            return "excluded"
        if self.languages and row.page.lang not in self.languages:
            return "lang"
        if self.kinds and not (is_page(row.page) and self.kinds & major_kinds(row.page)):
            return "kind"
        return self.dropped_kind(row.page)

    def dropped_kind(self, page: Page) -> str | None:
        if self.drops_opt_outs and page.opt_out:
            return OPT_OUT
        return min(map(str, major_kinds(page).intersection(self.drop)), default=None)

    def _is_on_a_host(self, key: str) -> bool:
        if origin_of(key) is None:
            return False
        parts = split(key)
        names = (f".{parts.hostname}", f".{parts.host}")
        return any(name.endswith(f".{host}") for name in names for host in self.hosts)


def _listed(values: Iterable[str]) -> Iterator[str]:
    return (part.strip() for value in values for part in value.split(",") if part.strip())


def _dropped_kind(name: str) -> Kind:
    try:
        return Kind.parse(name)
    except UsageError as error:
        raise UsageError(f"--drop: {error}, nor opt-out") from None


def _language(text: str) -> str:
    if (tag := _LANGUAGE_TAG.fullmatch(text.lower())) is None:
        raise UsageError(f"--lang: {text!r} is not a language code such as en or de")
    return tag[1]


def _host(text: str) -> str:
    url = web_url(text if "://" in text else f"http://{text.lstrip('*.')}")
    if url is None:
        raise UsageError(f"--host: {text!r} is not a host name")
    return split(duplicate_key(url)).host


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return parse_pattern(text)
    except UsageError as error:
        raise UsageError(f"--exclude: {error}") from None


def _moment(flag: str, text: str | None) -> datetime | None:
    try:
        return None if text is None else parse_moment(text)
    except UsageError as error:
        raise UsageError(f"{flag}: {error}") from None
