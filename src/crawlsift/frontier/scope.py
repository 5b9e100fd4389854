"""Which URLs belong to a crawl."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from crawlsift.analysis.side_effects import is_unsafe_link
from crawlsift.fetch.secrets import Secrets
from crawlsift.frontier.exclusions import Exclusions, Patterns
from crawlsift.frontier.nesting import is_too_deep
from crawlsift.page import Role
from crawlsift.request import FilterReason, Request
from crawlsift.seeds import ScopeRules, ScopeType
from crawlsift.store.collection import Collection
from crawlsift.urls import duplicate_key, is_http, registered_domain, split, without_www

MAX_NESTING = 5
"""Of sitemap indexes."""

MAX_TUNNELLING_DEPTH = 3
"""So many pages in a row that are off the topic are crossed."""


class Seed:
    """A start URL with the part of the web that it stands for."""

    def __init__(self, seed_id: int, url: str, rules: ScopeRules) -> None:
        self.id = seed_id
        self.url = url
        self.rules = rules
        self.key = duplicate_key(url)
        parts = split(self.key)
        self.site = without_www(parts.host)
        self._domain = without_www(parts.hostname)
        self._root = f"{parts.origin}/"
        self._target = parts.target
        self._folder = parts.path[: parts.path.rindex("/") + 1]
        wanted = {Role.ASSET: rules.assets, Role.SITEMAP: rules.sitemaps, Role.PROBE: rules.probes}
        self._unwanted_roles = {role for role, is_wanted in wanted.items() if not is_wanted}
        self._include = [re.compile(pattern) for pattern in rules.include]
        self._exclude = Patterns(rules.exclude) if rules.exclude else None

    @property
    def follows_links(self) -> bool:
        is_single_page = self.rules.scope_type is ScopeType.PAGE and not self._include
        return self.rules.depth != 0 and not is_single_page

    def pattern_against(self, url: str) -> str | None:
        return self._exclude.first_match(url) if self._exclude else None

    def wants(self, role: Role) -> bool:
        return role not in self._unwanted_roles

    def asks_for(self, url: str) -> bool:
        return any(pattern.search(url) for pattern in self._include)

    def includes(self, url: str, key: str) -> bool:
        return self._covers(key) or self.asks_for(url)

    def filter_reason(self, url: str, key: str, role: Role, depth: int) -> FilterReason | None:
        """Say why a URL does not belong to this seed, or return None if it does.

        Assets and sitemaps may lie anywhere, and so may the page to which the seed redirects.
        """
        if role in self._unwanted_roles or self.pattern_against(url) is not None:
            return FilterReason.EXCLUDED
        # The address guard sees only HTTP, so other schemes never leave their seed's host.
        if not (is_http(url) or (url.startswith(self._root) and role in (Role.PAGE, Role.FILE))):
            return FilterReason.OUT_OF_SCOPE
        if role is Role.ASSET:
            return FilterReason.TOO_DEEP if is_too_deep(depth) else None
        if role is Role.SITEMAP:
            return FilterReason.TOO_DEEP if depth > MAX_NESTING else None
        if depth == 0:
            return None
        if not self.includes(url, key):
            return FilterReason.OUT_OF_SCOPE
        if self.rules.depth is not None and depth > self.rules.depth:
            return FilterReason.TOO_DEEP
        return None

    def _covers(self, key: str) -> bool:
        parts = split(key)
        same_site = without_www(parts.host) == self.site
        match self.rules.scope_type:
            case ScopeType.PAGE:
                return same_site and parts.target == self._target
            case ScopeType.PREFIX:
                # "/docs" is how many people link to "/docs/".
                return same_site and (parts.path + "/").startswith(self._folder)
            case ScopeType.HOST:
                return same_site
            case ScopeType.DOMAIN:
                return f".{parts.hostname}".endswith(f".{registered_domain(self._domain)}")
            case ScopeType.ANY:
                return True


class Scope:
    """All seeds of a collection."""

    def __init__(
        self, seeds: Iterable[Seed], secrets: Secrets, exclusions: Exclusions | None = None
    ) -> None:
        self.exclusions = exclusions or Exclusions()
        self.seeds = {seed.id: seed for seed in seeds}
        self.seed_at = {seed.url: seed for seed in self.seeds.values()}
        self.secrets = secrets
        self.follow: Callable[[str], bool] | None = None
        """The caller's say in which links are followed."""
        self._by_site: dict[str, list[Seed]] = defaultdict(list)
        for seed in self.seeds.values():
            self._by_site[seed.site].append(seed)

    @classmethod
    def of(cls, collection: Collection, secrets: Secrets, exclude: Iterable[str] = ()) -> "Scope":
        seeds = (Seed(*seed) for seed in collection.seeds.all())
        return cls(seeds, secrets, Exclusions.of(collection, exclude))

    def check(self, request: Request, anchor_text: str = "") -> Request:
        """Return the request under the seed that takes it, or with the reason why none does."""
        if self.exclusions.rule_against(request.url):
            return request._replace(filtered=FilterReason.EXCLUDED)
        finder = self.seeds[request.seed_id]
        owner = self._owner(request, finder)
        if isinstance(owner, FilterReason):
            return request._replace(filtered=owner)
        if owner is not finder:
            request = request._replace(seed_id=owner.id, seed=owner.url)
        if self.is_unsafe(request.url, anchor_text) and not owner.asks_for(request.url):
            return request._replace(filtered=FilterReason.UNSAFE)
        if request.tunnelling_depth > MAX_TUNNELLING_DEPTH:
            return request._replace(filtered=FilterReason.OFF_TOPIC)
        if self.is_declined(request):
            return request._replace(filtered=FilterReason.DECLINED)
        return request

    def is_declined(self, request: Request) -> bool:
        """The caller has named the seeds, and a page that it wants needs its assets."""
        if self.follow is None or request.is_seed or not request.may_be_page:
            return False
        return not self.follow(request.url)

    def exclusion_of(self, url: str, seed: Seed | None) -> str | None:
        """Name the exclusion that forbids a request, be it in the queue or not."""
        if (rule := self.exclusions.rule_against(url)) or seed is None:
            return rule
        if self._is_retired(seed) and (url == seed.url or not self._heir_to(url)):
            return f"the retired seed {seed.url}"
        pattern = seed.pattern_against(url)
        return None if pattern is None else f"--exclude {pattern}"

    def excludes(self, request: Request) -> bool:
        return self.exclusion_of(request.url, self.seed_at.get(request.seed or "")) is not None

    def is_unsafe(self, url: str, anchor_text: str = "") -> bool:
        """Whether a request might act in the user's name, as by signing out or deleting."""
        is_signed_in = bool(self.secrets) and self.secrets.has_any_for(url)
        return is_signed_in and is_unsafe_link(url, anchor_text)

    def _owner(self, request: Request, finder: Seed) -> Seed | FilterReason:
        """Each page is read once, so where seeds overlap, its links count for all of them."""
        link = request.url, request.key, request.role, request.depth
        if self._is_retired(finder):
            if (heir := self._heir_to(request.url)) is None:
                return FilterReason.EXCLUDED
            finder = heir
        reason = finder.filter_reason(*link)
        if reason is FilterReason.OUT_OF_SCOPE:
            others = self._live_seeds_on_site_of(request.key)
            return next((seed for seed in others if not seed.filter_reason(*link)), reason)
        return reason or finder

    def _heir_to(self, url: str) -> Seed | None:
        """What a retired seed has found stays in the crawl if another seed stands for it too."""
        key = duplicate_key(url)
        others = (s for s in self._live_seeds_on_site_of(key) if s.pattern_against(url) is None)
        return next((seed for seed in others if seed.includes(url, key)), None)

    def _live_seeds_on_site_of(self, key: str) -> list[Seed]:
        seeds = self._by_site.get(without_www(split(key).host), ())
        return [seed for seed in seeds if not self._is_retired(seed)]

    def _is_retired(self, seed: Seed) -> bool:
        return self.exclusions.has_retired(seed.key)
