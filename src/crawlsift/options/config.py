"""Options from a TOML file, which one project's crawls, recrawls and audits can share."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crawlsift.errors import UsageError
from crawlsift.options import values as read
from crawlsift.options.declarations import DECLARATIONS, Options, options_of
from crawlsift.options.parsing import parse_options, positive_name
from crawlsift.options.readers import browser_mode
from crawlsift.options.settings import other_schemes
from crawlsift.options.suggestions import intended_option
from crawlsift.seeds import seed_url
from crawlsift.streams.addresses import is_url
from crawlsift.urls import duplicate_key
from crawlsift.wire.text import decode_typed_text

_INPUTS = {"crawl": {"seeds", "seed_file"}, "recrawl": set(), "audit": {"paths"}}
_KEYS_OF_COMMAND = {
    command: options_of(command).keys() - {"extensions", "follow"} | inputs | {"json"}
    for command, inputs in _INPUTS.items()
}
_KEYS = {key for keys in _KEYS_OF_COMMAND.values() for key in keys}
_SEED_KEYS = {"url", *(name for name, each in DECLARATIONS.items() if each.per_seed)}
_SWITCHES = {name for name, each in DECLARATIONS.items() if each.reader == "switch"}
_CHOICE_KEYS = {name for name, each in DECLARATIONS.items() if each.choices}
_TABLE_KEYS = {name for name, each in DECLARATIONS.items() if "=" in (each.metavar or "")}
_PATH_KEYS = {"seed_file", "paths"} | {
    name for name, each in DECLARATIONS.items() if each.metavar in ("FILE", "DIR", "PATH")
}
_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}

_AROUND_EQUALS = re.compile(r"^([\w-]++)\s*+=\s*")
_BACKSLASHES = "a backslash needs single quotes, as in 'C:\\lists\\new.csv' or '\\.pdf$'"
# By what the faulty line holds. The line itself may hold a password, and is never shown.
_SYNTAX_HINTS = {
    r"[“”„‘’«»]": "it has typographic quotes; use straight ones, and a plain text editor",
    r'"[^"]*\\': _BACKSLASHES,
    r"=\s*(?!true|false)(?i:true|false|yes|no)\s*(?:#|$)": "write true or false, in lower case",
    r"^\s*[\w-]+\s*:": "write name = value",
    r"""=\s*[^\s"'\[{]""": 'all but plain numbers needs quotes, as in size-limit = "1.5GB"',
}


@dataclass(frozen=True, slots=True)
class Config:
    options: dict[str, Any] = field(default_factory=dict)
    """By their names in the library. A switch has its positive name, such as ``assets``."""
    seed_settings: dict[str, dict[str, Any]] = field(default_factory=dict)


def read_config(file: str | os.PathLike[str], command: str) -> Config:
    """Return what a file says to one command: its top level, and its table of that name."""
    path = read.path(file)
    top = {_name(key): value for key, value in _load(path).items()}
    sections = {name: top.pop(name) for name in _KEYS_OF_COMMAND if isinstance(top.get(name), dict)}
    try:
        seeds = _seed_tables(top.pop("seed", []))
        options = _options(top, _KEYS)
        for name, section in sections.items():
            own = _options(section, _KEYS_OF_COMMAND[name], f" in [{name}]")
            options |= own if name == command else {}
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    if seeds:
        options["seeds"] = [*read.several(options.get("seeds", [])), *seeds]
    for name in _PATH_KEYS & options.keys():
        options[name] = _beside(path, options[name])
    return Config({n: v for n, v in options.items() if n in _KEYS_OF_COMMAND[command]}, seeds)


def with_config(given: Mapping[str, Any], command: str) -> Config:
    """Lay a function's keyword arguments over the file that ``config`` names among them."""
    options = dict(given)
    if (file := options.pop("config", None)) is None:
        return Config(options)
    config = read_config(file, command)
    overridden = {"json", *map(positive_name, options)}
    kept = {name: value for name, value in config.options.items() if name not in overridden}
    return Config(kept | options, config.seed_settings)


def _load(path: Path) -> dict[str, Any]:
    text = decode_typed_text(read.file_contents(path)[0])
    lines = re.split(r"\r\r\n|\r\n?|\n", text.rstrip("\x1a"))
    # Text that was copied from a web page often has no-break spaces.
    lines = [_AROUND_EQUALS.sub(r"\1 = ", line.strip().lstrip("\ufeff\u200b")) for line in lines]
    try:
        return tomllib.loads("\n".join([*lines, ""]))
    except RecursionError:
        raise UsageError(f"{path}: it is nested too deeply") from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        number = int(at[1]) if (at := re.match(r"line (\d+)", place)) else len(lines)
        line = "" if "overwrite" in cause else lines[min(number, len(lines)) - 1][:2000]
        hint = next((hint for sign, hint in _SYNTAX_HINTS.items() if re.search(sign, line)), None)
        cause = "this option is set twice" if "overwrite" in cause else cause
        raise UsageError(f"{path}, line {number}: {hint or cause}") from None


def _name(key: str) -> str:
    return re.sub(r"[-\s]", "_", key.strip().lstrip("-").lower())


def _options(table: Mapping[str, Any], known: Collection[str], place: str = "") -> dict[str, Any]:
    options = {}
    for key, value in table.items():
        name = positive_name(_name(key))
        if name not in known:
            raise UsageError(f"there is no option {_flag(key)!r:.60}{place}{_hint(name, known)}")
        if name in options:
            raise UsageError(f"{_flag(name)!r} is set twice{place}")
        value = _value(name, value)
        options[name] = value if name == _name(key) else not value
    return options


def _flag(name: str) -> str:
    return name.replace("_", "-")


def _hint(name: str, known: Collection[str]) -> str:
    if name in _KEYS:
        return "; options for all belong above the first table"
    negated = (f"no_{switch}" for switch in _SWITCHES if switch in known)
    meant = intended_option(name, [*known, *negated])
    return f"; did you mean {_flag(meant)!r}?" if meant else ""


def _value(name: str, value: Any) -> Any:
    if isinstance(value, dict) and name in _TABLE_KEYS:
        value = [f"{subject}={setting}" for subject, setting in _dotted(value)]
    for item in read.several(value):
        if isinstance(item, dict | list):
            hint = "; did you mean [[seed]]?" if name == "seeds" else ""
            raise UsageError(f"{_flag(name)!r} takes no table and no list of lists{hint}")
        # "C:\new\table.csv" is valid TOML, with a line break and a tab in it.
        if isinstance(item, str) and re.search(r"[\x00-\x1f]", item.strip("\n")):
            raise UsageError(f"{_flag(name)!r} holds a control character; {_BACKSLASHES}")
    if name in _SWITCHES or name == "json":
        if (truth := _TRUTH.get(str(value).strip().lower())) is None:
            raise UsageError(f"{_flag(name)!r} is either true or false")
        return truth
    if name == "browser" and isinstance(value, bool):
        return browser_mode(value)
    if any(isinstance(item, bool) for item in read.several(value)):
        raise UsageError(f"{_flag(name)!r} takes a value as its flag does, not true or false")
    return value.strip().lower() if name in _CHOICE_KEYS and isinstance(value, str) else value


def _dotted(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """To TOML, the bare key ``example.org`` is a table inside a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{rest}", inner) for rest, inner in _dotted(value))
        else:
            yield from ((key, item) for item in read.several(value))


def _seed_tables(tables: Any) -> dict[str, dict[str, Any]]:
    seeds: dict[str, dict[str, Any]] = {}
    numbers: dict[str, int] = {}
    for number, table in enumerate(read.several(tables), start=1):
        if not isinstance(table, dict):
            raise UsageError("'seed' is for [[seed]] tables; did you mean 'seeds'?")
        try:
            url, settings = _seed_table(table)
        except UsageError as error:
            raise UsageError(f"[[seed]] number {number}: {error}") from None
        if (earlier := numbers.setdefault(duplicate_key(url), number)) != number:
            raise UsageError(f"[[seed]] number {number} has the URL of number {earlier}")
        seeds[url] = settings
    return seeds


def _seed_table(table: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    settings = _options(table, _SEED_KEYS, " for a single seed")
    if not isinstance(text := settings.pop("url", None), str):
        raise UsageError('it needs one url = "..."')
    parse_options(settings, "crawl")
    try:
        return seed_url(text, other_schemes(Options()), keeps_route=True), settings
    except ValueError as error:
        raise UsageError(f"its url {error}") from None


def _beside(config: Path, value: Any) -> Any:
    """A relative path starts at the file that names it, wherever the command is run."""
    if isinstance(value, list):
        return [_beside(config, item) for item in value]
    text = str(value).strip()
    return (
        text
        if text in ("", "-", "shipped") or is_url(text)
        else str(config.parent / read.path(text))
    )
