"""Instructions that a page can give in a header or in a meta element."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crawlsift.version import PRODUCT_TOKEN

OWN_NAMES = ("robots", PRODUCT_TOKEN)

_RULES_WITH_VALUE = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
_BOT_NAME = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)")
_REFRESH = re.compile(
    r"\s*([\d.]{1,12})\s*[;,\s]\s*(?:url\s*=\s*)?(?:'([^']*)|\"([^\"]*)|(.+))",
    re.IGNORECASE | re.DOTALL,
)


class RobotsDirectives(NamedTuple):
    noindex: bool
    nofollow: bool


class Refresh(NamedTuple):
    seconds: float
    target: str


def robots_directives(values: Iterable[str]) -> RobotsDirectives:
    """Add up X-Robots-Tag values and robots meta contents."""
    rules = {
        rule for value in values for agent, rule in addressed_rules(value) if agent in OWN_NAMES
    }
    return RobotsDirectives(bool(rules & {"noindex", "none"}), bool(rules & {"nofollow", "none"}))


def addressed_rules(value: str, agent: str = "robots") -> Iterator[tuple[str, str]]:
    """Yield each rule with the agent that it is for. ``botname:`` scopes what follows."""
    for rules in value.lower().split(","):
        scoped = _BOT_NAME.match(rules)
        if scoped and scoped[1] not in _RULES_WITH_VALUE:
            agent, rules = scoped[1], scoped[2]
        if ":" not in rules:
            yield from ((agent, rule) for rule in rules.replace(";", " ").split())


def parse_refresh(value: str) -> Refresh | None:
    """Read ``5; url=/next`` as the HTML standard does. A refresh without a target is None."""
    match = _REFRESH.match(value)
    target = match and (match[2] or match[3] or match[4] or "").strip()
    return Refresh(float(match[1].partition(".")[0] or 0), target) if match and target else None
