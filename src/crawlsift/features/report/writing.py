"""Gathering a report, and writing its page and the full lists beside it."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from crawlsift.errors import CrawlsiftError
from crawlsift.features.report import missing
from crawlsift.features.report.advice import Adviser
from crawlsift.features.report.broken_links import BrokenLinks
from crawlsift.features.report.contact_sheet import contact_sheet
from crawlsift.features.report.contents import Report
from crawlsift.features.report.funnel import Funnel
from crawlsift.features.report.listing import FAULT_COLUMNS, Listing
from crawlsift.features.report.lookalikes import Grouping
from crawlsift.features.report.mirrors import mirror_pairs
from crawlsift.features.report.page import render
from crawlsift.features.report.queries import ReportQueries
from crawlsift.features.report.repeated_blocks import RepeatedBlock, repeated_blocks
from crawlsift.features.report.screenshots import thumbnails
from crawlsift.features.report.timeline import downturns, timeline
from crawlsift.store.collection import Collection
from crawlsift.store.counting import counted
from crawlsift.store.schema import REPORT_TABLES
from crawlsift.summary.counts import Outlook, Summary, summarize_collection
from crawlsift.summary.tally import Tally
from crawlsift.summary.veil import Veil
from crawlsift.units import breakdown
from crawlsift.writers.files import new_file
from crawlsift.writers.spreadsheet import CsvWriter

_MOST_GROUPS = 24
_SEED_COLUMNS = ("seed", "outcome", "reason", "next_step", *Tally().to_dict())
_LISTED = "listed"


def write_report(
    collection: Collection, summary: Summary | None = None, folder: Path | None = None
) -> Report:
    with counted(collection, _has_unlisted_records) as current:
        # With an audit's summary and seeds, a crawl was scored again.
        if summary is None or (not summary.is_of_crawl and current.seeds.all()):
            summary = summarize_collection(current)
        return _write(current, summary, folder)


def _has_unlisted_records(collection: Collection) -> bool:
    return bool(collection.memos.stamp(_LISTED) != collection.census.turn)


def _write(collection: Collection, summary: Summary, folder: Path | None) -> Report:
    folder = folder or collection.report_folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CrawlsiftError(f"cannot write the report to {folder}: {error.strerror}") from error
    grouping, broken = _list_faults(collection, folder)
    with _sheet(folder / "missing.csv", missing.COLUMNS) as sheet:
        lacked = missing.Missing.gather(collection, sheet.write)
    queries = ReportQueries(collection)
    report = Report(
        name=collection.path.resolve().name,
        file=folder / "report.html",
        summary=summary,
        adviser=Adviser(collection.path, summary.total, can_recrawl=summary.is_of_crawl),
        funnel=Funnel.of(queries, summary.total),
        timeline=timeline(queries),
        downturns=downturns(queries),
        lookalikes=grouping.largest(_MOST_GROUPS),
        broken_links=broken.most_linked(),
        missing=lacked,
        mirrors=mirror_pairs(collection, queries.groups),
        repeated_blocks=list(repeated_blocks(collection)),
        outlook=summary.recrawl.outlook if summary.recrawl else _outlook(collection),
    )
    for name, columns, rows in _short_lists(report):
        with _sheet(folder / name, columns) as sheet:
            for row in rows:
                sheet.write(row)
    veil = Veil(collection)
    tiles = list(contact_sheet(collection, summary, veil))
    page = render(report, thumbnails(collection, report.lookalikes), tiles, veil)
    with new_file(report.file) as file:
        file.write(page.encode(errors="replace"))
    return report


def _list_faults(collection: Collection, folder: Path) -> tuple[Grouping, BrokenLinks]:
    """These two lists can be as long as the collection, so they are written as they are read."""
    database, memos = collection.database, collection.memos
    listing, grouping, broken = Listing(database), Grouping(database), BrokenLinks(database)
    if is_due := database.takes_writes and _has_unlisted_records(collection):
        since, were_dead = memos.stamp(_LISTED) or 0, memos.value(_LISTED) or ()
        memos.put(_LISTED, None)  # So that after a crash from here on, all is listed anew.
        for table in () if since else REPORT_TABLES:
            database.execute(f"DELETE FROM {table}")
        listing.update(since)
    with _sheet(folder / "problems.csv", FAULT_COLUMNS) as sheet:
        for fault in listing.faults():
            sheet.write_line(fault.line)
            broken.consider(fault)
            grouping.add(fault)
    broken.follow_redirects(listing)
    if is_due:
        memos.put(_LISTED, collection.census.turn, broken.update(since, set(were_dead)))
    with _sheet(folder / "broken-links.csv", ("url", "cause", "on_page")) as sheet:
        for link, pages in broken.holders():
            sheet.write_with_each((link.url, link.cause), pages)
    return grouping, broken


def _short_lists(report: Report) -> Iterator[tuple[str, Sequence[str], Iterable[Iterable[object]]]]:
    summary = report.summary
    went_bad = {turn.site: turn.to_dict()["first_bad"] for turn in report.downturns}
    seeds = ([*_seed_cells(seed), went_bad.get(seed["seed"])] for seed in report.seeds())
    yield "seeds.csv", (*_SEED_COLUMNS, "went_bad"), seeds
    damage = ((entry.file, entry.offset, entry.message) for entry in summary.damage)
    yield "damage.csv", ("file", "offset", "message"), damage
    signatures = ((entry.file, entry.status, entry.detail) for entry in summary.signatures)
    yield "signatures.csv", ("file", "status", "detail"), signatures
    rules = [
        *(("mirror", " ".join(m.sites), None, "; ".join(m.evidence)) for m in report.mirrors),
        *(("trap", r.rule, r.skipped, " ".join(r.examples)) for r in summary.traps),
        *(("url_rule", r.rule, r.skipped, " ".join(r.examples)) for r in summary.url_rules),
    ]
    yield "rules.csv", ("kind", "rule", "skipped", "evidence"), rules
    yield "repeated-blocks.csv", RepeatedBlock._fields, report.repeated_blocks


def _seed_cells(seed: Mapping[str, object]) -> Iterator[object]:
    """This list is read by people, so counts by kind are words here and JSON only in --json."""
    for cell in map(seed.get, _SEED_COLUMNS):
        yield breakdown(Counter(cell)) if isinstance(cell, dict) else cell


def _outlook(collection: Collection) -> Outlook | None:
    """Until some page was visited twice, there is nothing to estimate rates of change from."""
    if not collection.histories.has_revisits():
        return None
    from crawlsift.features.recrawl.queries import RecrawlQueries  # It needs numpy.

    return RecrawlQueries(collection).outlook(time.time())


@contextmanager
def _sheet(path: Path, columns: Iterable[str]) -> Iterator[CsvWriter]:
    with new_file(path) as file:
        yield CsvWriter(file, columns, for_excel=True)
