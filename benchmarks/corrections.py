"""What `crawlsift train` makes of 20 corrections, on real pages of sites that no model has seen.

python -m benchmarks.corrections DATA [--development]

Half of a site's pages are audited and corrected, and the model is judged on the other half. The
settings were chosen on the development sites, and the figures are those of the others.
"""

import argparse
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from crawlsift import Page, analyze, audit
from crawlsift.analysis.reading import extraction_of
from crawlsift.analysis.trained.terms import profile_of
from crawlsift.features.train.run import train
from crawlsift.labels import BlockLabel, Label, LabelFile, PageLabel, name_blocks
from crawlsift.page import Kind
from crawlsift.store.models import read_model
from tests.support.archives import warc_record
from tests.support.server import reply
from training.content.corpus import MANUALS, records_of
from training.content.labels import labels_from_text
from training.content.metrics import set_score
from training.data import Record, fold_of, parse, read_records

CORRECTIONS = 20
MOST_PER_PAGE = 5
FEWEST_PAGES = 8
DEVELOPMENT_FOLDS = (0, 1)
PAGES_PER_MANUAL = 300
EVERY = 4


class Section(NamedTuple):
    """A part of a manual, which a curator takes for junk and the shipped model does not."""

    manual: Path
    prefix: str
    is_development: bool = False


SECTIONS = (
    Section(MANUALS[1], "infoschema-", is_development=True),
    Section(MANUALS[0], "c-api/", is_development=True),
    Section(MANUALS[1], "catalog-pg-"),
    Section(MANUALS[1], "spi-spi-"),
    Section(MANUALS[1], "sql-drop"),
)


def trained_on(
    records: list[Record], labels_of: Callable[[Page], Iterable[Label]], folder: Path
) -> Path | str:
    """Audit the pages, correct them one label at a time, and return the ``model`` to use."""
    collection = Path(tempfile.mkdtemp(dir=folder))
    replies = ((r["url"], reply(r["html"].encode(errors="replace"))) for r in records)
    (collection / "in.warc").write_bytes(b"".join(warc_record(*pair) for pair in replies))
    pages = list(audit(collection / "in.warc", collection=collection, workers=0))
    for label in islice(chain.from_iterable(map(labels_of, pages)), CORRECTIONS):
        LabelFile(collection).add([label])
    return ((collection / "labels.jsonl").exists() and train(collection).file) or "shipped"


def judged(record: Record, model: Path | str) -> Page:
    return analyze(record["html"], url=record["url"], model=model)


def wrong_blocks(page: Page, record: Record) -> list[BlockLabel]:
    """Stand in for a person, by the set's gold text. The longest blocks catch the eye first."""
    if (extraction := extraction_of(page)) is None:
        return []
    blocks, gold = extraction.blocks(), labels_from_text(parse(record), record["text"])
    names = name_blocks(block.text for block in blocks)
    wrong = (
        BlockLabel(id=page.id, text=text, occurrence=occurrence, kept=not block.kept)
        for block, share, (text, occurrence) in zip(blocks, gold, names, strict=True)
        if abs(share - block.kept) > 0.9
    )
    return sorted(wrong, key=lambda label: -len(label.text))


def report_text(data: Path, is_development: bool, folder: Path) -> Iterator[Path | str]:
    sites = defaultdict(list)
    for number, record in enumerate(records_of(data, "daniel")):
        if (fold_of(record["site"]) in DEVELOPMENT_FOLDS) == is_development:
            sites[record["site"]].append(record | {"url": f"http://{record['site']}/{number}"})
    tested, texts, total = [], defaultdict(list), Counter()
    for site, records in sites.items():
        if len(records) < FEWEST_PAGES:
            continue
        by_url = {record["url"]: record for record in records}
        model = trained_on(
            records[::2],
            lambda page, by_url=by_url: wrong_blocks(page, by_url[page.url])[:MOST_PER_PAGE],
            folder,
        )
        wrong = Counter()
        for record in records[1::2]:
            tested.append(record)
            for moment, used in (("before", "shipped"), ("after", model)):
                page = judged(record, used)
                wrong[moment] += len(wrong_blocks(page, record))
                texts[moment].append(page.text or "")
        total += wrong + Counter(sites=1)
        note = " (nothing adopted)" * (model == "shipped")
        print(f"  {site:24}wrong blocks {wrong['before']:4} -> {wrong['after']:4}{note}")
        yield model
    before, after = (set_score("daniel", tested, found).f1 for found in texts.values())
    print(
        f"{total['sites']} sites, {len(tested)} other pages: wrong blocks {total['before']} ->"
        f" {total['after']}, F1 {before:.3f} -> {after:.3f}"
    )


def report_verdicts(section: Section, folder: Path) -> Path | str:
    paths = sorted(section.manual.rglob("*.html"))
    Random(0).shuffle(paths)
    start = f"http://{section.manual.parent.name}.test/"
    records = [
        {"url": f"{start}{path.relative_to(section.manual)}", "html": path.read_text("utf-8")}
        for path in paths
    ]
    junk = [record for record in records if record["url"].startswith(start + section.prefix)]
    good = [record for record in records if record not in junk][:PAGES_PER_MANUAL]
    # Some of the mistakes stay in the collection without a label, as they would for a user.
    known = max(CORRECTIONS + 2, len(junk) // 2)

    def labels_of(page: Page) -> Iterator[Label]:
        if page.url.startswith(start + section.prefix):
            yield PageLabel(id=page.id, problems=frozenset({Kind.PLACEHOLDER}))

    model = trained_on(junk[:known] + good[::2], labels_of, folder)
    found, lost = ([not judged(r, model).ok for r in part] for part in (junk[known:], good[1::2]))
    print(
        f"  {section.prefix:24}other such pages found {sum(found)} of {len(found)},"
        f" other pages of the site lost {sum(lost)} of {len(lost)}"
    )
    return model


def report_forgetting(data: Path, models: list[Path]) -> None:
    """Apply each model to pages of sites that have nothing to do with theirs."""
    parts = [read_model(path) for path in models]
    records = chain(records_of(data, "wcxb-dev"), read_records(data / "problems/pages.jsonl.xz"))
    counts = Counter()
    for record in islice(records, 0, None, EVERY):
        profile = profile_of(parse(record), record["url"])
        reaching = [path for path, part in zip(models, parts, strict=True) if part.reaches(profile)]
        counts.update(pages=1, reached=bool(reaching))
        for path in reaching:
            before, after = judged(record, "shipped"), judged(record, path)
            counts.update(verdicts=before.ok != after.ok, texts=before.text != after.text)
    print(
        f"{counts['pages']} pages of other sites, under each of {len(models)} models:"
        f" {counts['reached']} are within reach of any,"
        f" {counts['verdicts']} verdicts and {counts['texts']} texts change"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("CRAWLSIFT_DATA"))
    parser.add_argument("--development", action="store_true", help="use those sites")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        models = list(report_text(options.data, options.development, Path(folder)))
        sections = [each for each in SECTIONS if each.is_development == options.development]
        models += [report_verdicts(section, Path(folder)) for section in sections]
        report_forgetting(options.data, [model for model in models if model != "shipped"])


if __name__ == "__main__":
    main()
