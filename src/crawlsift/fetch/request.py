"""What to fetch, and how."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from crawlsift.fetch.secrets import Secrets
from crawlsift.fetch.trust import trusted_certificates
from crawlsift.page import Role


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    url: str
    role: Role
    max_body_size: int
    method: Literal["GET", "HEAD"] = "GET"
    seed: str | None = None
    referrer: str | None = None
    headers: tuple[tuple[str, str], ...] = ()
    """Further fields, with lower-case names."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ClientSettings:
    user_agent: str
    timeout: float
    """For the whole exchange, from the name look-up to the last byte."""
    proxy: str | None = None
    certificates: Path = field(default_factory=trusted_certificates)
    secrets: Secrets = field(default_factory=Secrets)
    may_send: Callable[[], bool] | None = None
    """Asked at the last moment before each request."""
