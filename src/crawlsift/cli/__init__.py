"""The command line. It parses, calls and prints; the work is in ``jobs`` and ``outputs``.

Commands import what they need when they run, which keeps ``--help`` instant.
"""

import os
import sys
from typing import Any

import click

from crawlsift.cli.audit import audit
from crawlsift.cli.check import check
from crawlsift.cli.crawl import crawl
from crawlsift.cli.demo import demo
from crawlsift.cli.export import export
from crawlsift.cli.terminal import printable
from crawlsift.errors import CrawlsiftError
from crawlsift.version import __version__


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CrawlsiftError as error:
            click.echo(f"Error: {printable(str(error), lines=True)}", err=True)
            ctx.exit(error.exit_code)
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:
            # The reader has seen enough, as `head` does. Spare it the error of the last flush.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)


@click.group(
    cls=_Commands,
    commands=[crawl, audit, check, export, demo],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="crawlsift")
def main() -> None:
    """A polite web crawler and web-archive auditor that knows which pages are worth keeping."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
