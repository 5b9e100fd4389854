"""What a recrawl asks of the histories and the queue."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

import numpy as np

from crawlsift.features.recrawl.freshness import Floats, Indices, KnownPages, Survey, outlook
from crawlsift.page import Outcome, Role
from crawlsift.store.collection import Collection
from crawlsift.store.history import LastStatus, VisitOutcome
from crawlsift.store.queue import IS_REVISIT, QUEUED_BY_A_RECRAWL
from crawlsift.store.selection import NOW, Selection
from crawlsift.store.spellings import ROLES, UrlState
from crawlsift.summary.counts import Outlook
from crawlsift.urls import duplicate_key

_BATCH_SIZE = 5000
_SAMPLE_FOR_AN_OUTLOOK = 50_000
# A stride of the golden ratio spreads a sample evenly over any run of ids.
_SPAN, _STRIDE = 2**31, 1327217885
_DAY = 86400
_SECONDS_BETWEEN_CHANGES = {
    "always": 600,
    "hourly": 3600,
    "daily": _DAY,
    "weekly": 7 * _DAY,
    "monthly": 30 * _DAY,
    "yearly": 365 * _DAY,
    "never": 3650 * _DAY,
}
_WEIGHTS = {LastStatus.OK: 1, LastStatus.FAILED: 1, LastStatus.JUNK: 0.3}
_WEIGHT_OF_THE_ABSENT = 0.05


def _cases(values: dict[str, int] | dict[LastStatus, float]) -> str:
    return " ".join(f"WHEN '{name}' THEN {value}" for name, value in values.items())


# Without a changefreq, the time for which a page had lain unchanged stands in for it.
_CANDIDATES = f"""
SELECT url_id, host_id, visited_at, changes, changed_time, unchanged_time, visits_on_trust,
    CASE changefreq {_cases(_SECONDS_BETWEEN_CHANGES)}
        ELSE visited_at - coalesce(lastmod, modified_at) END,
    lastmod > visited_at AND lastmod < :now + {_DAY} OR lastmod > lastmod_at_visit,
    (0.5 + coalesce(priority, 0.5))
        * CASE standing {_cases(_WEIGHTS)} ELSE {_WEIGHT_OF_THE_ABSENT} END,
    standing = '{LastStatus.OK}', state IN ({UrlState.DONE}, {UrlState.REDIRECTED})
FROM histories JOIN urls ON urls.id = url_id
WHERE url_id > :last AND host_id < :sites AND url_id % {_SPAN} * {_STRIDE} % {_SPAN} < :bound
ORDER BY url_id LIMIT {_BATCH_SIZE}
"""


class RecrawlCandidates(NamedTuple):
    """Some of the pages that have a history, as columns."""

    ids: Indices
    pages: KnownPages
    visits_on_trust: Floats
    is_ok: Floats
    is_idle: Floats
    """Neither queued nor suspended."""


class RecrawlQueries:
    def __init__(self, collection: Collection) -> None:
        self._database = collection.database

    def begin_for_redirects(self) -> None:
        """A crawl gives them none. With one they are visited again, but for those in mid-chain."""
        self._database.execute(
            f"""INSERT INTO histories (url_id, standing, finding, visited_at, needs_body,
                    changes, changed_time, unchanged_time, visits_on_trust)
                SELECT urls.id, '{LastStatus.MOVED}', '{VisitOutcome.NEW}',
                    max(fetched_us) / 1e6, FALSE, 0, 0, 0, 0
                FROM records JOIN urls USING (key)
                WHERE outcome = 'redirect' AND records.role IN ('page', 'file')
                    AND state = {UrlState.REDIRECTED} AND (hops = 0 OR depth = 0)
                GROUP BY urls.id ON CONFLICT DO NOTHING"""
        )

    def survey(self, now: float) -> Survey:
        survey = Survey(self._count_sites())
        for batch in self.candidates(now, survey.sites):
            survey.add(batch.pages)
        return survey

    def candidates(self, now: float, sites: int) -> Iterator[RecrawlCandidates]:
        """Yield them in batches, by their ids. Another run may add hosts beyond ``sites``."""
        return (_candidates(rows, now) for rows in self._rows(now, sites, share=1))

    def visited(self, first_id: int, last_id: int) -> Iterable[tuple[int, str, int]]:
        """Return the id, the URL and the seed's id of some pages that have a history."""
        return self._database.execute(
            """SELECT id, coalesce(url, key), seed_id FROM histories JOIN urls ON id = url_id
               WHERE url_id BETWEEN ? AND ?""",
            (first_id, last_id),
        )

    def outlook(self, now: float) -> Outlook | None:
        """It changes with the clock and cannot be kept, so a large collection's is a sample's."""
        (size,) = self._database.execute("SELECT count(*) FROM histories").fetchone()
        share = _SAMPLE_FOR_AN_OUTLOOK / max(size, _SAMPLE_FOR_AN_OUTLOOK)
        batches = [np.zeros((0, 12)), *self._rows(now, self._count_sites(), share)]
        sample = _candidates(np.concatenate(batches), now)
        return outlook(sample.pages, sample.is_ok == 1) if sample.is_ok.any() else None

    def _rows(self, now: float, sites: int, share: float) -> Iterator[Floats]:
        values = {"now": now, "sites": sites, "bound": round(share * _SPAN), "last": -1}
        while rows := self._database.execute(_CANDIDATES, values).fetchall():
            values["last"] = rows[-1][0]
            yield np.array(rows, dtype=np.float64)

    def _count_sites(self) -> int:
        return int(self._database.execute("SELECT max(id) FROM hosts").fetchone()[0] or 0) + 1

    def findings(self, since: float) -> Counter[str]:
        query = "SELECT finding, count(*) FROM histories WHERE visited_at >= ? GROUP BY finding"
        return Counter(dict(self._database.execute(query, (since,)).fetchall()))

    def with_faults(self, faults: Iterable[str]) -> set[int]:
        """Return the URLs whose latest record has one of some kinds or reasons, or leads to one."""
        wanted = set(faults)
        rows = self._database.execute(
            f"""SELECT urls.id, key, ok, kinds, outcome, reason, record
                FROM (SELECT key, ok, kinds, outcome, reason, record FROM records
                      WHERE (NOT ok OR kinds != '') AND {Selection.LATEST.condition}) AS latest
                JOIN urls USING (key)""",
            NOW,
        )
        found, sources = [], defaultdict(list)
        for url_id, key, ok, kinds, outcome, reason, record in rows:
            if wanted & {*kinds.split(), outcome, reason, "junk" if kinds and not ok else None}:
                found.append((url_id, key))
            elif outcome == Outcome.REDIRECT:
                sources[duplicate_key(json.loads(record)["location"] or "")].append((url_id, key))
        for _, key in found:  # It grows, and so follows each chain back to its start.
            found += sources.pop(key, ())
        return {url_id for url_id, _ in found}

    def fetched(self, role: Role, among: Set[int] | None = None) -> list[int]:
        """Return the URLs of a role that are done. A sitemap may lead elsewhere by now."""
        states = [UrlState.DONE, UrlState.REDIRECTED] if role is Role.SITEMAP else [UrlState.DONE]
        rows = self._database.execute(
            f"""SELECT id FROM urls WHERE role = {ROLES.index(role)}
                AND state IN ({", ".join(map(str, states))})"""
        )
        return [url_id for (url_id,) in rows if among is None or url_id in among]

    def new_links(self) -> list[str]:
        """Return the keys of what recrawls have found and not yet fetched."""
        rows = self._database.execute(
            f"""SELECT key FROM urls WHERE {QUEUED_BY_A_RECRAWL}
                AND role != {ROLES.index(Role.SITEMAP)} AND NOT {IS_REVISIT} ORDER BY id"""
        )
        return [key for (key,) in rows]


def _candidates(rows: Floats, now: float) -> RecrawlCandidates:
    ids, host, visited_at, *evidence, trust, pause, announced, weight, ok, idle = rows.T
    pages = KnownPages(
        site=host.astype(np.intp),
        waited=np.maximum(now - visited_at, 0),
        changes=evidence[0],
        changed_time=evidence[1],
        unchanged_time=evidence[2],
        hinted_rate=1 / np.maximum(pause, 600),
        is_announced=announced == 1,
        weight=weight,
    )
    return RecrawlCandidates(ids.astype(np.intp), pages, trust, ok, idle)
