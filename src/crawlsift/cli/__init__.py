"""The command line. It parses, calls and prints; the work is in ``jobs`` and ``outputs``.

Commands import what they need when they run, which keeps ``--help`` instant.
"""

import atexit
import errno
import gc
import os
import sys
from itertools import zip_longest
from typing import Any

import click

from crawlsift.cli.audit import audit
from crawlsift.cli.check import check
from crawlsift.cli.completion import complete_paths
from crawlsift.cli.crawl import crawl
from crawlsift.cli.demo import demo
from crawlsift.cli.export import export
from crawlsift.cli.recrawl import recrawl
from crawlsift.errors import CrawlsiftError
from crawlsift.features.exclude.command import exclude
from crawlsift.features.mirrors.command import mirrors
from crawlsift.features.report.command import report
from crawlsift.features.review.command import review
from crawlsift.features.train.command import train
from crawlsift.features.why.command import why
from crawlsift.options.declarations import BROWSER_MODES
from crawlsift.terminal import printable
from crawlsift.version import __version__


def _show_version(context: click.Context, _: click.Parameter, is_wanted: bool) -> None:
    if is_wanted and not context.resilient_parsing:
        from crawlsift.analysis.compiled import uncompiled_notice

        click.echo(f"crawlsift, version {__version__}")
        if notice := uncompiled_notice():
            click.echo(notice)
        context.exit()


def with_browser_mode(arguments: list[str]) -> list[str]:
    """With click's own optional values, `check --browser page.html` would lose its file."""
    return [
        "--browser=always" if argument == "--browser" and value not in BROWSER_MODES else argument
        for argument, value in zip_longest(arguments, arguments[1:])
    ]


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, with_browser_mode(args))

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # In the order of the work.

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CrawlsiftError as error:
            click.echo(f"Error: {printable(str(error), lines=True)}", err=True)
            ctx.exit(error.exit_code)
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:
            _drop_output()  # The reader has seen enough, as `head` does.
            ctx.exit(0)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            _drop_output()
            raise click.ClickException(f"cannot write the output: {error.strerror}") from error


def _drop_output() -> None:
    """Or the last flush would fail once more."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    cls=_Commands,
    commands=[
        crawl,
        recrawl,
        exclude,
        audit,
        check,
        why,
        report,
        export,
        review,
        train,
        mirrors,
        demo,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and exit.",
)
def main() -> None:
    """A polite web crawler and web-archive auditor that knows which pages are worth keeping.

    \b
    crawlsift demo
    crawlsift crawl https://example.org/docs/ -c docs
    crawlsift export docs -o corpus.jsonl
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # Imports and pages make many objects, and hardly any cycles.
    atexit.register(gc.freeze)  # Or Python spends a tenth of a second on a last search for them.
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")


complete_paths(main)
