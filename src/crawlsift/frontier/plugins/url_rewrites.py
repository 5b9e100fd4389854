"""Rules by which different URLs of one site show the same text ("DUST", Bar-Yossef et al. 2007).

All URLs here are duplicate keys.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from crawlsift.urls import split

_TOKEN = re.compile(r"(?=[^/]*\d)[\w=;()-]{6,}")
_MOST_PARAMETERS_AT_ONCE = 3


class UrlPart(StrEnum):
    PARAMETER = "parameter"
    PREFIX = "prefix"
    SUFFIX = "suffix"
    TOKEN = "token"


class UrlRule(NamedTuple):
    origin: str
    part: UrlPart
    old: str
    """A parameter's name, a piece of the path, or the path before a token."""
    new: str = ""

    @property
    def name(self) -> str:
        match self.part:
            case UrlPart.PARAMETER:
                return f"{self.origin}: the parameter {self.old} does not matter"
            case UrlPart.PREFIX:
                return f"{self.origin}: {self.old}* is the same as {self.new}*"
            case UrlPart.SUFFIX:
                return f"{self.origin}: *{self.old} is the same as *{self.new}"
            case UrlPart.TOKEN:
                return f"{self.origin}: the token after {self.old} does not matter"

    def values_in(self, key: str) -> frozenset[str]:
        """Return the values that a URL gives this rule's parameter or token."""
        parts = split(key)
        if self.part is UrlPart.TOKEN and parts.path.startswith(self.old):
            return frozenset(_TOKEN.findall(parts.path, len(self.old))[:1])
        pairs = _pairs(parts.query) if self.part is UrlPart.PARAMETER else ()
        return frozenset(pair.partition("=")[2] for pair in pairs if _name(pair) == self.old)

    def rewrite(self, key: str) -> str:
        parts = split(key)
        path, query = parts.path, parts.query
        if self.part is UrlPart.PARAMETER:
            kept = [pair for pair in _pairs(query) if _name(pair) != self.old]
            query = "?" + "&".join(kept) if kept else ""
        elif self.part is UrlPart.PREFIX and path.startswith(self.old):
            path = self.new + path.removeprefix(self.old)
        elif self.part is UrlPart.SUFFIX and path.endswith(self.old):
            path = path.removesuffix(self.old) + self.new
        elif self.part is UrlPart.TOKEN and path.startswith(self.old):
            token = _TOKEN.match(path, len(self.old))
            path = f"{self.old}*{path[token.end() :]}" if token else path
        return f"{parts.origin}{path or '/'}{query}"


def reduce_url(key: str, rules: Iterable[UrlRule]) -> str:
    for rule in rules:
        key = rule.rewrite(key)
    return key


def rules_explaining(one: str, other: str) -> list[UrlRule]:
    """Return the rules that would, together, make two URLs of one origin the same."""
    first, second = split(one), split(other)
    if first.origin != second.origin or one == other:
        return []
    if first.path == second.path:
        names = sorted(set(map(_name, set(_pairs(first.query)) ^ set(_pairs(second.query)))))
        is_few = len(names) <= _MOST_PARAMETERS_AT_ONCE
        return [UrlRule(first.origin, UrlPart.PARAMETER, name) for name in names if is_few]
    if first.query != second.query:
        return []
    longer, shorter = sorted((first.path, second.path), key=lambda path: (-len(path), path))
    return [_path_rule(first.origin, longer, shorter)]


def has_counterexample(rule: UrlRule, others: list[UrlRule], groups: Mapping[str, str]) -> bool:
    """Whether the rule would make one URL of two pages that differ."""
    cluster_of: dict[str, str] = {}
    return any(
        cluster_of.setdefault(reduce_url(key, [*others, rule]), group) != group
        for key, group in groups.items()
    )


def _path_rule(origin: str, longer: str, shorter: str) -> UrlRule:
    segments, others = longer.split("/"), shorter.split("/")
    if len(segments) == len(others):
        differing = [at for at, segment in enumerate(segments) if segment != others[at]]
        at = differing[0]
        if len(differing) == 1 and _TOKEN.fullmatch(segments[at]) and _TOKEN.fullmatch(others[at]):
            return UrlRule(origin, UrlPart.TOKEN, "/".join(segments[:at]) + "/")
    shared_end = len("/".join(_shared_start(segments[:0:-1], others[:0:-1])))
    if shared_end:
        return UrlRule(origin, UrlPart.PREFIX, longer[:-shared_end], shorter[:-shared_end])
    start = len(_shared_start(longer, shorter))
    if start < len(shorter):  # Back up to where a segment or an extension begins.
        start = max(longer.rfind("/", 0, start), longer.rfind(".", 0, start))
    return UrlRule(origin, UrlPart.SUFFIX, longer[start:], shorter[start:])


def _shared_start(one: Sequence[str], other: Sequence[str]) -> list[str]:
    return [
        item
        for item, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    ]


def _pairs(query: str) -> list[str]:
    return query[1:].split("&") if query else []


def _name(pair: str) -> str:
    return pair.partition("=")[0]
