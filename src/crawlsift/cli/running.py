"""Running a job in the foreground: signals, display, summary and exit status."""

import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NoReturn

import click

from crawlsift.analysis.compiled import uncompiled_notice
from crawlsift.api.job import Job
from crawlsift.cli.progress import show_progress
from crawlsift.cli.warnings import Warnings
from crawlsift.errors import CrawlsiftError
from crawlsift.features.report.text import describe_report
from crawlsift.summary.counts import Summary
from crawlsift.summary.text import describe_summary
from crawlsift.units import format_count
from crawlsift.writers.formats import Target
from crawlsift.writers.json_lines import json_line


def run_job(
    job: Job, *, as_json: bool, in_full: bool = False, streams_to: Target | None = None
) -> NoReturn:
    """Standard output belongs to the pages of a job that streams them, wherever they go."""
    if notice := uncompiled_notice():
        click.echo(f"Note: {notice}", err=True)
    with _interruptible(job) as signals, show_progress(job.progress) as say:
        warnings = Warnings(say)
        with closing(job.events()) as events:
            for event in events:
                warnings.consider(event)
    summary = job.summary
    assert summary is not None
    if streams_to:
        click.echo(_account(summary, streams_to), err=True)
    if as_json:
        click.echo(json_line(summary.to_dict()), nl=False, err=bool(streams_to))
    else:
        click.echo(
            describe_report(job.report) if in_full and job.report else describe_summary(summary),
            err=bool(streams_to),
        )
    if job.report:
        click.echo(f"Report: {job.report.file}", err=True)
    if signals:
        continuation = "" if streams_to else " The same command continues."
        click.echo(f"Interrupted.{continuation}", err=True)
        sys.exit(128 + signals[0])
    if summary.failure:
        raise CrawlsiftError(summary.failure)
    is_flawed = summary.damage or summary.bad_seeds or job.lacks_captures
    sys.exit(3 if summary.broken_gates else 4 if is_flawed else 0)


def _account(summary: Summary, target: Target) -> str:
    if target.is_replaced and (summary.stopped_by or summary.failure):
        return f"{target.path} was not written, since it would lack pages; -c keeps what is read"
    return (
        f"Wrote {format_count(summary.written or 0, 'page')} to {target.path or 'standard output'}"
    )


@contextmanager
def _interruptible(job: Job) -> Iterator[list[int]]:
    """The first signal asks for an orderly end. A second one ends at once, which is safe too."""
    received: list[int] = []

    def handle(number: int, _: object) -> None:
        if received:
            sys.exit(128 + number)
        received.append(number)
        job.interrupt()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
