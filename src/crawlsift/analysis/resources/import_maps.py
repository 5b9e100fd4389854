"""Import maps (HTML Standard, section 8.1.5), by which a page says what "vue" stands for."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.result import Import, ImportMap, Outlinks
from crawlsift.urls import web_url

_URL_LIKE = re.compile(r"\.{0,2}/|[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_MOST_SEGMENTS = 32
_MOST_MAPS = 16
_MOST_FOLDERS = 500
_MOST_WAITING = 10_000


def is_bare(specifier: str) -> bool:
    return not _URL_LIKE.match(specifier)


def parse_import_map(sources: Iterable[str], resolver: LinkResolver) -> ImportMap:
    """Merge a document's maps. The first word on a name holds; a broken map says nothing."""
    merged: ImportMap = {}
    for source in sources:
        with suppress(ValueError, RecursionError):
            declared = _object(json.loads(source))
            scopes = _object(declared.get("scopes")).items()
            resolved = [(url, names) for scope, names in scopes if (url := resolver.resolve(scope))]
            for scope, names in [("", declared.get("imports")), *resolved]:
                for name, target in _object(names).items():
                    key = name if is_bare(name) else resolver.resolve(name)
                    is_valid = isinstance(target, str) and not is_bare(target)
                    if key and is_valid and (url := resolver.resolve(str(target))):
                        merged.setdefault(scope, {}).setdefault(key, url)
    return merged


def targets_of(import_map: ImportMap) -> Iterator[str]:
    """Yield the modules that it names outright, as opposed to folders of them."""
    for names in import_map.values():
        yield from (url for name, url in names.items() if not name.endswith("/"))


def mapped(wanted: Import, import_map: ImportMap) -> str | None:
    for scope in (*_prefixes(wanted.importer), ""):
        if names := import_map.get(scope):
            for name in _prefixes(wanted.specifier):
                if target := names.get(name):
                    url = web_url(target + wanted.specifier[len(name) :])
                    return url if url and url.startswith(target.partition("#")[0]) else None
    return None


class MappedImports:
    """Brings together modules and the maps of pages, which are read apart and in any order.

    A module is read once, however many pages load it, so it is held against every map.
    Only maps of folders matter here: what a map names outright is an asset of its page.
    """

    def __init__(self) -> None:
        self.maps: list[ImportMap] = []
        self._bare: dict[Import, None] = {}

    def modules_for(self, outlinks: Outlinks) -> list[str]:
        """Return the modules that are known to be needed now that this file has been read."""
        urls = [mapped(wanted, known) for known in self.maps for wanted in outlinks.imports]
        bare = [wanted for wanted in outlinks.imports if is_bare(wanted.specifier)]
        self._bare |= dict.fromkeys(bare[: _MOST_WAITING - len(self._bare)])
        for new in map(_folders_of, outlinks.import_maps[:_MOST_MAPS]):
            if new and new not in self.maps:
                self.maps = [new, *self.maps][:_MOST_MAPS]
                urls += [mapped(wanted, new) for wanted in self._bare]
        return list(dict.fromkeys(filter(None, urls)))


def _folders_of(import_map: ImportMap) -> ImportMap:
    """Keep the folders, and the names that are exceptions within them."""
    folders = {name for names in import_map.values() for name in names if name.endswith("/")}
    entries = (
        (scope, name, url)
        for scope, names in import_map.items()
        for name, url in names.items()
        if not folders.isdisjoint(_prefixes(name))
    )
    kept: ImportMap = {}
    for scope, name, url in islice(entries, _MOST_FOLDERS):
        kept.setdefault(scope, {})[name] = url
    return kept


def _prefixes(name: str) -> Iterator[str]:
    """Yield the name, and then each folder of it, longest first."""
    yield name
    folders = name.split("/", _MOST_SEGMENTS)[:-1]
    for count in range(len(folders), 0, -1):
        yield "/".join(folders[:count]) + "/"


def _object(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}
