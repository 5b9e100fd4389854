"""Holding the pages' needs against the archive, once a run has brought all that it will."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from crawlsift.analysis.completeness.verdict import Lack, find_gaps, incompleteness
from crawlsift.analysis.needs import Need
from crawlsift.page import Kind, MissingResource, Page, junk_kinds
from crawlsift.store.collection import Collection
from crawlsift.store.counting import count_changes
from crawlsift.store.holdings import Holdings
from crawlsift.store.needs import NeedState, all_missing
from crawlsift.store.spellings import Note


class CompletenessCheck:
    """It looks at new pages, and at those for whose gaps something has come."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._holdings = Holdings(collection.database)
        self._wants_assets = {seed.url: seed.rules.assets for seed in collection.seeds.all()}

    def run(self, should_stop: Callable[[], bool]) -> None:
        count_changes(self._collection)  # The holdings go by its totals.
        needs, notes = self._collection.needs, self._collection.notes
        checked, last = notes.get(Note.GAPS_CHECKED) or 0, self._holdings.last_seq()
        needs.reopen(checked, has_new_assets=self._holdings.has_assets_after(checked))
        notes.put(Note.GAPS_CHECKED, last)
        for seq, own_needs in needs.unchecked():
            if should_stop():
                return
            self._check(seq, own_needs)

    def _check(self, seq: int, needs: Sequence[Need]) -> None:
        records, table = self._collection.records, self._collection.needs
        page = records.without_text(seq)
        is_crawled = page.seed in self._wants_assets
        if not self._wants_assets.get(page.seed or "", True) or junk_kinds(page) - {
            Kind.UNRENDERED
        }:
            records.put_incompleteness(seq, page, None)
            table.conclude(seq, NeedState.NOT_WANTED)
            return
        gaps = find_gaps(needs, self._holdings.look_up)
        missing = tuple(gap.resource for gap in gaps)
        has_no_assets = (
            bool(gaps) and not is_crawled and self._is_of_a_bare_archive(page, missing, needs)
        )
        records.put_incompleteness(seq, page, incompleteness(missing, has_no_assets=has_no_assets))
        if has_no_assets and missing == all_missing(needs):
            table.conclude(seq, NeedState.WITHOUT_ASSETS)
        else:
            if has_no_assets:
                gaps = [
                    gap._replace(resource=replace(gap.resource, is_major=False)) for gap in gaps
                ]
            table.conclude(seq, NeedState.HAS_GAPS if gaps else NeedState.COMPLETE, gaps)

    def _is_of_a_bare_archive(
        self, page: Page, missing: Sequence[MissingResource], needs: Sequence[Need]
    ) -> bool:
        """Whether the tool that captured a page kept no assets. An audit may mix it with others."""
        if self._holdings.has_next_to_no_assets:
            return all(each.reason == Lack.NEVER_REQUESTED for each in missing)
        return tuple(missing) == all_missing(needs) and not self._holdings.has_assets_near(page)
