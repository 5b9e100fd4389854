"""The audit as a job."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from crawlsift.api.browsers import browser_for
from crawlsift.api.check import check
from crawlsift.api.flag_warnings import changed_judging
from crawlsift.api.job import Job
from crawlsift.engine.assembly import open_engine
from crawlsift.engine.audit import Audit
from crawlsift.engine.audit_files import AuditFiles
from crawlsift.errors import CrawlsiftError, UsageError
from crawlsift.events import Event, Stop
from crawlsift.features.cluster.audit import analysed_entries
from crawlsift.features.focus.topics import topic_of_collection
from crawlsift.options.declarations import Options
from crawlsift.options.settings import analysis_settings
from crawlsift.store.collection import Collection
from crawlsift.summary.counts import summarize_audit


def audit_job(paths: Sequence[Path], options: Options) -> Job:
    if not paths:
        raise UsageError("nothing to audit; give at least one file or folder")
    if not any(path.exists() for path in paths):
        raise CrawlsiftError(f"no such file or folder: {', '.join(map(str, paths))}")
    browser = browser_for(options, close_popups=False)
    paths = [path.resolve() for path in paths]

    def work(job: Job) -> Generator[Event, None, None]:
        with Collection.open_to_write(options.collection, options.store) as collection:
            topic = topic_of_collection(collection, options, partial(_example_pages, options))
            settings = replace(analysis_settings(options), topic=topic, with_needs=True)
            yield from changed_judging(collection, settings, judges_anew=True)
            files = AuditFiles(collection, paths, settings)
            with open_engine(collection, settings, options.workers, time, job.progress) as (
                engine,
                recorder,
            ):
                audit = Audit(engine, recorder, options, job.is_interrupted)
                entries = (
                    analysed_entries(options.dask, files, settings)
                    if options.dask
                    else files.entries()
                )
                with closing(entries):
                    yield from audit.read(files, entries)
                if browser and not job.is_interrupted():
                    with browser.offline(collection, engine.wakeup) as stage:
                        yield from audit.render(stage)
                if not job.is_interrupted():
                    yield from audit.resolve_revisits()
                    recorder.finalize(job.is_interrupted)
            stop = Stop.INTERRUPT if job.is_interrupted() else None
            job.conclude(
                collection, summarize_audit(collection, stop, list(files.sources), options.fail_on)
            )

    return Job(work)


def _example_pages(options: Options, targets: list[str]) -> Iterator[Event]:
    if any("://" in target for target in targets):
        raise UsageError("--topic: an audit is offline, so its examples must be files")
    return check(targets, Options(extensions=options.extensions))
