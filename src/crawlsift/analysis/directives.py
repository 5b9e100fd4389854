"""Instructions that a page can give in a header or in a meta element."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from crawlsift.version import PRODUCT_TOKEN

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
    """Add up X-Robots-Tag values and robots meta contents. ``botname:`` scopes what follows."""
    rules: set[str] = set()
    for value in values:
        addressed = True
        for rule in value.lower().split(","):
            scoped = _BOT_NAME.match(rule)
            if scoped and scoped[1] not in _RULES_WITH_VALUE:
                addressed, rule = scoped[1] in (PRODUCT_TOKEN, "robots"), scoped[2]
            if addressed and ":" not in rule:
                rules.update(rule.replace(";", " ").split())
    return RobotsDirectives(bool(rules & {"noindex", "none"}), bool(rules & {"nofollow", "none"}))


def parse_refresh(value: str) -> Refresh | None:
    """Read ``5; url=/next`` as the HTML standard does. A refresh without a target is None."""
    match = _REFRESH.match(value)
    target = match and (match[2] or match[3] or match[4] or "").strip()
    return Refresh(float(match[1].partition(".")[0] or 0), target) if match and target else None
