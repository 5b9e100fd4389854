"""Comparing two sites' pages as duplicates are compared. Fingerprints only say where to look."""

from dataclasses import replace
from functools import partial
from heapq import nsmallest
from typing import TYPE_CHECKING
from zlib import crc32

from crawlsift.analysis.duplicates import are_duplicates, have_other_pictures
from crawlsift.analysis.site_frame import SiteFrame
from crawlsift.features.mirrors.second_look import SecondLook, Stored
from crawlsift.page import Page
from crawlsift.store.collection import Collection
from crawlsift.store.rows import read_rows

if TYPE_CHECKING:  # It needs numpy, and a crawl's own process is smaller without.
    from crawlsift.features.mirrors.detection import ReplicaPair

_PAGES_READ = 50
# A mirror that lags behind has a few older pages.
_LEAST_SHARE_OF_DUPLICATES = 0.9
_LATEST_PAGE = """key IN ('http:' || :rest, 'https:' || :rest) AND role = 'page' AND ok
    AND text_id IS NOT NULL ORDER BY key = :key DESC, fetched_us DESC LIMIT 1"""


class TextComparison:
    def __init__(self, *collections: Collection) -> None:
        self._collections = collections
        self.second_look = SecondLook()

    def differ(self, key: str, other_key: str) -> bool | None:
        """Return None unless both URLs have given a good page."""
        one, other = self._latest(key), self._latest(other_key)
        if one is None or other is None:
            return None
        first, second = one.row.uncorrected, other.row.uncorrected

        def frame_of(page: Page) -> SiteFrame:
            return (one if page.id == first.id else other).collection.sites.frame_of(page)

        pictures_differ = have_other_pictures(first, one.row.pictures, other.row.pictures)
        are_same = partial(are_duplicates, pictures_differ=pictures_differ, frame_of=frame_of)
        if are_same(first, second):
            return False
        even = self.second_look.evened(one, other)
        return even is None or not are_same(*even.pages, banners=even.banners)

    def verified(self, finding: "ReplicaPair") -> "ReplicaPair":
        """Clear a pair whose pages are only similar, as those of two editions are."""
        if not (finding.is_replica and finding.comparison.is_by_path):
            return finding
        roots = finding.comparison.roots
        ours, theirs = (
            {path for path, value in site.pages(root.prefix).items() if value is not None}
            for site, root in zip(finding.sites, roots, strict=True)
        )
        paths = nsmallest(_PAGES_READ, ours & theirs, key=lambda path: (crc32(path.encode()), path))
        results = [self.differ(roots[0].url + path, roots[1].url + path) for path in paths]
        same, differing = results.count(False), results.count(True)
        if same < _LEAST_SHARE_OF_DUPLICATES * (same + differing):
            return replace(finding, is_replica=False, has_other_texts=True)
        if differing:
            note = f"of {same + differing} pages compared word by word, {differing} differ"
            return replace(finding, evidence=tuple(dict.fromkeys((*finding.evidence, note))))
        return finding

    def _latest(self, key: str) -> Stored | None:
        values = {"key": key, "rest": key.partition(":")[2]}
        for collection in self._collections:
            for row in read_rows(collection.database, _LATEST_PAGE, values):
                return Stored(row, collection)
        return None
