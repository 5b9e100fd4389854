"""The one door for leaving something out: a URL, a page or a paragraph, always with the reason.

Summaries, the report and exports count and select by what is stored here, so they agree.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from crawlsift.request import Request
from crawlsift.store.database import LONGEST_NAME, Database, Frequent
from crawlsift.store.queue import OF_ANY_SEED, UrlQueue
from crawlsift.store.spellings import UrlState

# The same URL at another time is the same page, not a duplicate of it.
_MERGE = "UPDATE records SET cluster = ?, duplicate_of = CASE WHEN key != ? THEN ? END WHERE"
_MERGE_PAGE = Frequent(f"{_MERGE} seq = ?")


class FilteredUrls(NamedTuple):
    """Found, but outside the scope. Each request's ``filtered`` says why."""

    requests: Sequence[Request]


class SuspendedUrl(NamedTuple):
    """Not requested for as long as a rule holds. Its record has the reason in words."""

    request: Request
    rule: str


class MergedPages(NamedTuple):
    """Exports keep one page of a group of duplicates, and the others name its head."""

    head_id: str
    head_key: str
    joining_seq: int
    former_head_id: str | None = None
    """If the head is new, the one whose whole group joins too."""


class RepeatedBlocks(NamedTuple):
    """The paragraphs that a site's exported texts go without."""

    origin: str
    hashes: frozenset[int]


Omission = FilteredUrls | SuspendedUrl | MergedPages | RepeatedBlocks


class Omissions:
    def __init__(self, database: Database, queue: UrlQueue) -> None:
        self._database = database
        self._queue = queue
        self.repeated_blocks = lru_cache(maxsize=256)(self._repeated_blocks)

    def leave_out(self, omission: Omission) -> None:
        match omission:
            case FilteredUrls(requests):
                # A link that one page may not follow must not unqueue what another page could.
                self._queue.insert_filtered(request for request in requests if request.id is None)
                self._database.executemany(
                    f"UPDATE urls SET state = {UrlState.FILTERED}, refusal = ? WHERE id = ?",
                    [(str(r.filtered), r.id) for r in requests if r.id is not None],
                )
            case SuspendedUrl(request, rule):
                self._database.execute(
                    f"UPDATE urls SET state = {UrlState.SUSPENDED}, rule = ? WHERE id = ?",
                    (rule[:LONGEST_NAME], request.id),
                )
            case MergedPages(head_id, head_key, joining_seq, former_head_id):
                head = head_id, head_key, head_id
                self._database.execute_soon(_MERGE_PAGE, (*head, joining_seq))
                if former_head_id is not None:
                    self._database.execute_soon(f"{_MERGE} cluster = ?", (*head, former_head_id))
            case RepeatedBlocks(origin, hashes):
                self._database.execute(
                    "UPDATE sites SET template = ? WHERE origin = ?",
                    (" ".join(map(str, sorted(hashes))), origin),
                )
                self.repeated_blocks.cache_clear()

    def filtered_by_seed(self) -> dict[int, Counter[str]]:
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        for seed_id, reason, count in self._database.execute(
            f"""SELECT seed_id, refusal, count(*) FROM urls
                WHERE {OF_ANY_SEED} AND state = {UrlState.FILTERED} GROUP BY seed_id, refusal"""
        ):
            counts[seed_id][reason] = count
        return counts

    def count_suspended(self, rule: str) -> int:
        query = f"SELECT count(*) FROM urls WHERE state = {UrlState.SUSPENDED} AND rule = ?"
        return int(self._database.execute(query, (rule,)).fetchone()[0])

    def _repeated_blocks(self, origin: str | None) -> frozenset[int]:
        query = "SELECT template FROM sites WHERE origin = ?"
        row = self._database.execute(query, (origin or "",)).fetchone()
        return frozenset(map(int, row[0].split() if row else ()))
