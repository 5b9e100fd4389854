"""What an analysis returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from crawlsift.analysis.needs import Need
from crawlsift.analysis.settings import Favor
from crawlsift.analysis.uses import Use
from crawlsift.page import Page


class RenderingNeed(IntEnum):
    NONE = 0
    """It is rendered already, is no page, or is a challenge, which we do not run."""
    POSSIBLE = 1
    LIKELY = 2


class FormField(NamedTuple):
    name: str
    choices: tuple[str | None, ...]
    """The default comes first. None leaves the field out."""
    takes_words: bool = False


class Form(NamedTuple):
    action: str
    fields: tuple[FormField, ...]
    codec: str


class Import(NamedTuple):
    importer: str
    specifier: str
    """A URL, or a bare name that only an import map can turn into one."""


ImportMap = dict[str, dict[str, str]]
"""For each scope, of which "" is the widest, the URL that a name or a prefix stands for."""


@dataclass(frozen=True, kw_only=True)
class Outlinks:
    """What a crawl needs to know beyond ``Page.links``."""

    frames: tuple[str, ...] = ()
    assets: tuple[str, ...] = ()
    uses: Mapping[str, Use] = field(default_factory=dict)
    """What each of the assets is for."""
    imports: tuple[Import, ...] = ()
    import_maps: tuple[ImportMap, ...] = ()
    """``MappedImports`` tells which further modules these two call for."""
    is_of_html: bool = False
    """Whether an asset is HTML: a frame, or an error page in place of what was asked for."""
    invalid: int = 0
    """How many references were no URLs."""
    nofollow: bool = False
    anchors: Mapping[str, str] = field(default_factory=dict)
    """The words with which the page links to each URL."""
    forms: tuple[Form, ...] = ()


@dataclass(frozen=True)
class Analysis:
    page: Page
    outlinks: Outlinks = Outlinks()
    length: int = 0
    """Of all the page's text, by which it is compared with others of its site."""
    kept_links: tuple[str, ...] = ()
    """Links in the main text that would be adverts if they redirected to another site."""
    fingerprint: int | None = None
    """A SimHash of the main text."""
    bands: tuple[int, ...] = ()
    """Of a MinHash of the main text."""
    pictures: int = 0
    """A checksum of their names, which tells apart pages with the same text."""
    look: int | None = None
    """Of all its text as it was served, see ``looks.look_of``. It is not stored."""
    suspicion: float = 0
    """The highest score of a kind of junk, even if it stayed under its threshold."""
    terms: Mapping[str, float] = field(default_factory=dict)
    """Its most frequent words, if there is a topic."""
    favor: Favor | None = None
    rendering_need: RenderingNeed = RenderingNeed.NONE
    needs: tuple[Need, ...] | None = None
    """What it takes to show it, if that was looked for."""
