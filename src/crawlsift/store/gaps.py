"""What the pages of a collection lack, all taken together."""

from collections.abc import Iterator
from typing import NamedTuple

from crawlsift.page import MissingResource
from crawlsift.store.census import IS_CURRENT, STANDS
from crawlsift.store.database import Database
from crawlsift.store.needs import NeedState, all_missing, unpack_needs

_BATCH_SIZE = 2000
# A page whose last visit failed is still exported and replayed, with what it lacks.
_COUNTS = f"({IS_CURRENT} OR {STANDS})"


class PageGap(NamedTuple):
    page_key: str
    site: str
    """The page's seed, or else its origin."""
    resource: MissingResource


class Gaps:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self, *, with_stand_ins: bool = False) -> Iterator[PageGap]:
        """``with_stand_ins`` adds where each redirects to, and a picture's other sizes."""
        query = f"""SELECT gaps.seq, position, records.key, site, url, kind, gaps.reason, is_major
            FROM gaps JOIN records ON records.seq = gaps.seq
            WHERE (gaps.seq, position) > (:seq, :position) AND {_COUNTS}
            {"" if with_stand_ins else "AND kind IS NOT NULL"}
            ORDER BY gaps.seq, position LIMIT {_BATCH_SIZE}"""
        last = {"seq": 0, "position": 0}
        while rows := self._database.execute(query, last).fetchall():
            last = {"seq": rows[-1][0], "position": rows[-1][1]}
            for _, _, key, site, url, kind, reason, is_major in rows:
                yield PageGap(key, site, MissingResource(url, kind or "", reason, bool(is_major)))

    def of_archives_without_assets(self) -> Iterator[PageGap]:
        query = f"""SELECT needs.seq, key, site, data FROM needs JOIN records USING (seq)
            WHERE state = {NeedState.WITHOUT_ASSETS} AND needs.seq > :seq AND {_COUNTS}
            ORDER BY needs.seq LIMIT {_BATCH_SIZE}"""
        seq = 0
        while rows := self._database.execute(query, {"seq": seq}).fetchall():
            seq = rows[-1][0]
            for _, key, site, data in rows:
                yield from (PageGap(key, site, each) for each in all_missing(unpack_needs(data)))
