"""The pages that the block model learns from, as lessons."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from crawlsift.analysis.content.features import read_features
from crawlsift.analysis.content.links import read_links
from crawlsift.analysis.content.model import BlockModel
from training.content.labels import importance_of, labels_from_snippets, labels_from_text
from training.content.learning import Lesson, Schedule, fit, untrained_model
from training.content.manuals import labels_from_markup
from training.content.translations import with_translated_names
from training.data import Record, parse, read_records

VERSION = "content-3"
TRAINING_SETS = ("wcxb-dev", "news424", "fundus", "trafilatura")
MANUALS = (Path("/usr/share/doc/python3.11/html"), Path("/usr/share/doc/postgresql-doc-15/html"))

_PAGES_PER_MANUAL = 40
_LARGEST_MANUAL_PAGE = 150_000
# Four pages in five are articles, which are also the easiest.
_IMPORTANCE_OF_OTHER_TYPES = 1.5


def train(lessons: list[Lesson]) -> BlockModel:
    return with_translated_names(fit(untrained_model(lessons, VERSION), lessons, Schedule()))


def records_of(data: Path, name: str) -> Iterator[Record]:
    return read_records(data / "content" / f"{name}.jsonl.xz")


def read_lessons(data: Path) -> list[Lesson]:
    records = (record for name in TRAINING_SETS for record in records_of(data, name))
    return [*filter(None, map(_lesson, records)), *manual_lessons()]


def _lesson(record: Record) -> Lesson | None:
    document = parse(record)
    if not len(document.blocks):
        return None
    features = read_features(document, read_links(document, record["url"]), record["url"])
    if record["text"]:
        labels = labels_from_text(document, record["text"])
        importance = importance_of(features, labels)
    else:
        snippets = record["with"] or [], record["without"] or []
        labels, importance = labels_from_snippets(document, features, *snippets)
    if labels.max() <= 0.5:
        return None
    page_type = {"collection": "listing"}.get(record["page_type"], record["page_type"])
    if page_type not in ("article", None):
        importance *= _IMPORTANCE_OF_OTHER_TYPES
    return Lesson(record["site"], features, _single(labels), _single(importance), page_type)


def manual_lessons() -> Iterator[Lesson]:
    """The public sets have no tables of contents and indexes, of which manuals are full."""
    random = np.random.default_rng(0)
    for manual in MANUALS:
        paths = sorted(p for p in manual.rglob("*.html") if p.stat().st_size < _LARGEST_MANUAL_PAGE)
        if not paths:
            raise SystemExit(f"{manual} is missing: install python3.11-doc and postgresql-doc-15")
        for number in random.choice(len(paths), _PAGES_PER_MANUAL, replace=False):
            document = parse({"html": paths[number].read_text(encoding="utf-8")})
            features = read_features(document, read_links(document, None), None)
            labels = _single(labels_from_markup(document))
            importance = _single(importance_of(features, labels))
            yield Lesson(manual.parent.name, features, labels, importance, "documentation")


def _single(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32)
