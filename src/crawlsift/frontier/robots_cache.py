"""Getting and keeping each origin's robots.txt (RFC 9309, sections 2.3 and 2.4)."""

from collections.abc import Callable
from dataclasses import replace

from crawlsift.capture import Capture, Failure, Reason
from crawlsift.clock import Clock
from crawlsift.discovery import OF_A_SEED, Hop
from crawlsift.frontier.politeness import back_off, is_worth_retrying
from crawlsift.frontier.scope import Scope
from crawlsift.options.declarations import Options
from crawlsift.options.settings import ignores_robots_of
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.robots import (
    MAX_ROBOTS_REDIRECTS,
    ROBOTS_LIFETIME,
    RobotsRules,
    robots_content,
)
from crawlsift.store.collection import Collection
from crawlsift.store.spellings import rule_name
from crawlsift.urls import is_http, split

_CACHE_SIZE = 2000
# A host's whole queue hangs on this one file, so a server that is only unwell gets extra chances.
_EXTRA_RETRIES_FOR_SERVER_ERRORS = 1
_SECONDS_UNAVAILABLE = 600


class RobotsCache:
    """A request for robots.txt is sent by whoever holds its URL's host, also after a redirect."""

    def __init__(
        self,
        collection: Collection,
        scope: Scope,
        options: Options,
        clock: Clock,
        requeue: Callable[[str], None],
    ) -> None:
        """``requeue`` gives back the URLs that a robots.txt forbade before it changed."""
        self._hosts = collection.hosts
        self._scope = scope
        self._options = options
        self._clock = clock
        self._requeue = requeue
        self._known: dict[str, tuple[float, RobotsRules | Failure]] = {}
        self._wanted: dict[str, Request] = {}

    def lookup(self, request: Request) -> RobotsRules | Failure | Request:
        """Return the rules for a request, or why there are none, or what to request first."""
        origin = split(request.url).origin
        if answer := self._answer(origin):
            return answer
        # A seed's probe is sent before the seed, but it is the seed that brings us to the site.
        is_for_seed = request.role is Role.PROBE and request.discovery.hop_path == Hop.INFERRED
        seed = Request(request.seed or "", Role.PAGE, discovery=OF_A_SEED)
        first = Request(
            f"{origin}/robots.txt",
            Role.ROBOTS,
            seed=request.seed,
            discovery=(seed if is_for_seed else request).leads_to(Hop.PREREQUISITE),
        )
        return self._wanted.setdefault(origin, first)

    def wanted_for(self, origin: str) -> Request | None:
        """Return the next request on the way to an origin's rules, if they are still open."""
        return self._wanted.get(origin)

    def sitemaps(self, url: str) -> list[str]:
        """Return those that the robots.txt of a URL's origin announces."""
        rules = self._answer(origin := split(url).origin)
        return rules.sitemaps(origin) if isinstance(rules, RobotsRules) else []

    def receive(self, origin: str, capture: Capture, now: float) -> None:
        """Take in the answer to the request that :meth:`lookup` asked for."""
        request = self._wanted[origin]
        target = capture.redirect_target
        if target and request.hops < MAX_ROBOTS_REDIRECTS and not self._is_excluded_page(target):
            discovery = request.leads_to(Hop.REDIRECT)
            self._wanted[origin] = request._replace(
                url=target, hops=request.hops + 1, discovery=discovery
            )
            return
        content = robots_content(capture)
        if isinstance(content, Failure) and self._may_retry(request, capture):
            not_before = now + back_off(request.attempts)
            self._wanted[origin] = request._replace(
                hops=0, attempts=request.attempts + 1, not_before=not_before
            )
        else:
            self._conclude(origin, content, now)

    def settle_without_request(self, origin: str, now: float) -> bool:
        """A redirect may lead to a host that is excluded, or to a robots.txt that is known."""
        url = self._wanted[origin].url
        target = split(url).origin
        # A pattern such as "\.txt$" is not meant for this file, but one for the whole host is.
        if rule := self._scope.exclusions.rule_against(f"{target}/"):
            failure = Failure(Reason.ROBOTS_UNAVAILABLE, f"its host falls under {rule}")
            self._conclude(origin, failure, now)
        elif url == f"{target}/robots.txt" and (answer := self._answer(target)):
            if isinstance(answer, Failure):
                self._conclude(origin, answer, now)
            elif stored := self._hosts.robots(target):
                self._conclude(origin, stored[1], stored[0])
        return origin not in self._wanted

    def _is_excluded_page(self, target: str) -> bool:
        """A redirect to a home or sign-in page says that there is no robots.txt, unasked too."""
        is_page = "robots" not in split(target).target.lower()
        return is_page and self._scope.exclusions.rule_against(target) is not None

    def _answer(self, origin: str) -> RobotsRules | Failure | None:
        if not is_http(origin):
            return RobotsRules()
        if origin not in self._known and (stored := self._hosts.robots(origin)):
            fetched_at, content = stored
            self._remember(origin, fetched_at + ROBOTS_LIFETIME, RobotsRules(content))
        expires, answer = self._known.get(origin, (0, None))
        return answer if self._clock.time() < expires and origin not in self._wanted else None

    def _conclude(self, origin: str, content: bytes | Failure, fetched_at: float) -> None:
        url, now = self._wanted.pop(origin).url, self._clock.time()
        if isinstance(content, Failure):
            if split(url).origin != origin:
                content = replace(content, detail=f"robots.txt leads to {url}: {content.detail}")
            self._remember(origin, now + _SECONDS_UNAVAILABLE, self._fallback(origin, content))
            return
        if (earlier := self._hosts.robots(origin)) and earlier[1] != content:
            self._requeue(rule_name(Reason.ROBOTS, split(f"{origin}/").host))
        self._hosts.put_robots(origin, fetched_at, content)
        expires = max(fetched_at + ROBOTS_LIFETIME, now + _SECONDS_UNAVAILABLE)
        self._remember(origin, expires, RobotsRules(content))

    def _may_retry(self, request: Request, capture: Capture) -> bool:
        retries = self._options.retries
        if capture.failure is not None:
            return is_worth_retrying(capture) and request.attempts < retries
        if ignores_robots_of(self._options, request.url) or not retries:
            return False
        is_server_error = (capture.status or 0) >= 429
        return request.attempts < retries + is_server_error * _EXTRA_RETRIES_FOR_SERVER_ERRORS

    def _fallback(self, origin: str, failure: Failure) -> RobotsRules | Failure:
        if stored := self._hosts.robots(origin):
            return RobotsRules(stored[1])
        return RobotsRules() if ignores_robots_of(self._options, f"{origin}/") else failure

    def _remember(self, origin: str, expires: float, answer: RobotsRules | Failure) -> None:
        self._known.pop(origin, None)
        if len(self._known) >= _CACHE_SIZE:
            del self._known[next(iter(self._known))]
        self._known[origin] = (expires, answer)
