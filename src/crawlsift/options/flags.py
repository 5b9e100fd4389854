"""The command line's flags, made from the declarations. Their values stay text until parsed."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from crawlsift.errors import UsageError
from crawlsift.options.declarations import Declaration, defaults_of, options_of

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SEED_SETTINGS = "crawlsift.seed_settings"


def declared_flags(command: str) -> Callable[[_Function], _Function]:
    """Give a command the flag of each option that is declared for it."""
    defaults = defaults_of(command)

    def decorate(function: _Function) -> _Function:
        for name, declaration in reversed(options_of(command).items()):
            if command not in declaration.no_flag_in:
                function = _flag(name, declaration, getattr(defaults, name), command)(function)
        return function

    return decorate


def _flag(
    name: str, declared: Declaration, default: object, command: str
) -> Callable[[_Function], _Function]:
    flag = name.replace("_", "-")
    text = (command == "recrawl" and declared.help_in_recrawl) or declared.help
    text += " Repeatable." if declared.repeats else ""
    if shown := declared.otherwise or (default is not True and default):
        text += f"  [default: {shown}]"
    if declared.reader == "switch" and default is None:
        return click.option(f"--{flag}/--no-{flag}", default=None, help=text)
    if declared.reader == "switch":
        return click.option(f"--no-{flag}" if default else f"--{flag}", is_flag=True, help=text)
    return click.option(
        f"--{flag}",
        type=click.Choice(declared.choices) if declared.choices else None,
        multiple=declared.repeats,
        metavar=declared.metavar,
        callback=_share_password if name == "store" else None,
        help=text,
    )


def _share_password(_: click.Context, __: click.Parameter, url: str | None) -> str | None:
    """Later connections of this command, too, find the password where libpq looks for it."""
    if url is None:
        return None
    from crawlsift.store.address import StoreAddress

    if password := StoreAddress.parse(url).password:
        os.environ["PGPASSWORD"] = password
        if any(url in argument for argument in sys.argv):
            advice = "the password in --store shows in process lists; use PGPASSWORD or ~/.pgpass"
            click.echo(f"Warning: {advice}", err=True)
    return url


def attach(folder: Path, store: str | None) -> Path:
    """Tie a folder to a shared store, if one is named, so that it opens like any collection."""
    if store is not None:
        from crawlsift.store.address import StoreAddress
        from crawlsift.store.collection import Collection

        with Collection.open_to_read(folder, StoreAddress.parse(store)):
            pass
    return folder


def given_flags(values: dict[str, object]) -> dict[str, object]:
    """Leave out what neither the command line nor a config file has set."""
    source_of = click.get_current_context().get_parameter_source
    return {name: v for name, v in values.items() if source_of(name) is not ParameterSource.DEFAULT}


def seed_settings() -> dict[str, dict[str, Any]]:
    """Return what the ``[[seed]]`` tables of the running command's file say."""
    return dict(click.get_current_context().meta.get(_SEED_SETTINGS, {}))


def _load_config(context: click.Context, _: click.Parameter, path: str | None) -> None:
    """Make a TOML file's values the defaults of the command's flags."""
    if path is None or context.resilient_parsing:
        return
    from crawlsift.options.config import read_config

    config = read_config(path, context.command.name or "")
    context.meta[_SEED_SETTINGS] = config.seed_settings
    flags = {flag.name: flag for flag in context.command.params}
    context.default_map = {}
    for name, value in config.options.items():
        if f"no_{name}" in flags:
            name, value = f"no_{name}", not value
        if flag := flags.get("as_json" if name == "json" else name):
            texts = [str(item) for item in value] if isinstance(value, list) else [str(value)]
            takes_several = flag.multiple or flag.nargs == -1
            if len(texts) != 1 and not takes_several:
                raise UsageError(f"{path}: {name.replace('_', '-')!r} takes a single value")
            context.default_map[flag.name or name] = texts if takes_several else texts[0]


config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False),
    callback=_load_config,
    is_eager=True,
    expose_value=False,
    metavar="FILE.toml",
    help="Read options from a file; flags win over it.",
)

summary_as_json = click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
