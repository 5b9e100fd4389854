"""Gates, as in ``--fail-on 'captcha>5%'``: what the user counts as a failed job."""

import re
from dataclasses import dataclass
from typing import Self

from crawlsift.errors import UsageError
from crawlsift.page import Kind

JUNK, BAD_SEEDS = "junk", "bad-seeds"
_GATE = re.compile(r"\s*([a-z0-9_-]+)\s*>\s*(\d+(?:\.\d+)?)\s*(%?)\s*")


@dataclass(frozen=True, slots=True)
class Gate:
    subject: str
    most: float
    is_percentage: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _GATE.fullmatch(text.lower())
        if match is None:
            raise UsageError(f"{text!r} is not a gate; write it in quotes, like 'captcha>5%'")
        subject = match[1].replace("_", "-")
        if subject not in (JUNK, BAD_SEEDS):
            try:
                subject = Kind.parse(match[1]).value
            except UsageError as error:
                raise UsageError(f"{error}, nor {JUNK} or {BAD_SEEDS}") from None
        return cls(subject, float(match[2]), bool(match[3]))

    def __str__(self) -> str:
        return f"{self.subject}>{self.most:f}".rstrip("0").rstrip(".") + "%" * self.is_percentage

    def breach(self, count: int, total: int) -> str | None:
        """Say how the gate is broken, or return None if it holds."""
        is_broken = 100 * count > self.most * total if self.is_percentage else count > self.most
        return f"{self}: {count:,} of {total:,}" if is_broken else None
