"""The pages that the block model learns from, as lessons."""

import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from crawlsift.analysis.content.features import read_features
from crawlsift.analysis.content.links import read_links
from crawlsift.analysis.content.model import BlockModel
from crawlsift.analysis.document import Document
from training.content.labels import (
    importance_of,
    labels_from_snippets,
    labels_from_text,
    left_unsaid,
)
from training.content.learning import Lesson, Schedule, fit, untrained_model
from training.content.manuals import labels_from_markup
from training.content.translations import with_translated_names
from training.content.variations import aged, shortened, with_posts_as_comments
from training.data import Record, parse, read_records

VERSION = "content-4"
TRAINING_SETS = ("wcxb-dev", "news424", "fundus", "trafilatura", "magichtml")
MANUALS = (Path("/usr/share/doc/python3.11/html"), Path("/usr/share/doc/postgresql-doc-15/html"))

_PAGES_PER_MANUAL = 40
_LARGEST_MANUAL_PAGE = 150_000
# Four pages in five are articles, which are also the easiest.
_IMPORTANCE_OF_OTHER_TYPES = 1.5
_SHARE_AGED, _SHARE_SHORTENED = 0.7, 0.7
_NEWS_SETS = ("news424", "fundus", "magichtml")


def train(lessons: list[Lesson]) -> BlockModel:
    return with_translated_names(fit(untrained_model(lessons, VERSION), lessons, Schedule()))


def records_of(data: Path, name: str) -> Iterator[Record]:
    return read_records(data / "content" / f"{name}.jsonl.xz")


def read_lessons(data: Path) -> list[Lesson]:
    records = (r | {"set": name} for name in TRAINING_SETS for r in records_of(data, name))
    lessons = (lesson for record in records for lesson in _lessons(record, parse(record)))
    return [*lessons, *manual_lessons()]


def _lessons(record: Record, document: Document) -> list[Lesson]:
    """Return the page as it is, and perhaps a variation of it."""
    lesson = _lesson(record, document)
    if lesson is None:
        return []
    random = np.random.default_rng(zlib.crc32(record["id"].encode()))
    variation = None
    if lesson.page_type == "forum":
        variation = _lesson(record, with_posts_as_comments(document))
    elif record["set"] in _NEWS_SETS and random.random() < _SHARE_AGED:
        if random.random() < _SHARE_SHORTENED:
            document = shortened(document, lesson.labels, random)
        url = record["url"] if random.random() < 0.5 else None
        variation = _lesson(record | {"url": url}, aged(document, random))
    return [lesson, variation] if variation else [lesson]


def _lesson(record: Record, document: Document) -> Lesson | None:
    if not len(document.blocks):
        return None
    features = read_features(document, read_links(document, record["url"]), record["url"])
    if record["text"]:
        labels = labels_from_text(document, record["text"])
        importance = importance_of(features, labels)
        if record["page_type"] == "forum":
            importance *= ~left_unsaid(document, features, labels)
    else:
        snippets = record.get("with") or [], record.get("without") or []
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
