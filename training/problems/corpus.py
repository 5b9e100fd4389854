"""Labelled pages, and what the detectors make of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crawlsift.analysis.document import parse_document
from crawlsift.analysis.problems import Subject
from crawlsift.analysis.problems.features import measure, terms_by_place
from crawlsift.analysis.problems.observation import Observation, markup_words, observe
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
    language: str | None = None
    resources: tuple[str, ...] = ()
    screenshot: Path | None = None

    @property
    def fold(self) -> int:
        return fold_of(self.group)

    def subject(self) -> Subject:
        document = parse_document(self.html, charset="utf-8")
        return Subject(document=document, html=self.html, resources=self.resources)


@dataclass(frozen=True)
class Example:
    sample: Sample
    observation: Observation
    features: dict[str, float]
    terms: list[list[str]]


def examine(sample: Sample) -> Example:
    observation = observe(sample.subject())
    markup = markup_words(observation.subject.document)
    terms = terms_by_place(observation.skim, markup)
    return Example(sample, observation, measure(observation, markup), terms)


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
            language=record["lang"],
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
