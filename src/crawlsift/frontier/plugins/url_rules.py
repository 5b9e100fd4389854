"""Learning URL rules from duplicates, and checking that they hold.

What a rule covers is fetched last: the rule may be wrong for some pages, and a replay needs those
URLs anyway. Only variants that multiply without end, as with session ids, are skipped.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from crawlsift.capture import Reason
from crawlsift.events import Notice
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.plugin import Postponement, Result, Skip
from crawlsift.frontier.plugins.url_rewrites import (
    UrlPart,
    UrlRule,
    has_counterexample,
    reduce_url,
    rules_explaining,
)
from crawlsift.request import Priority, Request
from crawlsift.store.rules import Rule
from crawlsift.urls import duplicate_key, origin_of

_CONFIRMING_PAIRS = 10
# Ten variants of one page say something about that page only.
_FEWEST_PAGES = 2
_PAGES_THAT_SHOW_NO_END = 5
_PAGES_OF_HISTORY = 20_000
_MOST_REMEMBERED = 100_000
# Spot checks come thick while a rule is young, and thin out to one URL in this many.
_WIDEST_SPOT_CHECK_GAP = 100


class UrlRules:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._collection = collection = frontier.collection
        self._duplicates = collection.duplicates
        self._rules: dict[str, list[UrlRule]] = {}
        self._refuted = {r.name for r in collection.rules.of_kind(Reason.URL_RULE, holds=False)}
        self._support: dict[UrlRule, list[tuple[str, str]]] = defaultdict(list)
        self._group_by_reduced: dict[str, str] = {}
        self._covered: Counter[UrlRule] = Counter()
        self._minting_pages: Counter[UrlRule] = Counter()
        self._next_check: dict[UrlRule, float] = {}
        for stored in collection.rules.of_kind(Reason.URL_RULE):
            origin, part, old, new = stored.definition
            self._rules.setdefault(origin, []).append(UrlRule(origin, UrlPart(part), old, new))
        for origin in self._rules:
            self._recall(origin)

    def after_page(self, result: Result) -> list[Notice]:
        page, assets = result.page, result.analysis.outlinks.assets
        if not (result.is_page and page.ok) or not (self._rules or page.duplicate_of):
            return []
        key = duplicate_key(page.url or "")
        origin, group = origin_of(key), self._duplicates.of_key(key)
        if origin is None or group is None:
            return []
        rules = self._rules.get(origin, [])
        if rules and self._known_group(reduce_url(key, rules), group) != group:
            return [self._withdraw(rule, key) for rule in list(rules) if rule.rewrite(key) != key]
        if page.duplicate_of:
            self._minting_pages.update(r for r in rules if self._mints_variants(r, key, page.links))
        head = self._duplicates.key_of_head(group) if page.duplicate_of else key
        if origin_of(head) != origin:
            return []
        candidates = rules_explaining(reduce_url(key, rules), reduce_url(head, rules))
        if not candidates or self._leads_somewhere_new(
            [*page.links, *assets], [*rules, *candidates]
        ):
            return []
        return [notice for rule in candidates for notice in self._confirm(rule, key, group)]

    def before_request(self, request: Request) -> Skip | Postponement | None:
        if not self._rules:
            return None
        key = request.key
        rules = self._rules.get(origin_of(key) or "", [])
        reduced = reduce_url(key, rules)
        if reduced == key or self._known_group(reduced) is None:
            return None
        if not (Priority.lateness(request.priority) or request.hops):
            return Postponement()
        endless = (r for r in rules if self._minting_pages[r] >= _PAGES_THAT_SHOW_NO_END)
        rule = next((rule for rule in endless if rule.rewrite(key) != key), None)
        if rule is None:
            return None
        self._covered[rule] += 1
        if (count := self._covered[rule]) >= self._next_check.get(rule, 4):
            self._next_check[rule] = count + min(count / 2, _WIDEST_SPOT_CHECK_GAP)
            return None
        return Skip(Reason.URL_RULE, rule.name, rule.name)

    def _mints_variants(self, rule: UrlRule, key: str, links: Iterable[str]) -> bool:
        """Whether a variant links to other pages under yet another value, so that each breeds."""
        own_page, own_values = rule.rewrite(key), rule.values_in(key)
        return bool(own_values) and any(
            origin_of(link) == rule.origin
            and not rule.values_in(link) <= own_values
            and rule.rewrite(link) != own_page
            and self._known_group(reduce_url(link, self._rules[rule.origin])) is not None
            and not self._frontier.knows(link)
            for link in map(duplicate_key, links)
        )

    def _known_group(self, reduced: str, or_else: str | None = None) -> str | None:
        group = self._group_by_reduced.get(reduced) or self._duplicates.of_key(reduced) or or_else
        if group is not None:
            if len(self._group_by_reduced) >= _MOST_REMEMBERED:
                self._group_by_reduced.clear()
            self._group_by_reduced[reduced] = group
        return group

    def _leads_somewhere_new(self, links: list[str], rules: list[UrlRule]) -> bool:
        """The pages of a list or a gallery may share their text, and each hold something new."""
        keys = (duplicate_key(link) for link in links)
        own = (key for key in keys if origin_of(key) == rules[0].origin)
        knows = self._frontier.knows
        return not all(knows(key) or reduce_url(key, rules) != key for key in own)

    def _confirm(self, rule: UrlRule, key: str, group: str) -> list[Notice]:
        if rule.name in self._refuted or rule in self._rules.get(rule.origin, []):
            return []
        if len(self._support) >= _MOST_REMEMBERED:
            self._support.clear()
        support = self._support[rule]
        support.append((key, group))
        del support[: -10 * _CONFIRMING_PAIRS]
        if len(support) < _CONFIRMING_PAIRS or len({c for _, c in support}) < _FEWEST_PAGES:
            return []
        del self._support[rule]
        history = dict(self._duplicates.of_origin(rule.origin, _PAGES_OF_HISTORY))
        if has_counterexample(rule, self._rules.get(rule.origin, []), history):
            self._refuted.add(rule.name)
            return []
        self._rules.setdefault(rule.origin, []).append(rule)
        self._recall(rule.origin)
        examples = [key for key, _ in support[:3]]
        self._collection.rules.put(Rule(Reason.URL_RULE, rule.name, list(rule), examples))
        return [Notice("URL rule", rule.name)]

    def _withdraw(self, rule: UrlRule, counterexample: str) -> Notice:
        self._rules[rule.origin].remove(rule)
        self._refuted.add(rule.name)
        self._recall(rule.origin)
        self._collection.rules.withdraw(rule.name)
        self._frontier.requeue(rule.name)
        return Notice("URL rule", f"withdrawn, because of {counterexample}: {rule.name}")

    def _recall(self, origin: str) -> None:
        for key, group in self._duplicates.of_origin(origin, _PAGES_OF_HISTORY):
            self._group_by_reduced[reduce_url(key, self._rules[origin])] = group
