"""Collecting what one file names."""

from collections.abc import Iterable

from crawlsift.analysis.limits import MAX_LINKS
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.result import Import, ImportMap, Outlinks
from crawlsift.analysis.uses import Named, Use

_RANKS = {use: rank for rank, use in enumerate(Use)}


class UnreadableError(Exception):
    """The file is damaged, or past a limit. What it had named before that holds."""


class Findings:
    def __init__(self, resolver: LinkResolver) -> None:
        self.resolver = resolver
        self.is_of_html = False
        self.frames: list[str] = []
        self.imports: list[Import] = []
        self.import_maps: list[ImportMap] = []
        self._uses: dict[str, Use] = {}
        self._notes: dict[str, None] = {}

    def add(self, named: Iterable[Named], resolver: LinkResolver | None = None) -> None:
        resolve = (resolver or self.resolver).resolve
        for reference, use in dict.fromkeys(named):
            if not (url := resolve(reference.partition("#")[0])):
                continue
            if known := self._uses.get(url):
                self._uses[url] = min(known, use, key=_RANKS.__getitem__)
            elif len(self._uses) < MAX_LINKS:
                self._uses[url] = use
            else:
                self.note(f"only the first {MAX_LINKS:,} assets were read")
                return

    def note(self, text: str) -> None:
        self._notes[text] = None

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.resolver.notes, *self._notes)

    def outlinks(self) -> Outlinks:
        return Outlinks(
            frames=tuple(dict.fromkeys(self.frames)),
            assets=tuple(self._uses),
            uses=self._uses,
            imports=tuple(self.imports[:MAX_LINKS]),
            import_maps=tuple(self.import_maps),
            is_of_html=self.is_of_html,
            invalid=self.resolver.invalid,
        )
