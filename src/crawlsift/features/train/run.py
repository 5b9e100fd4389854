"""Learning from a collection's corrections, adopting the result, and going back."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from crawlsift.analysis.selectors import NO_SELECTORS
from crawlsift.analysis.trained import TrainedModel
from crawlsift.analysis.transport import transport_problems
from crawlsift.engine.corrections import open_corrected
from crawlsift.errors import CrawlsiftError
from crawlsift.features.train.preview import Preview, preview
from crawlsift.features.train.training_set import DecisionFit, TrainingSet, model_from
from crawlsift.labels import LABELS_FILE, Correction, LabelFile
from crawlsift.page import Severity
from crawlsift.store.collection import Collection
from crawlsift.store.model_changes import ModelChanges, read_changes, write_changes
from crawlsift.store.models import (
    SHIPPED,
    earlier_model,
    go_back,
    keep_model,
    name_in_force,
    name_of,
    put_in_force,
)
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
    preview: Preview | None = None
    file: Path | None = None
    """Of the model, once that is in force."""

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
            "changes": self.preview and self.preview.to_dict(),
        }


def learn(path: Path, *, force: bool = False) -> Training:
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
    return Training(pages, len(ids) - pages, results, adopted, model_from(results, adopted))


def recall(path: Path) -> Training:
    """Propose the model that was in force before the present one."""
    with Collection.open_to_read(path):
        return Training(0, 0, {}, [], earlier_model(path))


def with_preview(path: Path, training: Training, *, all_pages: bool = False) -> Training:
    with open_corrected(path) as collection:
        return replace(training, preview=preview(collection, training.model, all_pages=all_pages))


def adopt(path: Path, training: Training, *, is_undo: bool = False) -> Training:
    """Put a model in force, and leave the list of what it changes for the review page."""
    assert training.preview is not None
    model, replaced = training.model, name_in_force(path) or SHIPPED
    pages = {change.id: change for change in training.preview.changes}
    changes = ModelChanges(name_of(model), replaced, training.preview.is_sample, pages)
    # Once the pages are audited, the same model changes nothing. The list must outlast that.
    if replaced == changes.model and (listed := read_changes(path)) and listed.model == replaced:
        changes = replace(listed, pages={**listed.pages, **pages})
        if pages and not training.preview.is_sample:
            changes = replace(changes, is_sample=False)
    file = keep_model(path, model) if model else None
    go_back(path) if is_undo else put_in_force(path, model)
    write_changes(path, changes)
    return replace(training, file=file)


def train(path: Path, *, force: bool = False) -> Training:
    training = learn(path, force=force)
    return adopt(path, with_preview(path, training)) if training.model else training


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
    as_shipped = replace(reading, model=TrainedModel(), selectors=NO_SELECTORS)
    training_set.add(as_shipped.html_page(), said, proven)
    return True
