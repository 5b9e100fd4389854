"""What holds for every request of a run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from crawlsift.fetch.secrets import Secrets
from crawlsift.fetch.trust import trusted_certificates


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
