"""What holds for every request of a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crawlsift.fetch.secrets import Secrets
from crawlsift.fetch.trust import trusted_certificates
from crawlsift.urls import is_on


@dataclass(frozen=True, slots=True, kw_only=True)
class ClientSettings:
    user_agent: str
    timeout: float
    """For the whole exchange, from the name look-up to the last byte."""
    proxy: str | None = None
    certificates: Path = field(default_factory=trusted_certificates)
    secrets: Secrets = field(default_factory=Secrets)
    insecure: Sequence[str] = ()
    """The hosts whose certificates are not verified."""
    is_excluded: Callable[[str], bool] = lambda _: False
    """Asked of the one URL that the fetcher comes upon itself: that of a missing certificate."""
    may_send: Callable[[], bool] | None = None
    """Asked at the last moment before each request."""

    def verifies(self, url: str) -> bool:
        return not (self.insecure and url.startswith("https:") and is_on(url, self.insecure))
