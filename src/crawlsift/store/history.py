"""What the visits to one URL have shown."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

from crawlsift.page import Outcome, Page
from crawlsift.wire.head import Headers

# Pages change their habits, so a visit counts half after this many further ones.
_FADING = 0.5 ** (1 / 24)
_MOST_VISITS_ON_TRUST = 8
_CHECKSUM_FIELDS = ("repr-digest", "content-digest", "digest", "content-md5")
_LONGEST_VALIDATOR = 500


class LastStatus(StrEnum):
    """What a URL gave at its last visit."""

    OK = "ok"
    JUNK = "junk"
    GONE = "gone"
    MOVED = "moved"
    FAILED = "failed"

    @classmethod
    def of(cls, page: Page) -> "LastStatus":
        if page.ok:
            return cls.OK
        if page.status in (404, 410):
            return cls.GONE
        if page.outcome is Outcome.REDIRECT and not page.problems:
            return cls.MOVED
        return cls.FAILED if page.reason else cls.JUNK


class VisitOutcome(StrEnum):
    """How a visit compares with the one before."""

    UNCHANGED = "unchanged"
    CHANGED = "changed"
    NEW = "new"
    GONE = "gone"
    NOW_JUNK = "now_junk"
    MENDED = "mended"
    MOVED = "moved"
    FAILED = "failed"
    STILL_BAD = "still_bad"

    @classmethod
    def of(cls, before: LastStatus | None, now: LastStatus, *, has_changed: bool) -> "VisitOutcome":
        if now is LastStatus.OK and before is LastStatus.OK:
            return cls.CHANGED if has_changed else cls.UNCHANGED
        if now is LastStatus.OK:
            return cls.NEW if before is None else cls.MENDED
        if now is LastStatus.FAILED:
            return cls.FAILED
        if before is None:
            return cls.NEW
        if now is LastStatus.MOVED:
            return cls.UNCHANGED if before is now else cls.MOVED
        if now is LastStatus.GONE and before is not now:
            return cls.GONE
        return cls.NOW_JUNK if before is LastStatus.OK else cls.STILL_BAD


class ChangeRecord(NamedTuple):
    """All that the estimate of a change rate needs. Times are in seconds."""

    changes: float = 0.0
    changed_time: float = 0.0
    """The sum of the gaps between visits at whose end the page had changed."""
    unchanged_time: float = 0.0

    def after(self, gap: float, *, has_changed: bool) -> "ChangeRecord":
        return ChangeRecord(
            self.changes * _FADING + has_changed,
            self.changed_time * _FADING + gap * has_changed,
            self.unchanged_time * _FADING + gap * (1 - has_changed),
        )


class Validators(NamedTuple):
    """The ways in which a server can say "no change" without sending the page, best first."""

    etag: str | None = None
    last_modified: str | None = None
    checksum: str | None = None

    @classmethod
    def of(cls, headers: Headers) -> Self:
        checksum = next(filter(None, map(headers.get, _CHECKSUM_FIELDS)), None)
        return cls(*map(_sendable, (headers.get("etag"), headers.get("last-modified"), checksum)))

    @property
    def conditions(self) -> tuple[tuple[str, str], ...]:
        fields = {"if-none-match": self.etag, "if-modified-since": self.last_modified}
        return tuple((name, value) for name, value in fields.items() if value)

    def vouch_for(self, later: Self) -> bool:
        """Whether a server that honours the best of them would have said "no change"."""
        return next((old == new for old, new in zip(self, later, strict=True) if old), False)


@dataclass(frozen=True, kw_only=True)
class History:
    status: LastStatus
    visited_at: float
    compared_at: float | None = None
    """When the page last had its content, if ever."""
    digest: str | None = None
    """Of that content's payload."""
    changes: ChangeRecord = ChangeRecord()  # noqa: RUF009
    validators: Validators = Validators()  # noqa: RUF009
    visits_on_trust: int = 0
    """How often in a row the server's word was taken."""
    needs_body: bool = False
    """Whether the next request is to be unconditional."""

    @property
    def usable_validators(self) -> Validators:
        is_overdue = self.needs_body or self.visits_on_trust >= _MOST_VISITS_ON_TRUST
        return Validators() if is_overdue else self.validators


def _sendable(value: str | None) -> str | None:
    is_plain = value and value.isascii() and value.isprintable()
    return value if value and is_plain and len(value) <= _LONGEST_VALIDATOR else None
