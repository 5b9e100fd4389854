"""Flags that several commands share. Values stay text here; ``jobs.options`` reads them."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from crawlsift.cli.config import config_option
from crawlsift.cli.store import store_option

BROWSER_MODES = ("never", "auto", "always")

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _together(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


topic_option = click.option(
    "--topic",
    multiple=True,
    metavar="WORDS|URL|FILE",
    help="What is relevant: words, or an example page. Repeatable.",
)

timeout_option = click.option(
    "--timeout", metavar="SECONDS", help="For a whole exchange, and for a rendering.  [default: 60]"
)

analysis_options = _together(
    click.option(
        "--threshold",
        multiple=True,
        metavar="KIND=SCORE",
        help="The score from which a problem counts, such as captcha=0.9. Repeatable.",
    ),
    click.option("--adult-domains", metavar="FILE", help="Domains to count as adult, one a line."),
    click.option(
        "--favor",
        type=click.Choice(["precision", "recall"]),
        help="Leave doubtful blocks out of the text, or in.",
    ),
    click.option(
        "--model",
        metavar="PATH",
        help="What `train` wrote: its file or collection, or 'shipped' for none."
        "  [default: the collection's own]",
    ),
    click.option(
        "--browser",
        type=click.Choice(BROWSER_MODES),
        help="Render pages: auto only where needed; alone it means always.  [default: never]",
    ),
    click.option("--browser-path", metavar="FILE", help="The Chromium or Chrome to use."),
    click.option(
        "--close-popups/--no-close-popups",
        default=None,
        help="Reject or close pop-ups in the browser.  [default: when crawling]",
    ),
    click.option(
        "--captcha-logo", multiple=True, metavar="FILE", help="An image to look for in screenshots."
    ),
)

job_options = _together(
    click.option(
        "--fail-on",
        multiple=True,
        metavar="'WHAT>N[%]'",
        help="Exit with 3 if there is more of a kind, junk or bad-seeds. Repeatable.",
    ),
    store_option,
    click.option("--workers", metavar="N", help="Most analysis processes.  [default: by cores]"),
    config_option,
    click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON."),
)

pace_options = _together(
    click.option("--time-limit", metavar="TIME", help="Length of this run, such as 90s or 10h."),
    click.option(
        "--delay", metavar="SECONDS", help="Least gap between a host's pages.  [default: 1]"
    ),
    click.option("--warc-size", metavar="SIZE", help="When to start a new WARC.  [default: 1GB]"),
)

network_options = _together(
    timeout_option,
    click.option(
        "--retries", metavar="N", help="Further tries after a passing fault.  [default: 3]"
    ),
    click.option("--max-body-size", metavar="SIZE", help="Cut larger bodies.  [default: 100MB]"),
    click.option(
        "--ignore-robots",
        multiple=True,
        metavar="HOST",
        help="Do not obey this host's robots.txt and nofollow. Repeatable.",
    ),
    click.option(
        "--user-agent-suffix", metavar="TEXT", help="Say who you are, such as a contact URL."
    ),
    click.option("--cookies", metavar="FILE", help="Send the cookies of this cookies.txt."),
    click.option(
        "--header",
        multiple=True,
        metavar="'HOST=NAME: VALUE'",
        help="Send a header to one host. Repeatable.",
    ),
    click.option(
        "--auth",
        multiple=True,
        metavar="HOST=USER:PASSWORD",
        help="Basic authentication for a host. Repeatable.",
    ),
    click.option(
        "--proxy",
        metavar="URL",
        help="Go through this proxy.  [default: from http_proxy and https_proxy]",
    ),
    click.option("--ca-file", metavar="FILE", help="Trust the certificates in this PEM file."),
    click.option(
        "--allow-private", is_flag=True, help="Follow links to private and loopback addresses."
    ),
)
