"""robots.txt by RFC 9309.

No library serves: they bind agents by substring, let a Crawl-delay line split a group, or decode
escapes, so that a rule for queries also forbids ``/Who%3F``.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from crawlsift.capture import Capture, Failure, Reason, Truncation
from crawlsift.urls import normalize_escapes, split, web_url
from crawlsift.version import PRODUCT_TOKEN
from crawlsift.wire.codings import decode_body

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
    **{name: name for name in ("allow", "content-signal", "content-usage")},
}


class Rule(NamedTuple):
    """Of those that match, the greatest wins: the longest, and of equals an Allow."""

    length: int
    allows: bool
    pieces: list[str]
    """What stands between its wildcards."""
    line: str

    @classmethod
    def parse(cls, name: str, value: str) -> Self:
        """A final ``$`` stays, and matches the one that ``spelled_for_rules`` adds."""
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
class Group:
    agents: set[str] = field(default_factory=set)
    names: list[str] = field(default_factory=list)
    """As they are written. A product token ends before a digit, as some real names do not."""
    lines: list[tuple[str, str]] = field(default_factory=list)


class RobotsRules:
    """What one robots.txt says to one crawler. An empty file allows everything."""

    def __init__(self, content: bytes = b"", agent: str = PRODUCT_TOKEN) -> None:
        lines = list(read_lines(content))
        # Only a rule ends a run of User-agent lines (section 2.2.4).
        groups = read_groups(
            [line for line in lines if line[0] in ("user-agent", "allow", "disallow")]
        )
        token = agent.lower() if any(agent.lower() in group.agents for group in groups) else "*"
        self._rules = sorted(read_rules(_lines_for(token, groups)), reverse=True)
        self._sitemaps = [value for name, value in lines if name == "sitemap" and value]
        # The RFC has no Crawl-delay. It is meant for the agents right above it, and for no others.
        self.crawl_delay = max(_delays(_lines_for(token, read_groups(lines))), default=0.0)

    def allows(self, url: str) -> bool:
        return self.rule_against(url) is None

    def rule_against(self, url: str) -> str | None:
        """Return the line that forbids a URL."""
        if not self._rules or (target := split(url).target) == "/robots.txt":
            return None
        target = spelled_for_rules(target)
        rule = next((rule for rule in self._rules if rule.matches(target)), None)
        return None if rule is None or rule.allows else rule.line

    def sitemaps(self, origin: str) -> list[str]:
        return [url for value in self._sitemaps if (url := web_url(value, origin))]


def robots_content(capture: Capture) -> bytes | Failure:
    """A missing file allows everything; a failing one allows nothing."""
    if capture.failure is not None:
        return capture.failure
    status = capture.status or 0
    if status >= 500 or status == 429:
        return Failure(Reason.ROBOTS_UNAVAILABLE, f"robots.txt answers with status {status}")
    if status >= 300:
        return b""
    content = decode_body(capture.headers, capture.body)
    if capture.truncated is Truncation.TIME:
        return Failure(Reason.TIMEOUT, "robots.txt did not arrive in time")
    if content.error or capture.truncated is Truncation.DISCONNECT:
        return Failure(Reason.ROBOTS_UNAVAILABLE, f"robots.txt: {content.error or 'cut off'}")
    if capture.truncated or len(content.data) > MAX_ROBOTS_SIZE:
        # Half a rule says something else than the whole.
        return content.data[:MAX_ROBOTS_SIZE].rpartition(b"\n")[0]
    return content.data


def spelled_for_rules(target: str) -> str:
    """Escapes of reserved characters and of bytes beyond ASCII stay (sections 2.2.2 and 2.2.3)."""
    return normalize_escapes(target).replace("*", "%2A").replace("$", "%24") + "$"


def read_lines(content: bytes) -> Iterator[tuple[str, str]]:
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


def read_groups(lines: list[tuple[str, str]]) -> list[Group]:
    groups = [Group()]  # Takes what comes before any User-agent line, and binds nobody.
    for name, value in lines:
        if name != "user-agent":
            groups[-1].lines.append((name, value))
            continue
        if groups[-1].lines:
            groups.append(Group())
        if token := _PRODUCT_TOKEN.match(value.lower()):
            groups[-1].agents.add(token[0])
        groups[-1].names.append(value)
    return groups


def _lines_for(token: str, groups: list[Group]) -> list[tuple[str, str]]:
    return [line for group in groups if token in group.agents for line in group.lines]


def read_rules(lines: list[tuple[str, str]]) -> Iterator[Rule]:
    for name, value in lines:
        if value:
            yield Rule.parse(name, value)
        # As for Google, a folder's index page stands for the folder too.
        if name == "allow" and value.endswith("/index.html"):
            yield Rule.parse(name, value.removesuffix("index.html") + "$")


def _delays(lines: list[tuple[str, str]]) -> Iterator[float]:
    for name, value in lines:
        if name == "crawl-delay" and (number := re.match(r"\d*[.,]?\d+", value)):
            yield min(float(number[0].replace(",", ".")), _LONGEST_CRAWL_DELAY)
