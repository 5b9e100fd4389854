"""The import maps of a crawl. They are stored, since another run may fetch a page's modules."""

from collections import defaultdict

from crawlsift.analysis.resources.import_maps import MappedImports, is_bare
from crawlsift.analysis.result import ImportMap, Outlinks
from crawlsift.store.notes import NoteTable
from crawlsift.store.spellings import Note

_MOST_SEEDS_STORED = 50


class SeedImports:
    def __init__(self, notes: NoteTable) -> None:
        self._notes = notes
        self._of_seed: dict[int, MappedImports] = defaultdict(MappedImports)

    def modules_for(self, seed_id: int, outlinks: Outlinks) -> list[str]:
        if not (outlinks.imports or outlinks.import_maps):
            return []
        imports = self._of_seed[seed_id]
        if outlinks.import_maps or any(is_bare(wanted.specifier) for wanted in outlinks.imports):
            imports.maps = self._stored().get(str(seed_id), imports.maps)
        before = imports.maps
        modules = imports.modules_for(outlinks)
        if imports.maps != before:
            latest = [*self._stored().items(), (str(seed_id), imports.maps)]
            self._notes.put(Note.IMPORT_MAPS, dict(latest[-_MOST_SEEDS_STORED:]))
        return modules

    def _stored(self) -> dict[str, list[ImportMap]]:
        return self._notes.get(Note.IMPORT_MAPS) or {}
