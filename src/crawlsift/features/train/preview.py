"""What a model would change in a collection, on all of its pages or on a stated sample."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor, sqrt
from typing import Any

from crawlsift.analysis.trained import TrainedModel
from crawlsift.features.train.comparison import Comparison
from crawlsift.store.census import IS_COUNTED
from crawlsift.store.collection import Collection
from crawlsift.store.model_changes import PageChange
from crawlsift.store.rows import read_rows

SAMPLE = 2000
"""The most pages to compare of the corrected sites, and again of the others."""

_Z_OF_95_PERCENT = 1.96


@dataclass(frozen=True, slots=True)
class Stratum:
    """The sites with corrections or those without. Apart, a small site cannot drown."""

    name: str
    pages: int
    compared: int
    unread: int
    """Pages that were drawn, but whose archive or model is not at hand."""
    changes: Sequence[PageChange]

    @property
    def is_sample(self) -> bool:
        return self.compared + self.unread < self.pages

    @property
    def verdicts(self) -> int:
        return sum(change.changes_verdict for change in self.changes)

    @property
    def texts(self) -> int:
        return sum(change.changes_text for change in self.changes)

    def among_all(self, found: int) -> tuple[int, int]:
        """Return the 95% interval, by Wilson's method, for what was found so often."""
        if not self.is_sample:
            return found, found
        rest, z = self.pages - self.compared, _Z_OF_95_PERCENT
        spread = z * sqrt(found * (1 - found / (self.compared or 1)) + z**2 / 4)
        low, high = ((found + z**2 / 2 + s) / (self.compared + z**2) for s in (-spread, spread))
        least, most = floor(low * self.pages), ceil(high * self.pages)
        return max(least, found), min(most, found + rest)

    def to_dict(self) -> dict[str, Any]:
        counts = {"verdicts": self.verdicts, "texts": self.texts}
        return {
            **{name: getattr(self, name) for name in ("pages", "compared", "unread", "is_sample")},
            **counts,
            **{f"{name}_among_all": self.among_all(count) for name, count in counts.items()},
        }


@dataclass(frozen=True, slots=True)
class SiteChanges:
    site: str
    pages: Sequence[PageChange]

    @property
    def turns(self) -> Counter[str]:
        return Counter(page.turn for page in self.pages if page.changes_verdict)

    @property
    def added(self) -> Counter[str]:
        return Counter(block for page in self.pages for block in page.added)

    @property
    def dropped(self) -> Counter[str]:
        return Counter(block for page in self.pages for block in page.dropped)


@dataclass(frozen=True, slots=True)
class Preview:
    corrected_sites: Stratum
    other_sites: Stratum

    @property
    def strata(self) -> tuple[Stratum, Stratum]:
        return self.corrected_sites, self.other_sites

    @property
    def changes(self) -> list[PageChange]:
        return [change for stratum in self.strata for change in stratum.changes]

    @property
    def is_sample(self) -> bool:
        return any(stratum.is_sample for stratum in self.strata)

    def to_dict(self) -> dict[str, Any]:
        return {
            "corrected_sites": self.corrected_sites.to_dict(),
            "other_sites": self.other_sites.to_dict(),
            "pages": [change._asdict() for change in self.changes],
        }


def by_site(changes: Iterable[PageChange]) -> list[SiteChanges]:
    """The site with the most changed pages comes first."""
    pages = defaultdict(list)
    for change in changes:
        pages[change.site].append(change)
    return sorted((SiteChanges(*pair) for pair in pages.items()), key=lambda s: -len(s.pages))


def preview(collection: Collection, model: TrainedModel, *, all_pages: bool) -> Preview:
    on_a_corrected_site = """coalesce(origin, '') IN (
        SELECT coalesce(origin, '') FROM records WHERE correction IS NOT NULL)"""
    return Preview(
        _stratum(collection, model, "Sites with corrections", on_a_corrected_site, all_pages),
        _stratum(collection, model, "Other sites", f"NOT {on_a_corrected_site}", all_pages),
    )


def _stratum(
    collection: Collection, model: TrainedModel, name: str, condition: str, all_pages: bool
) -> Stratum:
    database, comparison = collection.database, Comparison(collection, model)
    source = f"FROM records WHERE {IS_COUNTED} AND {condition}"
    (pages,) = database.execute(f"SELECT count(*) {source}").fetchone()
    size = pages if all_pages else min(pages, SAMPLE)
    # Ids are hashes, so the least of them are a random sample.
    drawn = database.execute(
        f"""SELECT origin, seq FROM (SELECT origin, seq, id {source} ORDER BY id LIMIT ?) AS drawn
            ORDER BY origin, id""",
        (size,),
    ).fetchall()
    changes: list[PageChange] = []
    for origin, pairs in groupby(drawn, key=lambda pair: pair[0]):
        rows = (read_rows(database, "seq = :seq", {"seq": seq})[0] for _, seq in pairs)
        changes += comparison.of_origin(origin, rows, are_all=size == pages)
    return Stratum(name, pages, len(drawn) - comparison.unread, comparison.unread, changes)
