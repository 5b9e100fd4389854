"""``--config``, which makes a TOML file's values the defaults of a command's flags."""

from typing import Any

import click

from crawlsift.errors import UsageError

_SEED_SETTINGS = "crawlsift.seed_settings"


def seed_settings() -> dict[str, dict[str, Any]]:
    """Return what the ``[[seed]]`` tables of the running command's file say."""
    return dict(click.get_current_context().meta.get(_SEED_SETTINGS, {}))


def _load(context: click.Context, _: click.Parameter, path: str | None) -> None:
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
    callback=_load,
    is_eager=True,
    expose_value=False,
    metavar="FILE.toml",
    help="Read options from a file; flags win over it.",
)
