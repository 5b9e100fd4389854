"""What the records of one origin say together. Origins are spelled as in duplicate keys."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence

from crawlsift.analysis import soft_errors
from crawlsift.analysis.result import Analysis
from crawlsift.analysis.site_frame import SampleText, SiteFrame
from crawlsift.capture import Capture, PageContext
from crawlsift.page import Page
from crawlsift.store.database import LONGEST_NAME, Database, Frequent
from crawlsift.store.rows import Row, microseconds, read_rows, unpack_text
from crawlsift.urls import duplicate_key, origin_of

# "0" is the character after "/", so this is a range of the index on keys.
_OF_ORIGIN = "key >= :origin || '/' AND key < :origin || '0'"
_MOST_LOOKALIKES = 60
_MOST_FOLDERS = 50
_MOST_RESOURCES = 500
TEMPLATE_SAMPLE, _FRAME_SAMPLE = 300, 40
_MOST_FRAMES = 256

_CHANGED = "SELECT seq FROM census WHERE origin = :origin AND turn > :since"
# These lead to a site's few pages in question without reading the records of all the others.
_REDIRECTS = "SELECT seq FROM records WHERE origin = :origin AND outcome = 'redirect'"
_CHANGED_REDIRECTS = f"{_CHANGED} AND outcome = 'redirect'"
_WITH_MANY_LOOKALIKES = f"""
SELECT seq FROM records WHERE origin = :origin AND likeness IS NOT NULL AND likeness IN (
    SELECT likeness FROM records WHERE origin = :origin AND likeness IS NOT NULL AND {{}}
    GROUP BY likeness HAVING count(*) >= {soft_errors.FEWEST_UNRELATED_URLS}
)"""
_MAY_BE_SOFT_ERROR = "role = 'page' AND coalesce(status, 200) < 400"
_IS_LIKE_A_CHANGED_PAGE = f"""likeness IN (
    SELECT likeness FROM records WHERE seq IN ({_CHANGED}) AND {_MAY_BE_SOFT_ERROR})"""
_SAMPLE = f"""SELECT (
    SELECT seq FROM records INDEXED BY lookalikes
    WHERE likeness = chosen.likeness AND {_OF_ORIGIN} AND ok ORDER BY key, fetched_us LIMIT 1
) FROM (
    SELECT DISTINCT likeness FROM records WHERE origin = :origin AND likeness IS NOT NULL AND ok
    ORDER BY likeness LIMIT :most
) AS chosen"""
_KEPT_EXITS = "kept_links JOIN exits USING (key) WHERE kept_links.origin = :origin"
_WITH_CONTEXT = f"""
SELECT seq FROM records WHERE id IN (SELECT record FROM {_KEPT_EXITS})
UNION SELECT seq FROM records WHERE key IN (
    SELECT page FROM loads WHERE page >= :origin || '/' AND page < :origin || '0'
    UNION SELECT key FROM records WHERE origin = :origin AND role = 'rendering'
)"""

_MARK_STALE = Frequent("""
INSERT INTO sites (origin) VALUES (?)
ON CONFLICT (origin) DO UPDATE SET stale = TRUE WHERE NOT sites.stale""")
_ALIKE = f"""
SELECT DISTINCT key FROM records INDEXED BY lookalikes
WHERE likeness = :likeness AND {_OF_ORIGIN}
    AND abs(fetched_us - :at) <= {soft_errors.PERIOD.total_seconds() * 1e6}"""
_LOOKALIKES = Frequent(f"{_ALIKE} ORDER BY key LIMIT {_MOST_LOOKALIKES}")
_LOOKALIKES_WITH_ITS_PICTURES = Frequent(f"""{_ALIKE}
    AND pictures = (SELECT pictures FROM records WHERE id = :id)
ORDER BY key LIMIT {_MOST_LOOKALIKES}""")


def _renders(page: str) -> str:
    """The condition that a record is a rendering of the page whose columns have this prefix.

    Other tools do not say which capture a screenshot shows, so for theirs the hour must do.
    """
    return f"""records.key = {page}key AND records.role = 'rendering' AND (
        records.refers_to = {page}id
        OR records.refers_to IS NULL AND abs(records.fetched_us - {page}fetched_us) < 3600e6
    )"""


class SiteTable:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._frames: dict[str, tuple[SiteFrame, float]] = {}

    def mark_stale(self, origin: str) -> None:
        self._database.execute_soon(_MARK_STALE, (origin,))

    def stale_origins(self) -> Iterator[str]:
        """Yield each origin that has records from after its last :meth:`mark_reviewed`."""
        query = "SELECT origin FROM sites WHERE stale AND origin > ? ORDER BY origin LIMIT 1"
        row = ("",)
        while row := self._database.execute(query, row).fetchone():
            yield row[0]

    def mark_reviewed(self, origin: str) -> None:
        self._database.execute("UPDATE sites SET stale = FALSE WHERE origin = ?", (origin,))

    def sample_texts(self, origin: str, most: int = TEMPLATE_SAMPLE) -> list[SampleText]:
        """Return some good pages, one of a URL. Likeness is a hash, so order plays no part."""
        rows = self._database.execute(
            f"""SELECT key, record, data FROM records JOIN texts ON texts.id = text_id
                WHERE seq IN ({_SAMPLE}) ORDER BY key, fetched_us""",
            {"origin": origin, "most": most},
        )
        latest = {key: (record, data) for key, record, data in rows}
        return [
            SampleText(key, json.loads(record)["title"] or "", unpack_text(data))
            for key, (record, data) in latest.items()
        ]

    def sample_stamp(self, origin: str) -> str:
        """Return what tells one sample for a template from another, without reading its texts."""
        rows = self._database.execute(
            f"SELECT seq, text_id FROM records WHERE seq IN ({_SAMPLE}) ORDER BY seq",
            {"origin": origin, "most": TEMPLATE_SAMPLE},
        )
        return hashlib.sha256(repr(rows.fetchall()).encode()).hexdigest()

    def frame_of(self, page: Page) -> SiteFrame:
        """Return what a page's site puts around its texts, as far as that is known by now."""
        origin = origin_of(duplicate_key(page.url or ""))
        if origin is None:
            return SiteFrame()
        frame, uses_left = self._frames.pop(origin, (SiteFrame(), 0))
        if uses_left <= 0:
            sample = self.sample_texts(origin, _FRAME_SAMPLE)
            # The larger the sample, the less a further page changes what it shows.
            frame, uses_left = SiteFrame.learn(sample), len(sample) ** 2 / 4
        self._frames[origin] = frame, uses_left - 1
        if len(self._frames) > _MOST_FRAMES:
            del self._frames[next(iter(self._frames))]
        return frame

    def forget_frames(self) -> None:
        self._frames.clear()

    def sample_pages(self, origin: str | None, most: int) -> list[Row]:
        """Return some pages of one site or of all. Ids are as good as random."""
        place = "TRUE" if origin is None else _OF_ORIGIN
        condition = f"{place} AND role = 'page' AND outcome = 'content'"
        values = {"origin": origin, "most": most}
        return read_rows(self._database, f"{condition} ORDER BY records.id LIMIT :most", values)

    def probes(self, origin: str) -> list[Analysis]:
        rows = read_rows(self._database, f"{_OF_ORIGIN} AND role = 'probe'", {"origin": origin})
        return [row.analysis for row in rows if soft_errors.is_made_up(row.key)]

    def folder_homes(self, origin: str) -> list[str]:
        """Return the pages inside folders to which those redirect, as /docs/ to /docs/intro."""
        condition = f"""origin = :origin AND outcome = 'redirect' AND role = 'page'
            AND key LIKE '%/' LIMIT {_MOST_FOLDERS}"""
        rows = read_rows(self._database, condition, {"origin": origin})
        targets = ((row.key, duplicate_key(row.page.location or "")) for row in rows)
        return [target for folder, target in targets if target.startswith(folder)]

    def good_pages(self, origin: str) -> list[Analysis]:
        condition = f"{_OF_ORIGIN} AND role = 'page' AND ok LIMIT {_MOST_LOOKALIKES}"
        return [row.analysis for row in read_rows(self._database, condition, {"origin": origin})]

    def lookalikes(self, origin: str, page: Page) -> list[str]:
        """Return URLs that had the page's likeness in its period, its own included.

        In another tool's archive no probe can clear a gallery, so there its pictures do.
        """
        rows = self._database.execute(
            _LOOKALIKES if page.seed is not None else _LOOKALIKES_WITH_ITS_PICTURES,
            {
                "id": page.id,
                "origin": origin,
                "likeness": soft_errors.likeness(page),
                "at": microseconds(page.fetched_at),
            },
        )
        return [key for (key,) in rows]

    def suspects(self, origin: str, since: int, *, answers_made_up_urls: bool) -> Iterator[Row]:
        """Yield the pages about which the site may have something to say.

        With a turn of the census as ``since``, only those for which that may be news.
        """
        if since:
            own = _CHANGED if answers_made_up_urls else _CHANGED_REDIRECTS
        elif answers_made_up_urls:
            own = f"SELECT seq FROM records WHERE {_OF_ORIGIN}"
        else:
            own = _REDIRECTS
        alike = _WITH_MANY_LOOKALIKES.format(_IS_LIKE_A_CHANGED_PAGE if since else "TRUE")
        query = f"""SELECT seq FROM records WHERE seq IN ({own} UNION {alike})
                    AND {_MAY_BE_SOFT_ERROR} ORDER BY seq"""
        return self._each(query, origin, since=since)

    def put_kept_links(self, origin: str, record_id: str, urls: Iterable[str]) -> None:
        self._database.executemany(
            "INSERT INTO kept_links VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            [(origin, record_id, duplicate_key(url)) for url in urls],
        )

    def put_load(self, page_url: str, resource_url: str) -> None:
        self._database.execute(
            "INSERT INTO loads VALUES (?, ?) ON CONFLICT DO NOTHING",
            (duplicate_key(page_url), resource_url[:LONGEST_NAME]),
        )

    def put_offsite_redirect(self, url: str) -> None:
        """Note a URL that redirects to another site, as the links of adverts do."""
        self._database.execute(
            "INSERT INTO exits VALUES (?) ON CONFLICT DO NOTHING", (duplicate_key(url),)
        )

    def with_new_context(self, origin: str) -> Iterator[Row]:
        """Yield the pages that were analysed without something that is known by now."""
        return self._each(
            f"""SELECT seq FROM records AS shown
                WHERE seq IN ({_WITH_CONTEXT}) AND role IN ('page', 'probe')
                AND text_id IS NOT NULL AND outcome = 'content' AND informed <
                    (SELECT count(*) FROM {_KEPT_EXITS} AND record = shown.id)
                    + (SELECT count(*) FROM (
                        SELECT 1 FROM loads WHERE page = shown.key LIMIT {_MOST_RESOURCES}
                    ) AS loaded)
                    + CAST(EXISTS (SELECT 1 FROM records WHERE {_renders("shown.")}) AS INTEGER)""",
            origin,
        )

    def context(self, capture: Capture) -> PageContext:
        key = duplicate_key(capture.url)
        exits = self._column(
            f"SELECT key FROM {_KEPT_EXITS} AND record = :id", origin=origin_of(key), id=capture.id
        )
        resources = self._column(
            f"SELECT url FROM loads WHERE page = :key ORDER BY url LIMIT {_MOST_RESOURCES}", key=key
        )
        return PageContext(offsite_redirects=frozenset(exits), resources=tuple(resources))

    def rendering_of(self, capture: Capture | Page) -> Page | None:
        rows = read_rows(
            self._database,
            f"{_renders(':')} ORDER BY refers_to IS NULL, abs(fetched_us - :fetched_us) LIMIT 1",
            {
                "id": capture.id,
                "key": duplicate_key(capture.url or ""),
                "fetched_us": microseconds(capture.fetched_at),
            },
        )
        return rows[0].page if rows else None

    def _column(self, query: str, **parameters: str | None) -> Sequence[str]:
        return [value for (value,) in self._database.execute(query, parameters)]

    def _each(self, query: str, origin: str, **values: int) -> Iterator[Row]:
        for (seq,) in self._database.execute(query, {"origin": origin, **values}).fetchall():
            yield from read_rows(self._database, "seq = :seq", {"seq": seq})
