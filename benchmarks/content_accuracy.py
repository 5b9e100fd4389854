"""Main text beside the peers: F1 on six public sets, and adverts removed from within articles.

python -m benchmarks.content_accuracy DATA [--cache DIR] [--without-links]

A page is never judged by a model that has seen its site: if the shipped model has, one that is
trained in the same way on the other four fifths of the sites takes its place.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from benchmarks import content_adverts
from benchmarks.content_peers import peer_texts
from crawlsift.analysis.content import extract
from crawlsift.analysis.content.model import BlockModel
from training.content.corpus import TRAINING_SETS, read_lessons, records_of, train
from training.content.metrics import set_score
from training.data import HELD_OUT_FOLDS, Record, fold_of, parse

SETS = (*TRAINING_SETS, "daniel", "zyte")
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


def cross_validated(lessons, trainer) -> Judges:
    models = [
        trainer([lesson for lesson in lessons if fold_of(lesson.site) != fold])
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


def report(data: Path, cache: Path, judges: Judges, blinded: Judges | None) -> None:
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
                if blinded:
                    with mock.patch("crawlsift.analysis.content.selection.mark_adverts"):
                        (found["without links"],) = blinded.texts(record)
                for extractor, counts in content_adverts.tally(record, label, found).items():
                    adverts["all", extractor] += counts
                    if fold_of(record["site"]) not in TUNING_FOLDS:
                        adverts["untouched", extractor] += counts
    for (part, extractor), counts in sorted(adverts.items()):
        print(f"adverts, {part}: {extractor:16} {content_adverts.describe(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=Path("build/peers"))
    parser.add_argument("--without-links", action="store_true", help="takes twice as long")
    options = parser.parse_args()
    lessons = read_lessons(options.data)
    blinded = options.without_links and cross_validated(
        lessons, content_adverts.train_without_links
    )
    report(options.data, options.cache, cross_validated(lessons, train), blinded or None)


if __name__ == "__main__":
    main()
