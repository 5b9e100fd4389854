"""A record's opt-outs, from what it states itself and what its site's files stated last."""

import re
from datetime import datetime
from functools import lru_cache

from crawlsift.analysis.opt_outs.captures import can_object, stated_in_archived
from crawlsift.analysis.opt_outs.pages import Stated, as_revisited, stated_in_headers
from crawlsift.analysis.opt_outs.sites import Excerpt, SitePolicy, excerpt_of, excerpt_of_robots
from crawlsift.media import TDMREP_PATH
from crawlsift.page import Page, Role
from crawlsift.robots import MAX_ROBOTS_REDIRECTS
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import reread, stored_answer
from crawlsift.store.rows import Row, microseconds, read_rows
from crawlsift.store.selection import BESIDE, NOW
from crawlsift.urls import duplicate_key, origin_of, split
from crawlsift.values import changed

# A failure says nothing, and a refusal may be a wall: neither ends what a site has said before.
_LAST_ANSWERS = f"""key = :key AND fetched_us < :before AND role NOT IN {BESIDE}
    AND outcome NOT IN ('failed', 'skipped') AND coalesce(status, 0) NOT IN (408, 429)
    AND coalesce(status, 0) < 500
    ORDER BY coalesce(status, 0) IN (401, 403), fetched_us DESC, records.id LIMIT 3"""
_NAME_OF_SUCH_A_FILE = re.compile(r"robots|tdm[^.]*$|\.(?:txt|json)/?$", re.IGNORECASE)


def may_be_site_file(url: str) -> bool:
    """A redirect to a home or sign-in page says that there is no such file."""
    return _NAME_OF_SUCH_A_FILE.search(split(url).path) is not None


class OptOuts:
    """With ``before``, the answers are those of a collection without any record from then on."""

    def __init__(self, collection: Collection, before: datetime | None = None) -> None:
        self._collection = collection
        self._before = NOW["before"] if before is None else microseconds(before)
        self.site = lru_cache(maxsize=1024)(self._site)

    def on_page(self, page: Page) -> Page:
        if not can_object(page):
            return page
        return changed(page, opt_out=self.signals(self.stated_by(page), page.url or ""))

    def on_row(self, row: Row) -> Row:
        return row._replace(page=self.on_page(row.page))

    def signals(self, stated: Stated | None, url: str) -> tuple[str, ...] | None:
        origin = origin_of(duplicate_key(url))
        return self.site(origin).opt_out(stated, url)

    def stated_by(self, page: Page) -> Stated | None:
        """A record of format 1 has it only in the archive."""
        if page._stated is not None or page.role is Role.RENDERING:
            return page._stated
        if (capture := reread(self._collection, page)) is None:
            return None
        if not capture.lacks_payload:
            return stated_in_archived(page, capture)
        row = self._collection.records.with_id(page.id)
        original = stored_answer(self._collection, row) if row else None
        return as_revisited(
            stated_in_archived(page, original) if original else None,
            stated_in_headers(capture.headers),
            is_304=capture.status in (None, 304),
        )

    def _site(self, origin: str | None) -> SitePolicy:
        if origin is None:
            return SitePolicy()
        robots = self._excerpt(f"{origin}/robots.txt")
        if robots is None and self._before == NOW["before"]:
            obeyed = self._collection.hosts.robots(origin)  # Its archive may be gone.
            robots = excerpt_of_robots(obeyed[1]) if obeyed else None
        return SitePolicy(robots, self._excerpt(origin + TDMREP_PATH))

    def _excerpt(self, url: str, way: tuple[str, ...] = ()) -> Excerpt | None:
        values = {"key": (key := duplicate_key(url)), "before": self._before}
        rows = read_rows(self._collection.database, _LAST_ANSWERS, values)
        if key in way:  # A redirect may lead back to where it began, now with a cookie.
            rows = [row for row in rows if not row.page.location]
        for row in rows:
            if (location := row.page.location) is None:
                if (excerpt := self._excerpt_in(row)) is not None:
                    return excerpt
            elif not may_be_site_file(location):
                return ()
            elif len(way) < MAX_ROBOTS_REDIRECTS:
                return self._excerpt(location, (*way, key))
        return None

    def _excerpt_in(self, row: Row) -> Excerpt | None:
        page = row.page
        if page.role is Role.ROBOTS and page._stated is not None:
            return page._stated
        if (page.status or 0) >= 400:
            return ()
        capture = stored_answer(self._collection, row)
        return excerpt_of(capture) if capture else None
