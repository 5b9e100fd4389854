"""What to fetch, and how."""

from dataclasses import dataclass

from crawlsift.page import Role


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    url: str
    role: Role
    max_body_size: int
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
    ca_file: str | None = None
