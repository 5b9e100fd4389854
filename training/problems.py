"""Rebuild the problem model, and print its figures on groups that it did not see.

python -m training.problems DATA
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support

from crawlsift.analysis.content import main_text
from crawlsift.analysis.models import FOLDER
from crawlsift.analysis.problems.features import PLACES, passage_terms, passages, size_terms
from crawlsift.analysis.problems.model import SIZE_TERM_VALUE, term_value
from training.data import Record, data_folder, fold_of, parse, read_records

VERSION = "problems-1"
KINDS = ("error", "captcha")
GOOD_SETS = ("wcxb-dev", "news424", "fundus", "trafilatura")
# Real crawls hold far fewer problem pages than the training data, so be surer than a half.
THRESHOLDS = (0.8, 0.5)
FEWEST_GROUPS_PER_TERM = 4
PROSE_PLACES = ("title", "heading", "text")
# Most error pages in the data answer a request for /robots.txt, and many say so.
GIVEAWAY = re.compile(r"robots(\.txt)?", re.IGNORECASE)


@dataclass(frozen=True)
class Example:
    group: str
    terms: Counter[str]
    labels: dict[str, str | None]
    is_ordinary: bool


def to_example(record: Record) -> Example:
    document = parse(record)
    text = main_text(document)
    values = Counter({f"size:{term}": SIZE_TERM_VALUE for term in size_terms(document, text)})
    for place, passage in passages(document, text).items():
        terms = passage_terms(place, GIVEAWAY.sub("", passage))
        # A shared weight lets what is learnt of a word in titles count in the text too.
        for prefix in (place, "prose") if place in PROSE_PLACES else (place,):
            values.update({f"{prefix}:{term}": term_value(terms) for term in terms})
    labels = record.get("labels") or dict.fromkeys(KINDS, "none")
    return Example(record.get("group") or record["site"], values, labels, "labels" not in record)


def train(examples: list[Example]) -> tuple[DictVectorizer, list[LogisticRegression]]:
    groups_of_term = Counter(term for _, term in {(e.group, t) for e in examples for t in e.terms})
    common = [term for term, groups in groups_of_term.items() if groups >= FEWEST_GROUPS_PER_TERM]
    vectorizer = DictVectorizer().fit([dict.fromkeys(common, 1)])
    regressions = []
    for kind in KINDS:
        known = [example for example in examples if example.labels[kind] is not None]
        features = vectorizer.transform([example.terms for example in known])
        is_major = [example.labels[kind] == "major" for example in known]
        regressions.append(LogisticRegression(C=30, max_iter=1000).fit(features, is_major))
    return vectorizer, regressions


def report(examples: list[Example]) -> None:
    vectorizer, regressions = train([e for e in examples if fold_of(e.group) != 0])
    held_out = [example for example in examples if fold_of(example.group) == 0]
    features = vectorizer.transform([example.terms for example in held_out])
    is_ordinary = np.array([example.is_ordinary for example in held_out])
    for kind, regression, threshold in zip(KINDS, regressions, THRESHOLDS, strict=True):
        flagged = regression.predict_proba(features)[:, 1] >= threshold
        labels = np.array([example.labels[kind] for example in held_out])
        scored = ~is_ordinary & np.not_equal(labels, None)
        truth = labels[scored] == "major"
        precision, recall, f1, _ = precision_recall_fscore_support(
            truth, flagged[scored], average="binary"
        )
        print(
            f"{kind}: precision {precision:.2f}, recall {recall:.2f}, F1 {f1:.2f} on {truth.sum()}"
            f" of {scored.sum()} pages; {flagged[is_ordinary].sum()} false alarms on"
            f" {is_ordinary.sum()} ordinary pages"
        )


def weights_by_place(
    vectorizer: DictVectorizer, regressions: list[LogisticRegression]
) -> tuple[list[str], np.ndarray]:
    features = [name.partition(":") for name in vectorizer.feature_names_]
    rows = {term: row for row, term in enumerate(sorted({term for *_, term in features}), start=1)}
    weights = np.zeros((len(PLACES), len(rows) + 1, len(KINDS)), dtype=np.float32)
    coefficients = np.column_stack([regression.coef_[0] for regression in regressions])
    for (prefix, _, term), coefficient in zip(features, coefficients, strict=True):
        for place in PROSE_PLACES if prefix == "prose" else (prefix,):
            weights[PLACES.index(place), rows[term]] += coefficient
    return list(rows), weights


def main() -> None:
    data = data_folder(__doc__)
    paths = [data / "problems/pages.jsonl.xz", *(data / f"content/{s}.jsonl.xz" for s in GOOD_SETS)]
    examples = [to_example(record) for path in paths for record in read_records(path)]
    report(examples)
    vectorizer, regressions = train(examples)
    terms, weights = weights_by_place(vectorizer, regressions)
    np.savez_compressed(
        FOLDER / "problems.npz",
        version=VERSION,
        kinds=KINDS,
        terms=np.frombuffer("\n".join(terms).encode(), dtype=np.uint8),
        weights=weights,
        biases=np.array([r.intercept_[0] for r in regressions], dtype=np.float32),
        thresholds=np.array(THRESHOLDS, dtype=np.float32),
    )


if __name__ == "__main__":
    main()
