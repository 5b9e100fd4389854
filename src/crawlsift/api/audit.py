"""The audit as a job: into a collection, or straight to an output."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.api.browsers import browser_for
from crawlsift.api.check import check
from crawlsift.api.flag_warnings import changed_judging
from crawlsift.api.job import Job
from crawlsift.engine.archive_source import Entry, Lull
from crawlsift.engine.assembly import open_engine
from crawlsift.engine.audit import Audit
from crawlsift.engine.audit_files import AuditFiles
from crawlsift.engine.audit_output import AuditOutput
from crawlsift.errors import CrawlsiftError, UsageError
from crawlsift.events import Event, Notice, Stop
from crawlsift.features.cluster.audit import analysed_entries
from crawlsift.features.focus.topics import topic_of_collection
from crawlsift.options.declarations import Options
from crawlsift.options.settings import analysis_settings
from crawlsift.page import MarkdownStyle
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import why_unreadable
from crawlsift.streams.inputs import SourceArgument, input_of
from crawlsift.streams.pipes import Pipe
from crawlsift.summary.counts import Summary, summarize_audit
from crawlsift.units import format_count
from crawlsift.writers.criteria import Criteria
from crawlsift.writers.formats import Target
from crawlsift.writers.run import Export

_MOST_SITES_OF_A_STREAM = 1000


def audit_job(sources: Sequence[SourceArgument], options: Options) -> Job:
    order = _AuditOrder(sources, options)

    def work(job: Job) -> Generator[Event, None, None]:
        with Collection.open_to_write(options.collection, options.store) as collection:
            files = yield from order.carry_out(job, collection)
            job.conclude(collection, order.summary(job, collection, files))

    return Job(work)


class _IncompleteError(Exception):
    """Leaves the output by the way that takes an unfinished file away."""


def streaming_audit_job(
    sources: Sequence[SourceArgument],
    options: Options,
    target: Target,
    *,
    with_markdown: bool,
    style: MarkdownStyle,
) -> Job:
    """Write the kept pages as they come, and keep nothing."""
    if not (target.format.is_table or target.format.is_folder):
        raise UsageError(
            f"the format {target.format} needs a collection: audit with -c, and export"
        )
    if options.store:
        raise UsageError("a shared store needs a collection; give -c")
    order = _AuditOrder(sources, options)
    if target.path and any(_is_same_file(each, target.path) for each in order.inputs):
        raise UsageError(f"{target.path} is among the sources; write elsewhere")

    def work(job: Job) -> Generator[Event, None, None]:
        with Collection.open_scratch() as scratch, suppress(_IncompleteError):
            export = Export([scratch], Criteria(), with_markdown=with_markdown, style=style)
            with export.open(target) as (write, result):
                output = AuditOutput(scratch, write, is_all_or_nothing=target.is_replaced)
                files = yield from order.carry_out(job, scratch, output)
                yield from _doubts(output, scratch, result.unreadable)
                summary = order.summary(job, scratch, files, _MOST_SITES_OF_A_STREAM)
                is_void = target.is_replaced and bool(summary.stopped_by or summary.failure)
                job.summary = replace(summary, written=0 if is_void else result.written)
                job.lacks_captures = bool(result.unreadable)
                if is_void:
                    raise _IncompleteError

    return Job(work)


class _AuditOrder:
    def __init__(self, sources: Sequence[SourceArgument], options: Options) -> None:
        if not sources:
            raise UsageError("nothing to audit; give at least one file, folder or URL")
        inputs = [input_of(source, options.timeout) for source in sources]
        if all(isinstance(each, Path) and not each.exists() for each in inputs):
            raise CrawlsiftError(f"no such file or folder: {', '.join(map(str, inputs))}")
        pipes = [each.name for each in inputs if isinstance(each, Pipe)]
        if pipes.count("standard input") > 1:
            raise UsageError("standard input can be read only once")
        if pipes and (options.dask or options.browser != "never"):
            flag = "--dask" if options.dask else "--browser"
            raise UsageError(f"{flag} needs archives that can be read again; save {pipes[0]} first")
        self.inputs = [each.resolve() if isinstance(each, Path) else each for each in inputs]
        self._options = options
        self._browser = browser_for(options, close_popups=False)

    def carry_out(
        self, job: Job, collection: Collection, output: AuditOutput | None = None
    ) -> Generator[Event, None, AuditFiles]:
        options, browser = self._options, self._browser
        topic = topic_of_collection(collection, options, partial(_example_pages, options))
        # When a page is written, the resources that it needs may be yet to come.
        settings = replace(analysis_settings(options), topic=topic, with_needs=output is None)
        yield from changed_judging(collection, settings, judges_anew=True)
        files = AuditFiles(collection, self.inputs, settings, options.timeout)
        yield from files.notices

        def should_stop() -> bool:
            return job.is_interrupted() or bool(
                output and output.is_all_or_nothing and files.unfinished
            )

        with open_engine(collection, settings, options.workers, time, job.progress) as (
            engine,
            recorder,
        ):

            def after_batch() -> None:
                if output and not browser:  # Else a page is judged only once all is read.
                    recorder.finalize(should_stop)
                    output.write_new(should_stop)

            # Traps change no verdict, and looking for them takes memory for each site.
            audit = Audit(engine, recorder, options, should_stop, finds_traps=output is None)
            with closing(self._entries(files, settings)) as entries:
                yield from audit.read(files, entries, after_batch)
            if browser and not should_stop():
                with browser.offline(collection, engine.wakeup) as stage:
                    yield from audit.render(stage)
            if not should_stop():
                yield from audit.resolve_revisits()
                recorder.finalize(should_stop)
        if output:
            output.write_rest(should_stop)
        return files

    def _entries(
        self, files: AuditFiles, settings: AnalysisSettings
    ) -> Generator[Entry | Lull, None, None]:
        dask = self._options.dask
        return analysed_entries(dask, files, settings) if dask else files.entries()

    def summary(
        self, job: Job, collection: Collection, files: AuditFiles, most_sites: int | None = None
    ) -> Summary:
        stop, gates = Stop.INTERRUPT if job.is_interrupted() else None, self._options.fail_on
        summary = summarize_audit(
            collection, stop, list(files.sources), gates, most_sites=most_sites
        )
        if not (unfinished := list(files.unfinished.values())):
            return summary
        failure = f"not read to the end: {unfinished[0]}"
        if len(unfinished) > 1:
            failure += f"; likewise {format_count(len(unfinished) - 1, 'other source')}"
        if files.has_given_up:
            failure += "; after so many failures in a row, the rest was not tried"
        return replace(summary, unfinished=unfinished, failure=failure)


def _doubts(output: AuditOutput, scratch: Collection, unreadable: int) -> Iterator[Notice]:
    if count := output.count_regretted():
        pages = format_count(count, "written page")
        yield Notice("stream", f"later records showed {pages} to be junk or out of date")
    if unreadable:
        causes = "; ".join(why_unreadable(scratch)) or "an archive has moved or changed"
        yield Notice("stream", f"no Markdown for {format_count(unreadable, 'page')}: {causes}")


def _is_same_file(source: object, output: Path) -> bool:
    return isinstance(source, Path) and source == output.resolve()


def _example_pages(options: Options, targets: list[str]) -> Iterator[Event]:
    if any("://" in target for target in targets):
        raise UsageError("--topic: an audit fetches no pages, so its examples must be files")
    return check(targets, Options(extensions=options.extensions))
