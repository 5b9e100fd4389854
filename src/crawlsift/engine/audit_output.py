"""The pages of an audit without a collection, written as an export would, while it reads on."""

import sys
from collections.abc import Callable
from itertools import takewhile

from crawlsift.store.collection import Collection
from crawlsift.store.outflow import Outflow
from crawlsift.writers.entries import ExportEntry, selections_of
from crawlsift.writers.run import EntryWriter


class AuditOutput:
    def __init__(self, scratch: Collection, write: EntryWriter, *, is_all_or_nothing: bool) -> None:
        self.is_all_or_nothing = is_all_or_nothing
        self._scratch, self._write = scratch, write
        self._outflow = Outflow(scratch.database)
        self.count_regretted = self._outflow.count_regretted

    def write_new(self, should_stop: Callable[[], bool]) -> None:
        # Made anew, since each batch may bring a site's robots.txt.
        selections = selections_of(self._scratch, None, keep_repeated=False)
        for row in takewhile(lambda _: not should_stop(), self._outflow.take(selections)):
            self._write(self._scratch, ExportEntry(row))
        sys.stdout.flush()

    def write_rest(self, should_stop: Callable[[], bool]) -> None:
        """For pages that have become ok since their turn, as a revisit does by its original."""
        self._outflow.rewind()
        self.write_new(should_stop)
