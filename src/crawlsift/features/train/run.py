"""Learning from a collection's corrections."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from crawlsift.analysis.trained import TrainedModel
from crawlsift.analysis.transport import transport_problems
from crawlsift.errors import CrawlsiftError
from crawlsift.features.train.training_set import DecisionFit, TrainingSet, model_from
from crawlsift.labels import LABELS_FILE, Correction, LabelFile
from crawlsift.page import Severity
from crawlsift.store.collection import Collection
from crawlsift.store.models import keep_model, put_in_force
from crawlsift.store.rereading import reading_of
from crawlsift.store.rows import Row
from crawlsift.urls import origin_of
from crawlsift.wire.codings import decode_body

# One key can label thousands of look-alikes, which teach no more than a few of them do.
_MOST_PAGES_PER_STEP = 20
# Pages that nobody has labelled show what must stay as it is.
_OTHER_PAGES_OF_LABELLED_SITES, _OTHER_PAGES_ANYWHERE = 200, 100
_FEWEST_PER_SITE = 10
_COUNTS = ("mistakes", "mended", "confirmations", "broken", "others", "others_changed")


@dataclass(frozen=True, slots=True)
class Training:
    pages: int
    """The labelled pages that were learnt from."""
    unread: int
    """Labelled pages whose record or capture is not at hand, or is no HTML page."""
    results: dict[str, DecisionFit]
    adopted: list[str]
    """The decisions that the new model overrules."""
    model: TrainedModel
    file: Path | None

    def to_dict(self) -> dict[str, Any]:
        decisions = {
            decision: {count: getattr(result.held_out, count) for count in _COUNTS}
            | {"adopted": decision in self.adopted}
            for decision, result in self.results.items()
        }
        return {
            "pages": self.pages,
            "unread": self.unread,
            "held_out": decisions,
            "model": self.model.name if self.model else None,
            "file": self.file and str(self.file),
        }


def train(path: Path, *, force: bool = False) -> Training:
    """Start from the shipped models and all labels. Without ``force``, adopt only what helps."""
    training_set, labels = TrainingSet(), LabelFile(path)
    with Collection.open_to_read(path) as collection:
        labels.refresh()
        if not labels.ids():
            raise CrawlsiftError(
                f"{path / LABELS_FILE} holds no corrections; make some with `crawlsift review`"
            )
        ids = list(_without_repetition(labels))
        rows = [row for row in map(collection.corrections.row, ids) if row is not None]
        said = {row.seq: Correction().then(labels.of(row.page.id)) for row in rows}
        pages = sum(_add(training_set, collection, row, said[row.seq]) for row in rows)
        if not pages:
            raise CrawlsiftError(
                f"no page that {path / LABELS_FILE} names can be read; are the collection's"
                " archives still in their place?"
            )
        judged = [row for row in rows if said[row.seq].problems is not None]
        for row in _other_pages(collection, judged) if judged else ():
            if row.page.id not in labels:
                _add(training_set, collection, row, Correction())
    results = training_set.learn()
    adopted = [name for name, result in results.items() if force or result.held_out.is_better]
    model, file = model_from(results, adopted), None
    if model:
        file = keep_model(path, model)
        put_in_force(path, model)
    return Training(pages, len(ids) - pages, results, adopted, model, file)


def _without_repetition(labels: LabelFile) -> Iterator[str]:
    pages_of_step = Counter[str]()
    for record_id in sorted(labels.ids()):
        step = "".join(label.step or record_id for label in labels.of(record_id))
        pages_of_step[step] += 1
        if pages_of_step[step] <= _MOST_PAGES_PER_STEP:
            yield record_id


def _other_pages(collection: Collection, labelled: list[Row]) -> list[Row]:
    origins = sorted({origin for row in labelled if (origin := origin_of(row.key))})
    per_site = max(_OTHER_PAGES_OF_LABELLED_SITES // (len(origins) or 1), _FEWEST_PER_SITE)
    rows = collection.sites.sample_pages(None, _OTHER_PAGES_ANYWHERE)
    rows += (row for origin in origins for row in collection.sites.sample_pages(origin, per_site))
    return list({row.seq: row for row in rows}.values())


def _add(training_set: TrainingSet, collection: Collection, row: Row, said: Correction) -> bool:
    reading = reading_of(collection, row) if row.uncorrected.model else None
    if reading is None:
        return False
    capture = reading.capture
    shown = transport_problems(capture, decode_body(capture.headers, capture.body))
    proven = frozenset(problem.kind for problem in shown if problem.severity is Severity.MAJOR)
    training_set.add(replace(reading, model=TrainedModel()).html_page(), said, proven)
    return True
