"""From flags and keyword arguments to ``Options``."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from crawlsift.errors import UsageError
from crawlsift.options import readers
from crawlsift.options.declarations import (
    DECLARATIONS,
    Declaration,
    Options,
    defaults_of,
    options_of,
)
from crawlsift.options.suggestions import intended_option
from crawlsift.urls import EVERY_HOST

_CONTACT = re.compile(r"(?:https?://|\bwww\.|\w@)[\w-]+\.\w")


def parse_options(given: Mapping[str, object], command: str) -> Options:
    """Check and convert what a user gave to a command. None stands for the default."""
    values: dict[str, Any] = {}
    for spelling, value in given.items():
        name = _option_meant(spelling, command)
        if value is None:
            continue
        try:
            read = _read(DECLARATIONS[name], value)
        except UsageError as error:
            raise UsageError(f"--{spelling.replace('_', '-')}: {error}") from None
        values[name] = read if name == spelling else not read
    options = replace(defaults_of(command), **values)
    if options.continuous != (options.rate is not None):
        raise UsageError("--continuous and --rate, such as --rate 500/h, go together")
    if options.keep_site and not options.skip_mirrors and command != "mirrors":
        raise UsageError("--keep-site chooses between mirrors, and needs --skip-mirrors")
    if EVERY_HOST in options.ignore_robots and not _CONTACT.search(options.user_agent_suffix):
        raise UsageError(
            "--ignore-robots '*' needs a contact in the User-Agent, so that owners can object:"
            " give --user-agent-suffix with a URL or an e-mail address"
        )
    if options.browser_post and options.browser == "never":
        raise UsageError("--browser-post is about rendered pages, and needs --browser")
    if options.insecure_logins and not options.insecure:
        raise UsageError("--insecure-logins is about the hosts that --insecure names")
    return options


def positive_name(spelling: str) -> str:
    """A switch can be spelled either way, as ``assets`` or as ``no_assets``."""
    name = spelling.removeprefix("no_")
    return name if name in DECLARATIONS and DECLARATIONS[name].reader == "switch" else spelling


def _option_meant(spelling: str, command: str) -> str:
    name, known = positive_name(spelling), options_of(command)
    if name in known:
        return name
    if command == "recrawl" and name in options_of("crawl"):
        raise UsageError(f"{spelling!r} is an option of crawl; a recrawl keeps the crawl's scope")
    hint = f"; did you mean {meant!r}?" if (meant := intended_option(spelling, known)) else ""
    raise UsageError(f"there is no option {spelling!r}{hint}")


def _read(declaration: Declaration, value: object) -> object:
    if declaration.reader == "choice":
        return readers.one_of(declaration.choices, value)
    return getattr(readers, declaration.reader)(value)
