"""Labelled pages, and what the detectors make of them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from crawlsift.analysis.document import parse_document
from crawlsift.analysis.problems import Subject
from crawlsift.analysis.problems.observation import Observation, observe
from training.data import fold_of, read_records

LABELLED_KINDS = (
    *("error", "captcha", "placeholder", "unrendered", "login_wall", "consent_wall", "adult"),
)
GOOD_SETS = ("wcxb-dev", "news424", "fundus", "trafilatura")
# Their terms allow measuring, but not training.
GOOD_SETS_TO_JUDGE = ("daniel", "zyte")
MANUALS = (Path("/usr/share/doc/python3.11/html"), Path("/usr/share/doc/postgresql-doc-15/html"))
# Nobody looks at the pages or the mistakes of this fold, so that its figures stay honest.
# Its adult pages are the exception: the rules for that kind have seen them.
SEALED_FOLD = 0
SEED = 1
# Of company home pages drawn at random, 1.2% were errors and 2.2% challenges.
JUNK_IN_A_CRAWL = 0.03
_WEIGHT_IF_PICKED = 0.1

# Most error pages in the data answer a request for /robots.txt, and many say so.
_GIVEAWAY = re.compile(r"robots\.txt", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Sample:
    name: str
    html: bytes = field(repr=False)
    group: str
    """Pages of one site or template."""
    labels: dict[str, str | None]
    """From kind to "none", "minor" or "major"; None or absent where that is not known."""
    source: str
    is_picked: bool = False
    """Whether it is in the data because it looks like junk, and not by chance."""
    language: str | None = None
    resources: tuple[str, ...] = ()
    screenshot: Path | None = None

    @property
    def fold(self) -> int:
        return fold_of(self.group)

    @property
    def is_junk(self) -> bool:
        return any(self.labels.get(kind) == "major" for kind in LABELLED_KINDS if kind != "adult")

    def subject(self) -> Subject:
        document = parse_document(self.html, charset="utf-8")
        return Subject(document=document, html=self.html, resources=self.resources)


@dataclass(frozen=True)
class Example:
    sample: Sample
    observation: Observation


def examine(sample: Sample) -> Example:
    return Example(sample, observe(sample.subject()))


def crawl_shares(samples: list[Sample]) -> np.ndarray:
    """Return for each page the share of a crawl that it stands for."""
    sizes = Counter((sample.group, sample.is_junk) for sample in samples)
    is_junk = np.array([sample.is_junk for sample in samples])
    weights = np.array([sizes[sample.group, sample.is_junk] ** -0.5 for sample in samples])
    weights[[sample.is_picked and not sample.is_junk for sample in samples]] *= _WEIGHT_IF_PICKED
    weights[is_junk] *= JUNK_IN_A_CRAWL / weights[is_junk].sum()
    weights[~is_junk] *= (1 - JUNK_IN_A_CRAWL) / weights[~is_junk].sum()
    return weights


def labels_of(**problems: str | None) -> dict[str, str | None]:
    return dict.fromkeys(LABELLED_KINDS, "none") | problems


def labelled_pages(data: Path) -> Iterator[Sample]:
    for record in read_records(data / "problems/pages.jsonl.xz"):
        yield Sample(
            name=record["id"],
            html=_GIVEAWAY.sub("lorem", record["html"]).encode(errors="replace"),
            group=record["group"],
            labels=record["labels"],
            source="hard negatives" if record["note"] == "hard_negative" else "labelled",
            is_picked=record["sample"] != "natural",
            language=record["lang"],
        )


def linked_pages(data: Path) -> Iterator[Sample]:
    """A teaser or a stub may well look like a wall or a shell, so nothing is known of those."""
    for record in read_records(data / "problems/linked.jsonl.xz"):
        if (label := record["label"]) in (*LABELLED_KINDS, "none"):
            yield Sample(
                name=record["id"],
                html=record["html"].encode(errors="replace"),
                group=record["site"],
                labels=labels_of() if label == "none" else labels_of(**{label: "major"}),
                source="linked",
                is_picked=True,
            )


def good_pages(data: Path, sets: tuple[str, ...]) -> Iterator[Sample]:
    for name in sets:
        for record in read_records(data / f"content/{name}.jsonl.xz"):
            yield Sample(
                name=str(record["url"] or record["id"]),
                html=record["html"].encode(errors="replace"),
                group=record["site"],
                labels=labels_of(),
                source="good pages",
                language=record["lang"],
            )


def manual_pages() -> Iterator[Sample]:
    for folder in MANUALS:
        for path in sorted(folder.rglob("*.html")):
            html, labels = path.read_bytes(), labels_of()
            yield Sample(
                name=str(path), html=html, group=str(folder), labels=labels, source="manuals"
            )
