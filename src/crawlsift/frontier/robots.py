"""robots.txt by RFC 9309.

No library serves: they bind agents by substring, let a Crawl-delay line split a group, or decode
escapes, so that a rule for queries also forbids ``/Who%3F``.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from crawlsift.urls import normalize_escapes, split, web_url
from crawlsift.version import PRODUCT_TOKEN

MAX_ROBOTS_SIZE = 2**20
"""Section 2.5 asks for at least 500 KiB."""
MAX_ROBOTS_REDIRECTS = 10
ROBOTS_LIFETIME = 24 * 3600
_LONGEST_CRAWL_DELAY = 7 * 24 * 3600

_PARTIAL_BYTE_ORDER_MARK = re.compile(rb"\xef(?:\xbb\xbf?)?")
_LINE = re.compile(r"\s*(user[ _]agent|[a-z-]+)(\s*:\s*|\s+)(.*)", re.IGNORECASE)
_PRODUCT_TOKEN = re.compile(r"\*(?!\S)|[a-z_-]*")
# Site owners who misspell a rule still mean it.
_FIELDS = {
    **dict.fromkeys(("user-agent", "useragent", "user agent", "user_agent"), "user-agent"),
    **dict.fromkeys(("disallow", "dissallow", "dissalow", "disalow", "diasllow"), "disallow"),
    **dict.fromkeys(("sitemap", "site-map", "sitemaps"), "sitemap"),
    **dict.fromkeys(("crawl-delay", "crawldelay"), "crawl-delay"),
    "allow": "allow",
}


class _Rule(NamedTuple):
    """Of those that match, the greatest wins: the longest, and of equals an Allow."""

    length: int
    allows: bool
    pieces: list[str]
    """What stands between its wildcards."""
    line: str

    @classmethod
    def parse(cls, name: str, value: str) -> Self:
        """A final ``$`` stays, and matches the one that ``_spelled_for_rules`` adds."""
        anchor = "$" if value.endswith("$") else ""
        pattern = normalize_escapes(value.removesuffix("$")).replace("$", "%24") + anchor
        return cls(len(pattern), name == "allow", pattern.split("*"), f"{name.title()}: {value}")

    def matches(self, target: str) -> bool:
        if not target.startswith(self.pieces[0]):
            return False
        end = len(self.pieces[0])
        for piece in self.pieces[1:]:
            if (start := target.find(piece, end)) < 0:
                return False
            end = start + len(piece)
        return True


@dataclass(slots=True)
class _Group:
    agents: set[str] = field(default_factory=set)
    lines: list[tuple[str, str]] = field(default_factory=list)


class RobotsRules:
    """What one robots.txt says to one crawler. An empty file allows everything."""

    def __init__(self, content: bytes = b"", agent: str = PRODUCT_TOKEN) -> None:
        lines = list(_lines(content))
        # Only a rule ends a run of User-agent lines (section 2.2.4).
        groups = _groups([line for line in lines if line[0] in ("user-agent", "allow", "disallow")])
        token = agent.lower() if any(agent.lower() in group.agents for group in groups) else "*"
        self._rules = sorted(_rules(_lines_for(token, groups)), reverse=True)
        self._sitemaps = [value for name, value in lines if name == "sitemap" and value]
        # The RFC has no Crawl-delay. It is meant for the agents right above it, and for no others.
        self.crawl_delay = max(_delays(_lines_for(token, _groups(lines))), default=0.0)

    def allows(self, url: str) -> bool:
        return self.rule_against(url) is None

    def rule_against(self, url: str) -> str | None:
        """Return the line that forbids a URL."""
        if not self._rules or (target := split(url).target) == "/robots.txt":
            return None
        target = _spelled_for_rules(target)
        rule = next((rule for rule in self._rules if rule.matches(target)), None)
        return None if rule is None or rule.allows else rule.line

    def sitemaps(self, origin: str) -> list[str]:
        return [url for value in self._sitemaps if (url := web_url(value, origin))]


def _spelled_for_rules(target: str) -> str:
    """Escapes of reserved characters and of bytes beyond ASCII stay (sections 2.2.2 and 2.2.3)."""
    return normalize_escapes(target).replace("*", "%2A").replace("$", "%24") + "$"


def _lines(content: bytes) -> Iterator[tuple[str, str]]:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", errors="replace").encode()
    if mark := _PARTIAL_BYTE_ORDER_MARK.match(content):
        content = content[mark.end() :]
    for raw_line in content.splitlines():
        # Escaping keeps bytes that are not UTF-8 comparable with the same bytes in a URL.
        escaped = re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % byte[0][0], raw_line)
        line = _LINE.match(escaped.decode().partition("#")[0])
        if line and (line[1].lower() in _FIELDS or ":" in line[2]):
            yield _FIELDS.get(line[1].lower(), "other"), line[3].strip()


def _groups(lines: list[tuple[str, str]]) -> list[_Group]:
    groups = [_Group()]  # Takes what comes before any User-agent line, and binds nobody.
    for name, value in lines:
        if name != "user-agent":
            groups[-1].lines.append((name, value))
            continue
        if groups[-1].lines:
            groups.append(_Group())
        if token := _PRODUCT_TOKEN.match(value.lower()):
            groups[-1].agents.add(token[0])
    return groups


def _lines_for(token: str, groups: list[_Group]) -> list[tuple[str, str]]:
    return [line for group in groups if token in group.agents for line in group.lines]


def _rules(lines: list[tuple[str, str]]) -> Iterator[_Rule]:
    for name, value in lines:
        if value:
            yield _Rule.parse(name, value)
        # As for Google, a folder's index page stands for the folder too.
        if name == "allow" and value.endswith("/index.html"):
            yield _Rule.parse(name, value.removesuffix("index.html") + "$")


def _delays(lines: list[tuple[str, str]]) -> Iterator[float]:
    for name, value in lines:
        if name == "crawl-delay" and (number := re.match(r"\d*[.,]?\d+", value)):
            yield min(float(number[0].replace(",", ".")), _LONGEST_CRAWL_DELAY)
