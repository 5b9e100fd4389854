"""What crawlsift concluded about a capture: the page record."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from operator import attrgetter
from typing import Any, Protocol, Self, cast

from crawlsift.errors import UsageError
from crawlsift.values import changed
from crawlsift.wire.head import HeaderMap, Headers


class _Word(StrEnum):
    """Compares and prints as the plain string that stands in the page record."""

    def __repr__(self) -> str:
        return repr(self.value)


class Role(_Word):
    """What a URL is to a collection."""

    PAGE = "page"
    FILE = "file"
    """Linked like a page, but without text that can be read: a video, a ZIP file."""
    ASSET = "asset"
    """Needed to replay a page: an image, style sheet, script or font."""
    ROBOTS = "robots"
    """A site's rules for crawlers: its robots.txt or its tdmrep.json."""
    SITEMAP = "sitemap"
    PROBE = "probe"
    """Asked for only to see how the host answers."""
    RENDERING = "rendering"
    """What a browser made of a page: its DOM and screenshots."""


class Outcome(_Word):
    CONTENT = "content"
    REDIRECT = "redirect"
    UNCHANGED = "unchanged"
    FAILED = "failed"
    SKIPPED = "skipped"


class Kind(_Word):
    ERROR = "error"
    CAPTCHA = "captcha"
    PLACEHOLDER = "placeholder"
    LOGIN_WALL = "login_wall"
    CONSENT_WALL = "consent_wall"
    UNRENDERED = "unrendered"
    TRUNCATED = "truncated"
    ADS = "ads"
    POPUP = "popup"
    ADULT = "adult"
    INCOMPLETE = "incomplete"
    PAYWALL = "paywall"

    @classmethod
    def _missing_(cls, value: object) -> "Kind | None":
        """A user's detector may add kinds. Their prefix keeps them apart from future ones."""
        if not (isinstance(value, str) and re.fullmatch(r"x_[a-z0-9_]{1,40}", value)):
            return None
        kind = str.__new__(cls, value)
        kind._name_, kind._value_ = value.upper(), value
        return cast(Kind, cls._value2member_map_.setdefault(value, kind))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return type(self), (self.value,)

    @classmethod
    def parse(cls, name: str) -> Self:
        try:
            return cls(name.strip().lower().replace("-", "_"))
        except ValueError:
            raise UsageError(
                f"{name!r} is not one of the kinds {', '.join(cls)}, nor a detector's own x_..."
            ) from None


_LEAVE_THE_TEXT = (Kind.POPUP, Kind.ADULT, Kind.INCOMPLETE)


class Sign(_Word):
    """A finding that code acts on. People read it as a line of evidence or a note."""

    TEXT_OF_MADE_UP_URL = "text_of_made_up_url"
    SHELL_OF_MADE_UP_URL = "shell_of_made_up_url"
    TEXT_OF_HOME_PAGE = "text_of_home_page"
    TEXT_OF_MANY_URLS = "text_of_many_urls"
    REDIRECT_HOME = "redirect_home"
    REDIRECT_OF_MADE_UP_URL = "redirect_of_made_up_url"
    WALL = "wall"
    NOFOLLOW = "nofollow"
    CONNECTION_LOST = "connection_lost"
    POST_BLOCKED = "post_blocked"


class Severity(_Word):
    MINOR = "minor"
    """Noticeable, but the content is there."""
    MAJOR = "major"
    """In the content's way."""


@dataclass(frozen=True, slots=True, init=False)
class Problem:
    """One thing that is wrong with a page, with evidence that a person can check."""

    kind: Kind
    severity: Severity
    score: float
    evidence: tuple[str, ...]

    def __init__(self, kind: str, severity: str, score: float, evidence: Iterable[str]) -> None:
        """A kind that is not one of crawlsift's own must begin with ``x_``."""
        lines = (evidence,) if isinstance(evidence, str) else tuple(evidence)
        object.__setattr__(self, "kind", Kind.parse(kind))
        object.__setattr__(self, "severity", Severity(severity))
        object.__setattr__(self, "score", float(score))
        object.__setattr__(self, "evidence", lines)

    @property
    def makes_junk(self) -> bool:
        """Whether the capture lacks the page's real content because of this."""
        return self.severity is Severity.MAJOR and self.kind not in _LEAVE_THE_TEXT

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind.value,
            "severity": self.severity.value,
            "score": self.score,
            "evidence": list(self.evidence),
        }

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Self:
        return cls(record["kind"], record["severity"], record["score"], record["evidence"])


@dataclass(frozen=True)
class WarcLocation:
    """Where a record lies, in bytes of the file as it is stored."""

    file: str
    offset: int
    length: int | None
    """None if the record shares a compressed member with others."""

    def to_dict(self) -> dict[str, Any]:
        return {"file": self.file, "offset": self.offset, "length": self.length}


@dataclass(frozen=True, slots=True)
class MissingResource:
    """Something that a page needs and the archive lacks."""

    url: str
    kind: str
    reason: str
    is_major: bool = field(default=False, compare=False)
    """Whether a visitor would notice. Not part of the record, where the problem says so."""

    def to_dict(self) -> dict[str, Any]:
        return {"url": self.url, "kind": self.kind, "reason": self.reason}


@dataclass(frozen=True, slots=True, kw_only=True)
class MarkdownStyle:
    no_links: bool = False
    no_pictures: bool = False

    def check(self, *, has_markdown: bool) -> None:
        if (self.no_links or self.no_pictures) and not has_markdown:
            raise UsageError("--no-links and --no-pictures shape Markdown; add --markdown")


FULL_MARKDOWN = MarkdownStyle()


class MarkdownSource(Protocol):
    def markdown(self, style: MarkdownStyle) -> str: ...


class ResponseSource(Protocol):
    def headers(self) -> Headers: ...

    def html(self) -> str | None: ...


@dataclass(frozen=True, kw_only=True)
class Page:
    """The verdict on one capture, with its main text. What does not apply is None."""

    id: str
    url: str | None
    seed: str | None = None
    fetched_at: datetime | None = None
    role: Role = Role.PAGE
    outcome: Outcome = Outcome.CONTENT
    reason: str | None = None
    detail: str | None = None
    """The reason in words."""
    status: int | None = None
    location: str | None = None
    media_type: str | None = None
    title: str | None = None
    lang: str | None = None
    text: str | None = field(default=None, repr=False)
    author: str | None = None
    date: str | None = None
    """Of publication, in ISO 8601, as the page states it."""
    canonical: str | None = None
    description: str | None = field(default=None, repr=False)
    rendered: bool = False
    """Whether verdict and text are those of the page after its scripts had run."""
    ok: bool = False
    """Whether this capture holds the page's real content."""
    noindex: bool = False
    model: str | None = None
    problems: tuple[Problem, ...] = ()
    actions: tuple[str, ...] = ()
    """What was done to the page in the browser, such as closing a pop-up."""
    notes: tuple[str, ...] = ()
    """Irregularities of the capture that do not change the verdict."""
    relevance: float | None = None
    """To the collection's topic, from 0 to 1."""
    duplicate_of: str | None = None
    warc: WarcLocation | None = None
    referrer: str | None = None
    """The URL that first led here."""
    depth: int | None = None
    """The number of links from the seed."""
    missing: tuple[MissingResource, ...] | None = field(default=None, repr=False)
    """None until a run has ended and checked it, and for a page that is not checked."""
    headline: str | None = field(default=None, repr=False)
    """The page's own heading. ``title`` is the title element."""
    site_name: str | None = field(default=None, repr=False)
    license: str | None = field(default=None, repr=False)
    """The URL of the licence that the page gives for itself."""
    lang_score: float | None = field(default=None, repr=False)
    """The confidence in ``lang``, from 0 to 1."""
    opt_out: tuple[str, ...] | None = None
    """The signals by which it or its site objects to AI training or text mining. Empty if none
    does, and None if that is not known."""
    links: tuple[str, ...] = field(default=(), repr=False)
    """The page's links in document order, each once. Not part of the record."""
    _reading: MarkdownSource | None = field(default=None, repr=False, compare=False)
    _response: ResponseSource | None = field(default=None, repr=False, compare=False)
    _signs: tuple[tuple[Sign, str], ...] = field(default=(), repr=False, compare=False)
    """Each with the line that tells of it."""
    _stated: tuple[str, ...] | None = field(default=None, repr=False, compare=False)
    """What the capture itself says of opt-outs: its signals or, for a site's file, its rules."""

    @property
    def has_content(self) -> bool:
        """Whether there was a body to judge, in this capture or in its original."""
        return self.outcome in (Outcome.CONTENT, Outcome.UNCHANGED) and self.reason is None

    @property
    def markdown(self) -> str | None:
        """The main text with structure, formulas, links and pictures. Worked out on each use."""
        return self.to_markdown()

    def to_markdown(self, *, no_links: bool = False, no_pictures: bool = False) -> str | None:
        """Return ``markdown``, if asked with only the words of its links, or without pictures."""
        style = MarkdownStyle(no_links=no_links, no_pictures=no_pictures)
        return self._reading.markdown(style) if self._reading and self.text else self.text

    @property
    def html(self) -> str | None:
        """The document that was judged: as served, or as rendered. Decoded on each use."""
        return self._response.html() if self._response else None

    @property
    def headers(self) -> HeaderMap:
        """Those of the response. Empty if there was none."""
        return HeaderMap(self._response.headers() if self._response else Headers())

    def to_dict(self) -> dict[str, Any]:
        """Return the page record, ready for ``json.dumps``."""
        return dict(zip(_RECORD_FIELDS, _record_values(self), strict=True)) | {
            "fetched_at": self.fetched_at and f"{self.fetched_at.isoformat()[:19]}Z",
            "role": self.role.value,
            "outcome": self.outcome.value,
            "problems": [problem.to_dict() for problem in self.problems],
            "actions": list(self.actions),
            "notes": list(self.notes),
            "warc": self.warc and self.warc.to_dict(),
            "missing": None if self.missing is None else [each.to_dict() for each in self.missing],
            "opt_out": None if self.opt_out is None else list(self.opt_out),
        }

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Self:
        """Read a page record, such as a line of an export."""
        known = {name: record[name] for name in _RECORD_FIELDS if name in record}
        known |= {
            "fetched_at": record["fetched_at"] and datetime.fromisoformat(record["fetched_at"]),
            "role": Role(record["role"]),
            "outcome": Outcome(record["outcome"]),
            "problems": tuple(map(Problem.from_dict, record["problems"])),
            "actions": tuple(record["actions"]),
            "notes": tuple(record["notes"]),
            "warc": record["warc"] and WarcLocation(**record["warc"]),
        }
        if (missing := record.get("missing")) is not None:
            known["missing"] = tuple(MissingResource(**each) for each in missing)
        if (opt_out := record.get("opt_out")) is not None:
            known["opt_out"] = tuple(opt_out)
        return cls(**known)


_RECORD_FIELDS = tuple(
    entry.name for entry in fields(Page) if entry.name != "links" and entry.name[0] != "_"
)
_record_values = attrgetter(*_RECORD_FIELDS)


def junk_kinds(page: Page) -> set[Kind]:
    return {problem.kind for problem in page.problems if problem.makes_junk}


def signs_of(page: Page) -> dict[Sign, str]:
    return dict(page._signs)


def with_signs(page: Page, signs: Mapping[Sign, str]) -> Page:
    return changed(page, _signs=tuple(signs.items()))
