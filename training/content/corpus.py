"""The pages that the block model learns from, as lessons."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from crawlsift.analysis.content.features import read_features
from crawlsift.analysis.content.learning import Lesson, Schedule, fit, untrained_model
from crawlsift.analysis.content.links import read_links
from crawlsift.analysis.content.model import BlockModel
from crawlsift.analysis.document import Document, tag_set
from training.content.labels import importance_of, labels_from_snippets, labels_from_text
from training.data import Record, parse, read_records

VERSION = "content-2"
TRAINING_SETS = ("wcxb-dev", "news424", "fundus", "trafilatura")
MANUALS = (Path("/usr/share/doc/python3.11/html"), Path("/usr/share/doc/postgresql-doc-15/html"))

_PAGES_PER_MANUAL = 40
_LARGEST_MANUAL_PAGE = 150_000
# Four pages in five are articles, which are also the easiest.
_IMPORTANCE_OF_OTHER_TYPES = 1.5
_MANUAL_FURNITURE = frozenset(
    b"navheader navfooter related sphinxsidebar footer mobile-nav".split()
)
_IS_DIV = tag_set("div")


def train(lessons: list[Lesson]) -> BlockModel:
    return fit(untrained_model(lessons, VERSION), lessons, Schedule())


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
            labels = _single(manual_content(document))
            importance = _single(importance_of(features, labels))
            yield Lesson(manual.parent.name, features, labels, importance, "documentation")


def manual_content(document: Document) -> np.ndarray:
    """Tell which blocks lie outside the navigation that Sphinx and DocBook put around a page."""
    elements = document.elements
    classes = elements.attribute("class")
    rows = classes.rows[_IS_DIV[elements.tag[classes.rows]]]
    is_furniture = np.zeros(len(elements), dtype=np.bool_)
    is_furniture[rows] = [value in _MANUAL_FURNITURE for value in classes.values(rows)]
    return ~elements.inherit(is_furniture)[document.blocks.element]


def _single(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32)
