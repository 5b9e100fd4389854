"""Flags that several commands share. Values stay text here; ``jobs.options`` reads them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from crawlsift.errors import UsageError

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _together(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _load_config(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    """Make a TOML file's keys the defaults of the flags with the same names."""
    if path is None:
        return
    import difflib
    import tomllib

    from crawlsift.frontier.seeds import decode_typed_text

    try:
        config = tomllib.loads(decode_typed_text(path.read_bytes()))
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"cannot read {path}: {error}") from error
    flags = {flag.name: flag for flag in context.command.params if flag.name and flag.expose_value}
    context.default_map = {}
    for key, value in config.items():
        name = key.replace("-", "_")
        if name not in flags:
            close = difflib.get_close_matches(name, flags, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise UsageError(f"{path}: there is no option {key!r}{hint}")
        takes_several = flags[name].multiple or flags[name].nargs == -1
        if isinstance(value, dict) or (isinstance(value, list) and not takes_several):
            raise UsageError(f"{path}: {key!r} takes a single value")
        values = [str(item) for item in value] if isinstance(value, list) else [str(value)]
        context.default_map[name] = values if takes_several else values[0]


job_options = _together(
    click.option("--workers", metavar="N", help="Most analysis processes.  [default: by cores]"),
    click.option(
        "--config",
        type=click.Path(dir_okay=False, path_type=Path),
        callback=_load_config,
        is_eager=True,
        expose_value=False,
        metavar="FILE.toml",
        help="Read options from a file; flags win over it.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON."),
)

network_options = _together(
    click.option("--timeout", metavar="SECONDS", help="For a whole exchange.  [default: 60]"),
    click.option("--retries", metavar="N", help="Further tries after a passing fault."),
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
    click.option("--proxy", metavar="URL", help="[default: from http_proxy and https_proxy]"),
    click.option("--ca-file", metavar="FILE", help="Trust the certificates in this PEM file."),
    click.option(
        "--allow-private", is_flag=True, help="Follow links to private and loopback addresses."
    ),
)
