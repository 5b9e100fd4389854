"""Main text beside the peers: F1 on six public sets and on manuals, and adverts removed.

python -m benchmarks.content_accuracy DATA [--cache DIR]

A page is never judged by a model that has seen its site: if the shipped model has, one that is
trained in the same way on the other four fifths of the sites takes its place.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks import content_adverts
from benchmarks.content_peers import peer_texts
from crawlsift.analysis.content import extract
from crawlsift.analysis.content.model import BlockModel
from training.content.corpus import TRAINING_SETS, read_lessons, records_of, train
from training.content.learning import Lesson
from training.content.metrics import set_score
from training.data import HELD_OUT_FOLDS, Record, fold_of, parse

SETS = (*TRAINING_SETS, "daniel", "zyte", "manuals")
# Features, rules and settings were chosen by the scores on these folds.
TUNING_FOLDS = (0, 1)


@dataclass(frozen=True)
class Judges:
    trained_sites: set[str]
    of_fold: list[BlockModel]

    def texts(self, record: Record, favors=(None,)) -> list[str]:
        is_seen = record["site"] in self.trained_sites
        model = self.of_fold[fold_of(record["site"])] if is_seen else None
        document = parse(record)
        return [
            extract(document, base_url=record["url"], favor=f, model=model).text for f in favors
        ]


def cross_validated(lessons: list[Lesson]) -> Judges:
    models = [
        train([lesson for lesson in lessons if fold_of(lesson.site) != fold])
        for fold in range(HELD_OUT_FOLDS)
    ]
    return Judges({lesson.site for lesson in lessons}, models)


def print_scores(name: str, records: list[Record], texts: dict[str, list[str]]) -> None:
    parts = {"all": range(len(records)), "untouched": []}
    for row, record in enumerate(records):
        if fold_of(record["site"]) not in TUNING_FOLDS:
            parts["untouched"].append(row)
        if key := {"wcxb-dev": "page_type", "daniel": "lang"}.get(name):
            parts.setdefault(record[key], []).append(row)
    for part, rows in parts.items():
        print(f"{name}, {part}, {len(rows)} pages")
        for extractor, found in texts.items():
            if part == "all" or "favor" not in extractor:
                score = set_score(name, [records[r] for r in rows], [found[r] for r in rows])
                print(
                    f"  {extractor:16} F1 {score.f1:.3f}"
                    f"  precision {score.precision:.3f}  recall {score.recall:.3f}",
                    flush=True,
                )


def report(data: Path, cache: Path, judges: Judges) -> None:
    labels, adverts = content_adverts.read_labels(), defaultdict(Counter)
    for name in SETS:
        records = list(records_of(data, name))
        ours = zip(*(judges.texts(r, (None, "precision", "recall")) for r in records), strict=True)
        texts = dict(zip(("crawlsift", "favor precision", "favor recall"), ours, strict=True))
        texts |= peer_texts(name, records, cache)
        print_scores(name, records, texts)
        for row, record in enumerate(records):
            if label := labels.get((name, record["id"])):
                found = {extractor: column[row] for extractor, column in texts.items()}
                for extractor, counts in content_adverts.tally(record, label, found).items():
                    adverts["all", extractor] += counts
                    if fold_of(record["site"]) not in TUNING_FOLDS:
                        adverts["untouched", extractor] += counts
    for (part, extractor), counts in sorted(adverts.items()):
        print(f"adverts, {part}: {extractor:16} {content_adverts.describe(counts)}")


def report_worth_of_links(data: Path, lessons: list[Lesson]) -> None:
    """Train twins on the tuning folds, with and without link analysis, and judge on the others."""
    lessons = [lesson for lesson in lessons if fold_of(lesson.site) in TUNING_FOLDS]
    seeing, blind = train(lessons), content_adverts.train_without_links(lessons)
    labels, adverts = content_adverts.read_labels(), defaultdict(Counter)
    for name in sorted({name for name, _ in labels}):
        for record in records_of(data, name):
            label = labels.get((name, record["id"]))
            if label is None or fold_of(record["site"]) in TUNING_FOLDS:
                continue
            run = partial(extract, parse(record), base_url=record["url"])
            texts = {"with links": run(model=seeing).text}
            with mock.patch("crawlsift.analysis.content.selection.mark_adverts"):
                texts["without links"] = run(model=blind).text
            for twin, counts in content_adverts.tally(record, label, texts).items():
                adverts[twin] += counts
    for twin, counts in adverts.items():
        print(f"adverts, untouched: {twin:16} {content_adverts.describe(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=Path("build/peers"))
    options = parser.parse_args()
    lessons = read_lessons(options.data)
    report(options.data, options.cache, cross_validated(lessons))
    report_worth_of_links(options.data, lessons)


if __name__ == "__main__":
    main()
