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
from crawlsift.summary.text import describe_summary
from crawlsift.writers.json_lines import json_line


def run_job(job: Job, *, as_json: bool, in_full: bool = False) -> NoReturn:
    if notice := uncompiled_notice():
        click.echo(f"Note: {notice}", err=True)
    with _interruptible(job) as signals, show_progress(job.progress) as say:
        warnings = Warnings(say)
        with closing(job.events()) as events:
            for event in events:
                warnings.consider(event)
    summary = job.summary
    assert summary is not None
    if as_json:
        click.echo(json_line(summary.to_dict()), nl=False)
    else:
        click.echo(
            describe_report(job.report) if in_full and job.report else describe_summary(summary)
        )
    if job.report:
        click.echo(f"Report: {job.report.file}", err=True)
    if signals:
        click.echo("Interrupted. The same command continues.", err=True)
        sys.exit(128 + signals[0])
    if summary.failure:
        raise CrawlsiftError(summary.failure)
    sys.exit(3 if summary.broken_gates else 4 if summary.damage or summary.bad_seeds else 0)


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
