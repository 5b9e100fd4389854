"""How many real teasers are found, and how many other pages are taken for one.

python -m benchmarks.paywalls DATA

paywalls.jsonl lists the teasers, and the pages that could not be told. They are model-labelled.
"""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from crawlsift.analysis.problems import Subject, detect_problems
from crawlsift.page import Kind
from training.data import Record, data_folder, fold_of, parse, read_records

_SETS = (
    *("problems/linked", "problems/pages", "content/fundus", "content/news424"),
    *("content/trafilatura", "content/wcxb-dev", "content/magichtml"),
    *("content/daniel", "content/zyte"),
)
_SEALED_FOLDS = (0, 1)
_SEALED_SETS = ("daniel", "zyte")


def pages(data: Path) -> Iterator[tuple[str, Record]]:
    """Junk of other kinds is neither a teaser nor a good page."""
    for path in _SETS:
        for record in read_records(data / f"{path}.jsonl.xz"):
            is_junk = "major" in record.get("labels", {}).values()
            if not is_junk and record.get("label", "none") in ("none", "paywall_teaser"):
                yield path.partition("/")[2], record


def is_accused(record: Record) -> bool:
    subject = Subject(document=parse(record), html=record["html"].encode(errors="replace"))
    found = detect_problems(subject, known=(), thresholds={}, adult_domains=frozenset())
    return any(problem.kind is Kind.PAYWALL for problem in found.problems)


def main() -> None:
    rows = map(json.loads, Path(__file__).with_suffix(".jsonl").read_text().splitlines())
    labels = {(row["set"], row["id"]): row["label"] for row in rows}
    total, accused = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for name, record in pages(data_folder(__doc__)):
        fold = fold_of(record.get("group") or record["site"])
        part = "sealed" if fold in _SEALED_FOLDS or name in _SEALED_SETS else "open"
        label, verdict = labels.get((name, record["id"]), "good"), is_accused(record)
        total[part, label] += 1
        accused[part, label] += verdict
        if label != "unsure" and verdict != (label == "teaser"):
            print(f"wrong: {part}, {label}, {name}, {record['site']}")
    for key in sorted(total):
        print(f"{', '.join(key)}: {accused[key]} of {total[key]:,} called a teaser")


if __name__ == "__main__":
    main()
