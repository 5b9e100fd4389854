"""The seeds and options of a collection's last crawl, in a file that also serves as a config."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from crawlsift.options.config import Config, read_config
from crawlsift.options.declarations import DECLARATIONS, Options
from crawlsift.options.parsing import positive_name
from crawlsift.options.values import path, several
from crawlsift.seeds import SeedList
from crawlsift.store.small_files import replace_file
from crawlsift.store.spellings import LAST_CRAWL_FILE

_HEADING = """\
# The last crawl of this collection. `crawlsift crawl -c DIR` continues with it, and rewrites it.
# Passwords and secret headers are not kept.

"""
# The collection keeps its store and its topic itself. The others are secrets, or objects.
_NOT_KEPT = ("collection", "store", "topic", "auth", "extensions", "follow")
_LOGIN_IN_A_PROXY = re.compile(r"[^/]*@")


def read_last_crawl(collection: Path) -> Config | None:
    file = collection / LAST_CRAWL_FILE
    return read_config(file, "crawl") if file.is_file() else None


def write_last_crawl(collection: Path, seeds: SeedList, spelled: Mapping[str, Any]) -> None:
    """``spelled`` is the result of :func:`spelled_options`."""
    table = _as_flags(spelled)
    if plain := [url for url in seeds.urls if url not in seeds.settings]:
        table["seeds"] = plain
    if seeds.settings:
        table["seed"] = [{"url": url, **_as_flags(own)} for url, own in seeds.settings.items()]
    replace_file(collection / LAST_CRAWL_FILE, _HEADING + tomli_w.dumps(table))


def spelled_options(given: Mapping[str, Any], options: Options) -> dict[str, Any]:
    """Return what differs from the defaults, as a config says it and without secrets."""
    defaults, spelled = Options(), {}
    for spelling, as_given in given.items():
        name = positive_name(spelling)
        value = getattr(options, name)
        if name in _NOT_KEPT or value == getattr(defaults, name):
            continue
        if DECLARATIONS[name].metavar in ("FILE", "PATH"):  # Their readers keep only the content.
            files = [
                each if each == "shipped" else str(path(each).absolute())
                for each in several(as_given)
            ]
            spelled[name] = files if DECLARATIONS[name].repeats else files[0]
        elif (text := _spelled(name, value)) != []:
            spelled[name] = text
    return spelled


def _spelled(name: str, value: Any) -> Any:
    match name:
        case "header":
            return [f"{field.host}=From: {field.value}" for field in value if not field.is_secret]
        case "proxy":
            return _LOGIN_IN_A_PROXY.sub("", value)
        case "threshold" | "warc_info":
            return [f"{key}={setting}" for key, setting in value]
    return list(map(str, value)) if isinstance(value, tuple) else value


def _as_flags(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name.replace("_", "-"): value for name, value in options.items()}
