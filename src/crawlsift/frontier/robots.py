"""robots.txt by RFC 9309.

Protego matches paths against rules. Which rules apply is decided here, because it binds agents
by substring and lets a Crawl-delay line split a group.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from protego import Protego

from crawlsift.urls import split, web_url
from crawlsift.version import PRODUCT_TOKEN

MAX_ROBOTS_SIZE = 2**20
"""Section 2.5 asks for at least 500 KiB."""
MAX_ROBOTS_REDIRECTS = 10
ROBOTS_LIFETIME = 24 * 3600
_LONGEST_CRAWL_DELAY = 7 * 24 * 3600

_PARTIAL_BYTE_ORDER_MARK = re.compile(rb"\xef(?:\xbb\xbf?)?")
_LINE = re.compile(r"\s*(user[ _]agent|[a-z-]+)(?:\s*:\s*|\s+)(.*)", re.IGNORECASE)
_PRODUCT_TOKEN = re.compile(r"\*(?!\S)|[a-z_-]*")
# Site owners who misspell a rule still mean it.
_FIELDS = {
    **dict.fromkeys(("user-agent", "useragent", "user agent", "user_agent"), "user-agent"),
    **dict.fromkeys(("disallow", "dissallow", "dissalow", "disalow", "diasllow"), "disallow"),
    **dict.fromkeys(("sitemap", "site-map", "sitemaps"), "sitemap"),
    **dict.fromkeys(("crawl-delay", "crawldelay"), "crawl-delay"),
    "allow": "allow",
}


@dataclass(slots=True)
class _Group:
    agents: set[str] = field(default_factory=set)
    rules: list[str] = field(default_factory=list)
    delays: list[float] = field(default_factory=list)


class RobotsRules:
    """What one robots.txt says to one crawler. An empty file allows everything."""

    def __init__(self, content: bytes = b"", agent: str = PRODUCT_TOKEN) -> None:
        lines = list(_lines(content))
        groups = _groups(lines)
        ours = [group for group in groups if agent.lower() in group.agents] or [
            group for group in groups if "*" in group.agents
        ]
        rules = [rule for group in ours for rule in group.rules]
        self._matcher = Protego.parse("\n".join(["User-agent: *", *rules])) if rules else None
        self._sitemaps = [value for name, value in lines if name == "sitemap" and value]
        self.crawl_delay = max((delay for group in ours for delay in group.delays), default=0.0)

    def allows(self, url: str) -> bool:
        if self._matcher is None or split(url).target == "/robots.txt":
            return True
        return self._matcher.can_fetch(url, "*")

    def sitemaps(self, origin: str) -> list[str]:
        return [url for value in self._sitemaps if (url := web_url(value, origin))]


def _lines(content: bytes) -> Iterator[tuple[str, str]]:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", errors="replace").encode()
    if mark := _PARTIAL_BYTE_ORDER_MARK.match(content):
        content = content[mark.end() :]
    for raw_line in content.splitlines():
        # Escaping keeps bytes that are not UTF-8 comparable with the same bytes in a URL.
        escaped = re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % byte[0][0], raw_line)
        line = _LINE.match(escaped.decode().partition("#")[0])
        if line and (name := _FIELDS.get(line[1].lower())):
            yield name, line[2].strip()


def _groups(lines: list[tuple[str, str]]) -> list[_Group]:
    """Only a rule ends a run of User-agent lines (section 2.2.4)."""
    groups = [_Group()]  # Takes the rules before any User-agent line, which bind nobody.
    for name, value in lines:
        if name == "user-agent":
            if groups[-1].rules or len(groups) == 1:
                groups.append(_Group())
            if token := _PRODUCT_TOKEN.match(value.lower()):
                groups[-1].agents.add(token[0])
        elif name in ("allow", "disallow"):
            groups[-1].rules.append(f"{name}: {value}")
        elif name == "crawl-delay" and (number := re.match(r"\d*[.,]?\d+", value)):
            groups[-1].delays.append(min(float(number[0].replace(",", ".")), _LONGEST_CRAWL_DELAY))
    return groups
