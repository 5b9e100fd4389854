"""What a site states in its robots.txt and its tdmrep.json, and what that makes of a page."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from crawlsift.analysis.opt_outs.pages import HEADER, META, UNRESERVED, Stated
from crawlsift.analysis.opt_outs.vocabulary import (
    AI_CRAWLERS,
    PREFERENCE_FIELDS,
    TDM_RESERVATION,
    is_reserved,
    refused_uses,
)
from crawlsift.capture import Capture, Failure
from crawlsift.robots import (
    Group,
    Rule,
    read_groups,
    read_lines,
    read_rules,
    robots_content,
    spelled_for_rules,
)
from crawlsift.urls import split
from crawlsift.version import PRODUCT_TOKEN
from crawlsift.wire.text import decode_typed_text

Excerpt = tuple[str, ...]
"""The lines of a site's file that bear on opt-outs. Those of tdmrep.json are like ``1 /news/``."""

_ACCESS_RULES = ("allow", "disallow")
_NAME = re.compile(r"\*(?!\S)|[\w-]*")
_SCOPED_PREFERENCES = re.compile(r"([/*]\S*)?(.*)")
_MEANT_AS_TDMREP = re.compile(rb"[\0\s\xef\xbb\xbf\xfe\xff]*+(?:[\[{]|[^<]*tdm-reservation)")
_ORIGIN = re.compile(r"^https?://[^/]*")


def excerpt_of(capture: Capture) -> Excerpt | None:
    """None if what the file says is not known. Its content tells which of the two it is."""
    content = robots_content(capture)
    if isinstance(content, Failure) or (capture.lacks_payload and (capture.status or 0) < 400):
        return None
    if (excerpt := excerpt_of_robots(content)) or "robots" in split(capture.url).path:
        return excerpt
    return _excerpt_of_tdmrep(content) if _MEANT_AS_TDMREP.match(content) else ()


def excerpt_of_robots(content: bytes) -> Excerpt:
    lines = []
    for group in _groups(content):
        names = _names(group)
        agents = sorted(name for name in names if name in (*AI_CRAWLERS, PRODUCT_TOKEN, "*"))
        fields = PREFERENCE_FIELDS + _ACCESS_RULES * (not names.isdisjoint(AI_CRAWLERS))
        if agents and (rules := [line for line in group.lines if line[0] in fields]):
            lines += [*(("user-agent", agent) for agent in agents), *rules]
    return tuple(f"{name}: {value}" for name, value in lines)


def _groups(content: bytes) -> list[Group]:
    """A preference is a rule, and so ends a run of User-agent lines (draft-ietf-aipref-attach)."""
    fields = ("user-agent", *_ACCESS_RULES, *PREFERENCE_FIELDS)
    return read_groups([line for line in read_lines(content) if line[0] in fields])


def _names(group: Group) -> set[str]:
    """A preference above all groups is meant for everybody."""
    names = (_NAME.match(name.lower()) for name in group.names or ["*"])
    return {name[0] for name in names if name}


def _excerpt_of_tdmrep(content: bytes) -> Excerpt | None:
    try:
        rules = json.loads(decode_typed_text(content))
    except (ValueError, RecursionError):
        return None
    lines = []
    for rule in rules if isinstance(rules, list) else [rules]:
        if isinstance(rule, dict) and isinstance(location := rule.get("location"), str):
            path = _ORIGIN.sub("", location.strip()).encode(errors="replace").decode()
            if (reserved := is_reserved(rule.get(TDM_RESERVATION))) is not None:
                lines.append(f"{reserved:d} {'/' * (not path.startswith(('/', '*')))}{path}")
    return tuple(lines)


class SitePolicy:
    """Of one origin. None stands for a file of which it is not known what it says."""

    def __init__(self, robots: Excerpt | None = None, tdmrep: Excerpt | None = None) -> None:
        self.excerpts = robots, tdmrep
        self._groups = list(map(_GroupRules, _groups("\n".join(robots).encode()) if robots else ()))
        self._reservations = [
            (Rule.parse("", line[2:]), line[0] == "1")
            for line in tdmrep or ()
            if line[0] in "01" and line[1] == " "
        ]

    def opt_out(self, stated: Stated | None, url: str) -> tuple[str, ...] | None:
        """Return the signals, or None if there is none in sight and not all could be seen."""
        robots, tdmrep = self.excerpts
        target = spelled_for_rules(split(url).target) if robots or tdmrep else ""
        signals = [s for s in stated or () if not s.endswith((TDM_RESERVATION, UNRESERVED))]
        reservations, is_settled = self._tdm_signals(stated or (), target)
        signals += [*reservations, *self._robots_signals(target)]
        is_known = stated is not None and robots is not None and (is_settled or tdmrep is not None)
        return tuple(signals) if signals or is_known else None

    def _tdm_signals(self, stated: Stated, target: str) -> tuple[list[str], bool]:
        """Metadata supersedes the header, and that the file. Tell also whether either has."""
        signals = []
        for place in (META, HEADER):
            if f"{place}:{TDM_RESERVATION}" in stated:
                signals.append(f"{place}:{TDM_RESERVATION}")
            elif f"{place}:{UNRESERVED}" in stated:
                return signals, True
        # Unlike in robots.txt, the first rule that matches counts, and not the longest.
        if next((reserved for rule, reserved in self._reservations if rule.matches(target)), False):
            signals.append(f"tdmrep.json:{TDM_RESERVATION}")
        return signals, False

    def _robots_signals(self, target: str) -> list[str]:
        if not self._groups:
            return []
        access: dict[str, list[Rule]] = defaultdict(list)
        preferences: dict[tuple[str, str], list[tuple[int, Sequence[str]]]] = defaultdict(list)
        for group in self._groups:
            if rule := group.access_to(target):
                for agent in group.agents & AI_CRAWLERS.keys():
                    access[agent].append(rule)
            for field, length, uses in group.preferences_for(target):
                for agent in group.agents:
                    preferences[agent, field].append((length, uses))
        refusals = {
            f"{field}:{use}"
            for (agent, field), matches in preferences.items()
            if agent != "*" or (PRODUCT_TOKEN, field) not in preferences
            for use in _of_the_longest(matches)
        }
        bans = [f"disallow:{AI_CRAWLERS[a]}" for a in sorted(access) if not max(access[a]).allows]
        return [f"robots.txt:{signal}" for signal in (*sorted(refusals), *bans)]


class _GroupRules:
    def __init__(self, group: Group) -> None:
        self.agents = _names(group)
        access = [line for line in group.lines if line[0] in _ACCESS_RULES]
        self._access = sorted(read_rules(access), reverse=True)
        self._preferences = [
            (field, Rule.parse("", scoped[1] or "/"), tuple(refused_uses(scoped[2])))
            for field, value in group.lines
            if field in PREFERENCE_FIELDS and (scoped := _SCOPED_PREFERENCES.match(value))
        ]

    def access_to(self, target: str) -> Rule | None:
        return next((rule for rule in self._access if rule.matches(target)), None)

    def preferences_for(self, target: str) -> Iterator[tuple[str, int, Sequence[str]]]:
        for field, path, uses in self._preferences:
            if path.matches(target):
                yield field, path.length, uses


def _of_the_longest(matches: list[tuple[int, Sequence[str]]]) -> list[str]:
    """Rules with equal paths all hold, and so a refusal wins among them."""
    longest = max(length for length, _ in matches)
    return [use for length, uses in matches if length == longest for use in uses]
