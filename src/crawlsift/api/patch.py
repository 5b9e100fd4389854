"""Fetching what the pages of an audited archive lack, into a WARC to put beside it."""

import math
import shutil
from collections import Counter
from collections.abc import Generator, Iterable
from dataclasses import replace
from pathlib import Path

from crawlsift.api.job import Job
from crawlsift.capture import Reason
from crawlsift.engine.assembly import open_engine
from crawlsift.engine.audit import Audit
from crawlsift.engine.audit_files import AuditFiles
from crawlsift.engine.crawl import Environment, run_crawl
from crawlsift.events import Event, Notice, Stop
from crawlsift.features.recrawl.gaps import gaps_to_fill, queue_gaps
from crawlsift.frontier.exclusions import Exclusions
from crawlsift.frontier.resuming import start_frontier
from crawlsift.options.crawl_order import NO_SEEDS
from crawlsift.options.declarations import Options
from crawlsift.options.settings import analysis_settings
from crawlsift.seeds import ScopeRules, ScopeType
from crawlsift.store.collection import Collection
from crawlsift.store.counting import counted
from crawlsift.store.spellings import ARCHIVE
from crawlsift.summary.counts import summarize_audit
from crawlsift.units import format_count
from crawlsift.urls import is_http
from crawlsift.version import PRODUCT_TOKEN

# A crawl of its own, since seeds would turn the audit into one. It continues if it was killed.
_WORKPLACE = "state/patch"
_ONLY_ASSETS = ScopeRules(ScopeType.PAGE, depth=0, sitemaps=False, probes=False)


def patch_job(options: Options, environment: Environment) -> Job:
    """The user has named none of an archive's hosts, so the address guard holds for all."""
    prefix = "patch" if options.warc_prefix == PRODUCT_TOKEN else options.warc_prefix
    options = replace(options, warc_prefix=prefix, browser="never")
    environment = replace(environment, trusted_hosts=())

    def work(job: Job) -> Generator[Event, None, None]:
        with Collection.open_to_write(options.collection, options.store) as collection:
            stop = yield from _fetch(collection, options, environment, job)
            for patch in (patches := _take_patches(collection)):
                yield Notice("patch", f"put {patch} beside the audited archive")
            if patches:
                yield from _audit(collection, patches, options, environment, job)
            summary = summarize_audit(collection, stop, collection.sources.names(), options.fail_on)
            job.conclude(collection, summary)

    return Job(work)


def _fetch(
    collection: Collection, options: Options, environment: Environment, job: Job
) -> Generator[Event, None, Stop | None]:
    clock = environment.clock
    deadline = clock.time() + (options.time_limit or math.inf)

    def should_stop() -> Stop | None:
        is_late = clock.time() >= deadline
        return Stop.INTERRUPT if job.is_interrupted() else Stop.TIME_LIMIT if is_late else None

    sites = {gap.site for gap in gaps_to_fill(collection) if is_http(gap.site)}
    if not sites:
        return None
    options = replace(options, exclude=Exclusions.of(collection).patterns)
    settings = analysis_settings(options, for_crawl=True)
    with (
        Collection.open_to_write(collection.path / _WORKPLACE) as workplace,
        open_engine(workplace, settings, options.workers, clock, job.progress) as (engine, _),
    ):
        is_continued = workplace.seeds.last_id() is not None
        for site in sorted(sites):
            workplace.seeds.put(site, _ONLY_ASSETS)
        frontier = start_frontier(workplace, NO_SEEDS, options, clock)
        gaps = gaps_to_fill(collection)
        queue_gaps(
            frontier,
            (g for g in gaps if not (is_continued and workplace.records.latest(g.resource.url))),
        )
        stop = yield from run_crawl(engine, frontier, environment, should_stop=should_stop)
        yield from _refusals(workplace)
        return stop if workplace.queue.count_queued() else None


def _refusals(workplace: Collection) -> Iterable[Notice]:
    """They leave no trace in a WARC."""
    refused = Counter[tuple[str, str]]()
    with counted(workplace) as current:
        for group in current.census.groups():
            if group.is_content and group.reason and group.is_current:
                refused[group.site, group.reason] += group.size
    for (site, reason), size in refused.items():
        step = "; --allow-private permits that" * (reason == Reason.PRIVATE_ADDRESS)
        count = format_count(size, "resource")
        yield Notice("patch", f"{count} of {site} not fetched: {reason}{step}")


def _take_patches(collection: Collection) -> list[Path]:
    collection.archive_folder.mkdir(exist_ok=True)
    workplace = collection.path / _WORKPLACE
    moved = [
        path.replace(collection.archive_folder / path.name)
        for path in sorted((workplace / ARCHIVE).glob("*.warc.gz"))
    ]
    shutil.rmtree(workplace, ignore_errors=True)
    return moved


def _audit(
    collection: Collection,
    patches: list[Path],
    options: Options,
    environment: Environment,
    job: Job,
) -> Iterable[Event]:
    settings = replace(analysis_settings(options), with_needs=True)
    files = AuditFiles(collection, [path.resolve() for path in patches], settings)
    with open_engine(collection, settings, 0, environment.clock, job.progress) as (
        engine,
        recorder,
    ):
        audit = Audit(engine, recorder, options, lambda: False)
        yield from audit.read(files, files.entries())
        yield from audit.resolve_revisits()
        recorder.finalize(lambda: False)
