"""The status line and header fields of an HTTP response, read as leniently as browsers do."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Self

MAX_HEAD_SIZE = 2**20
"""Of an HTTP message, and of a WARC record."""

_STATUS_LINE = re.compile(rb"\s{0,8}(?:\xef\xbb\xbf)?HTTP/[\d.]+[ \t]+(\d{3})", re.IGNORECASE)
_CHARSET = re.compile(r""";\s*charset\s*=\s*["']?([^\s;,"']+)""", re.IGNORECASE)
_END_OF_ESSENCE = re.compile(r"[;,\s]")
_FOLDED_LINE = re.compile(rb"\r?\n[ \t]+")
BLANK_LINE = re.compile(rb"\n\r{0,2}\n")


@dataclass(frozen=True)
class Headers:
    """Header fields in their order. Names are lower case."""

    fields: tuple[tuple[str, str], ...] = ()

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str | bytes, str | bytes]]) -> Self:
        return cls(tuple(_field(_text(name).lower(), value) for name, value in pairs))

    @classmethod
    def parse(cls, lines: bytes) -> Self:
        """Read ``Name: value`` lines, passing over any that have no colon."""
        split = (line.partition(b":") for line in _FOLDED_LINE.sub(b" ", lines).split(b"\n"))
        return cls(
            tuple([_field(_text(name).lower(), text) for name, colon, text in split if colon])
        )

    def get(self, name: str) -> str | None:
        for field, value in self.fields:
            if field == name:
                return value
        return None

    def get_all(self, name: str) -> list[str]:
        return [value for field, value in self.fields if field == name]

    def tokens(self, name: str) -> list[str]:
        """Return the lower-cased members of a comma-separated field."""
        if self.get(name) is None:
            return []
        members = ",".join(self.get_all(name)).lower().split(",")
        return [member.strip() for member in members if member.strip()]

    @cached_property
    def media_type(self) -> str | None:
        # Of several Content-Type fields, browsers believe the last one.
        for value in reversed(self.get_all("content-type")):
            essence = _END_OF_ESSENCE.split(value.lower(), maxsplit=1)[0]
            if "/" in essence:
                return essence
        return None

    @property
    def charset(self) -> str | None:
        labels = _CHARSET.findall(";".join(self.get_all("content-type")))
        return labels[-1] if labels else None

    @property
    def content_length(self) -> int | None:
        lengths = set(self.tokens("content-length"))
        length = lengths.pop() if len(lengths) == 1 else ""
        return int(length) if length.isascii() and length.isdigit() and len(length) <= 18 else None

    @property
    def is_chunked(self) -> bool:
        return "chunked" in self.tokens("transfer-encoding")


class HeaderMap(Mapping[str, str]):
    """Header fields as HTTP clients offer them: by a name in any case, repeated ones joined."""

    def __init__(self, headers: Headers) -> None:
        self._headers = headers

    def __getitem__(self, name: str) -> str:
        if not (values := self.get_all(name)):
            raise KeyError(name)
        return ", ".join(values)

    def __iter__(self) -> Iterator[str]:
        return iter(dict(self._headers.fields))

    def __len__(self) -> int:
        return len(dict(self._headers.fields))

    def __repr__(self) -> str:
        return repr(dict(self))

    def get_all(self, name: str) -> list[str]:
        """For Set-Cookie, whose values cannot be told apart once they are joined."""
        return self._headers.get_all(name.lower())


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: Headers
    head: bytes
    """Status line and fields as received, with the blank line that ends them."""
    body: bytes
    """As received: still chunked, still compressed."""


def parse_response(message: bytes) -> Response | None:
    """Split a response, or return None if it has no status line. 1xx responses are dropped."""
    start = 0
    while status_line := _STATUS_LINE.match(message, start):
        blank_line = BLANK_LINE.search(message, status_line.end())
        end = blank_line.end() if blank_line else len(message)
        status = int(status_line[1])
        if status >= 200 or not _STATUS_LINE.match(message, end):
            head_end = min(end, start + MAX_HEAD_SIZE)
            _, _, fields = message[status_line.end() : head_end].partition(b"\n")
            return Response(status, Headers.parse(fields), message[start:end], message[end:])
        start = end
    return None


def parse_http_date(text: str) -> datetime | None:
    """Read the three date forms of RFC 9110, section 5.6.7, and those of RFC 822."""
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _field(name: str, value: str | bytes) -> tuple[str, str]:
    if name == "location" and isinstance(value, bytes) and not value.isascii():
        # Browsers ask for the very bytes, whatever encoding they were meant in.
        value = re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % byte[0][0], value)
    return name, _text(value)


def _text(value: str | bytes) -> str:
    if isinstance(value, str):
        return value.strip()
    try:
        return value.strip().decode()
    except UnicodeDecodeError:
        return value.strip().decode("latin-1")
