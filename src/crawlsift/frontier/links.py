"""Where an answer leads: its redirect, its links, frames and assets, or a sitemap's entries."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from crawlsift.analysis.soft_errors import is_made_up
from crawlsift.analysis.uses import Use
from crawlsift.capture import Capture
from crawlsift.discovery import Hop
from crawlsift.events import Notice
from crawlsift.frontier.error_page_links import ErrorPageLinks
from crawlsift.frontier.import_maps import SeedImports
from crawlsift.frontier.nesting import FRAMES, SCRIPTS, nesting_of
from crawlsift.frontier.plugin import Result
from crawlsift.frontier.politeness import retry_after
from crawlsift.frontier.robots_cache import RobotsCache
from crawlsift.frontier.scope import Scope
from crawlsift.frontier.sitemaps import has_root_of_sitemap, read_sitemap, unpack_sitemap
from crawlsift.frontier.streams import StreamBudget
from crawlsift.frontier.walls import is_missing
from crawlsift.media import guess_role, may_be_html, role_of_link
from crawlsift.options.declarations import Options
from crawlsift.options.settings import ignores_robots_of
from crawlsift.page import Kind, Outcome, Page, Role, junk_kinds
from crawlsift.request import FilterReason, Request
from crawlsift.store.collection import Collection
from crawlsift.urls import is_http, parent_folders, split
from crawlsift.wire.codings import decode_body

MAX_REDIRECTS = 20
"""As in browsers (Fetch standard, section 4.4)."""

# Such a page lacks its content, but what links it has are the site's real ones.
_KINDS_WITH_REAL_LINKS = {
    *(Kind.TRUNCATED, Kind.UNRENDERED, Kind.LOGIN_WALL, Kind.CONSENT_WALL, Kind.PAYWALL)
}
# Most links of a page are the site's navigation, which need not reach the database again.
_RECENT_LINKS = 50_000
_SITEMAP_BATCH = 500
# Modules that a server makes up could double in number at each step of a long chain.
_DEEP_MODULES = SCRIPTS[5:]
_MOST_DEEP_MODULES = 20_000


def has_real_links(page: Page, depth: int) -> bool:
    """A whole site hangs on its seed, so a seed's links get the benefit of the doubt."""
    if not page.has_content or (page.status or 0) >= 400 or page.role is Role.PROBE:
        return False
    return depth == 0 or junk_kinds(page) <= _KINDS_WITH_REAL_LINKS


def redirect_from(request: Request, page: Page) -> Request | None:
    """Return the next hop, if there is one to take. Where a probe is sent is its answer."""
    if page.outcome is not Outcome.REDIRECT or not page.location or request.hops >= MAX_REDIRECTS:
        return None
    if request.role is Role.PROBE and not is_made_up(split(page.location).path):
        return None
    discovery = request.leads_to(Hop.REDIRECT)
    return request._replace(url=page.location, hops=request.hops + 1, id=None, discovery=discovery)


def _looks_like_sitemap(capture: Capture) -> bool:
    """A plain list of URLs shows only by its name that it is one."""
    if guess_role(capture.url) is Role.SITEMAP:
        return True
    return has_root_of_sitemap(unpack_sitemap(decode_body(capture.headers, capture.body)).data)


def _due_at(redirect: Capture) -> float:
    """A redirect's Retry-After is the wait before its target."""
    sent_at = (
        redirect.fetched_at.timestamp() + (redirect.duration or 0) if redirect.fetched_at else 0
    )
    seconds = retry_after(redirect, sent_at)
    return sent_at + seconds if seconds else 0


def _is_framed(request: Request) -> bool:
    """Whether a page was first met as a frame, or as where one redirects to."""
    path = (request.discovery.hop_path or "").rstrip(Hop.REDIRECT)
    return request.may_be_page and path.endswith(Hop.EMBED)


def _folder_above(page: Request, url: str, depth: int) -> Request:
    """It counts as found where the page was, which has no row in the queue yet."""
    found = page.discovery
    path = None if found.hop_path is None else found.hop_path[:-1] + Hop.INFERRED
    guess = found._replace(depth=depth, hop_path=path)
    return page._replace(url=url, role=Role.PAGE, depth=depth, hints=None, discovery=guess)


class LinkExtractor:
    """Gives requests that the scope has checked, and none that it gave a moment ago."""

    def __init__(
        self,
        collection: Collection,
        scope: Scope,
        robots: RobotsCache,
        options: Options,
        *,
        repeats_links: bool,
    ) -> None:
        self._seeds = collection.seeds
        self._scope = scope
        self._robots = robots
        self._options = options
        self._repeats_links = repeats_links
        self._error_page_links = ErrorPageLinks()
        self.streams = StreamBudget(options.max_body_size)
        self._imports = SeedImports(collection.notes)
        self._deep_modules: Counter[int] = Counter()
        self._recent: dict[tuple[str, int, Role | None], tuple[int, bool]] = {}

    def batches(
        self, result: Result, capture: Capture, notices: list[Notice]
    ) -> Iterator[list[Request]]:
        """Yield one batch, be it empty, or for a long sitemap several."""
        request, page = result.request, result.page
        notices += self.streams.count(request, capture)
        if page.outcome is Outcome.REDIRECT:
            hop = redirect_from(request, page)
            yield self._redirected(hop._replace(not_before=_due_at(capture))) if hop else []
        elif not has_real_links(page, request.depth):
            result.is_junk = True
            # A frame may be too slight for a page, and is still part of the one around it.
            is_shown = _is_framed(request) and page.status == 200
            embedded = self._embedded(result, result.analysis.outlinks.frames) if is_shown else []
            yield self._sitemaps_of_origin(result) + self._links_of_junk(result) + embedded
        elif self._is_sitemap(result, capture):
            yield self._sitemaps_of_origin(result)
            yield from self._sitemap_entries(result, capture, notices)
        else:
            yield self._sitemaps_of_origin(result) + self._links(result)

    def folders_above(self, requests: Iterable[Request]) -> list[Request]:
        """Path ascent: the folders above a page often list pages that nothing links to."""
        return [
            self._scope.check(_folder_above(page, url, depth))
            for page in requests
            if page.may_be_page
            and not page.filtered
            and self._scope.seeds[page.seed_id].rules.ascend
            for url in parent_folders(page.url)
            if self._is_news(
                (url, page.seed_id, None), depth := max(page.depth, 1), page.is_trusted
            )
        ]

    def _redirected(self, hop: Request) -> list[Request]:
        checked = self._scope.check(hop)
        if checked.filtered and _is_framed(hop):
            return [checked, self._scope.check(hop._replace(role=Role.ASSET, depth=1))]
        return [checked]

    def _links_of_junk(self, result: Result) -> list[Request]:
        """They are not remembered as recent, since a good page may yet name them too."""
        page, seed_id = result.page, result.request.seed_id
        if page.role is Role.PROBE and is_made_up(result.request.url):
            self._error_page_links.learn(page)
        if not result.is_page:
            return []
        if not self._may_follow(result):
            return self._unfollowed(result, page.links, FilterReason.NOFOLLOW)
        if Kind.CAPTCHA in junk_kinds(page):  # They are the gatekeeper's, and not the site's.
            return self._unfollowed(result, page.links, FilterReason.CAPTCHA_LINK)
        made_up = self._error_page_links.made_up_by(page) if is_missing(page) else set()
        anchors = result.analysis.outlinks.anchors
        return self._unfollowed(result, sorted(made_up), FilterReason.INVALID) + [
            self._scope.check(result.link_to(url), anchors.get(url, ""))
            for url in page.links
            if url not in made_up and (url, seed_id, None) not in self._recent
        ]

    def _unfollowed(self, result: Result, urls: Iterable[str], why: FilterReason) -> list[Request]:
        """They are remembered, so that ``why`` can tell of them."""
        seed_id, anchors = result.request.seed_id, result.analysis.outlinks.anchors
        return [
            result.link_to(url)._replace(
                filtered=FilterReason.UNSAFE
                if self._scope.is_unsafe(url, anchors.get(url, ""))
                else why
            )
            for url in urls
            if (url, seed_id, None) not in self._recent
        ]

    def _may_follow(self, result: Result) -> bool:
        nofollow = result.analysis.outlinks.nofollow
        return not nofollow or ignores_robots_of(self._options, result.request.url)

    def _links(self, result: Result) -> list[Request]:
        request, outlinks = result.request, result.analysis.outlinks
        if outlinks.invalid:
            self._seeds.count(request.seed_id, invalid_links=outlinks.invalid)
        result.follows_links = self._may_follow(result)
        if request.role is Role.ASSET:
            is_error_page = outlinks.is_of_html and request.depth not in FRAMES
            return [] if is_error_page else self._embedded(result, outlinks.frames)
        depth = request.depth + 1
        if result.follows_links:
            pages = self._requests(result, result.page.links, None, depth)
        else:
            pages = self._unfollowed(result, result.page.links, FilterReason.NOFOLLOW)
        frames = self._requests(result, outlinks.frames, Role.PAGE, depth)
        # A frame that is not a page of this crawl is still needed to replay the one around it.
        return [*pages, *frames, *self._embedded(result, (f.url for f in frames if f.filtered))]

    def _embedded(self, result: Result, frames: Iterable[str]) -> list[Request]:
        request, outlinks = result.request, result.analysis.outlinks
        modules = self._imports.modules_for(request.seed_id, outlinks)
        uses = {**dict.fromkeys(modules, Use.SCRIPT), **outlinks.uses}
        parent = request.depth if request.role is Role.ASSET else 0
        requests: list[Request] = []
        for url, use in (uses | dict.fromkeys(frames, Use.FRAME)).items():
            nesting = nesting_of(use, parent)
            is_deep = nesting in _DEEP_MODULES
            if is_deep and self._deep_modules[request.seed_id] >= _MOST_DEEP_MODULES:
                nesting = SCRIPTS.stop
            found = self._requests(result, [url], Role.ASSET, nesting)
            self._deep_modules[request.seed_id] += is_deep * len(found)
            requests += found
        return requests

    def _sitemaps_of_origin(self, result: Result) -> list[Request]:
        """They are looked for at the first page of the crawl's own scope on an origin."""
        request, seed = result.request, self._scope.seeds[result.request.seed_id]
        default = f"{split(request.url).origin}/sitemap.xml"
        is_first = (default, seed.id, Role.SITEMAP) not in self._recent
        is_sound = (
            result.is_novel or request.is_trusted
        ) and result.page.outcome is not Outcome.FAILED
        if not (is_first and is_sound and request.may_be_page and is_http(request.url)):
            return []
        if not (
            seed.rules.sitemaps and seed.follows_links and seed.includes(request.url, request.key)
        ):
            return []
        return self._requests(
            result, [*self._robots.sitemaps(request.url), default], Role.SITEMAP, 1
        )

    def _is_sitemap(self, result: Result, capture: Capture) -> bool:
        """One that is a seed, or that a page links to as well, was queued as a page."""
        request = result.request
        is_file = self._options.sitemaps and not may_be_html(result.page.media_type)
        is_seed = is_file and request.is_seed and _looks_like_sitemap(capture)
        return request.role is Role.SITEMAP or (
            is_file and (is_seed or request.url in self._robots.sitemaps(request.url))
        )

    def _sitemap_entries(
        self, result: Result, capture: Capture, notices: list[Notice]
    ) -> Iterator[list[Request]]:
        sitemap = result.request
        content = decode_body(capture.headers, capture.body)
        if capture.truncated:
            content = replace(content, cut="its download was cut short")
        content = unpack_sitemap(content)
        entries = read_sitemap(content.data, sitemap.url)
        to_sitemap, to_page = sitemap.leads_to(Hop.INFERRED), sitemap.leads_to(Hop.LINK, 1)
        while batch := list(islice(entries, _SITEMAP_BATCH)):
            listed = [
                Request(
                    entry.url,
                    Role.SITEMAP if entry.is_sitemap else role_of_link(entry.url),
                    sitemap.seed_id,
                    sitemap.seed,
                    referrer_id=sitemap.id,
                    depth=sitemap.depth + 1 if entry.is_sitemap else 1,
                    hints=entry.hints,
                    discovery=to_sitemap if entry.is_sitemap else to_page,
                )
                for entry in batch
                if entry.url
            ]
            self._seeds.count(sitemap.seed_id, invalid_links=len(batch) - len(listed))
            yield list(map(self._scope.check, listed))
        if fault := content.cut or content.error:
            message = f"the sitemap {sitemap.url} is not read to its end: {fault}"
            notices.append(Notice("sitemap", message))

    def _requests(
        self, result: Result, urls: Iterable[str], role: Role | None, depth: int
    ) -> list[Request]:
        seed_id = result.request.seed_id
        anchors = result.analysis.outlinks.anchors if role is None else {}
        is_trusted = result.is_novel or role in (Role.ASSET, Role.SITEMAP)
        return [
            self._scope.check(result.link_to(url, role, depth), anchors.get(url, ""))
            for url in urls
            if self._is_news((url, seed_id, role), depth, is_trusted)
        ]

    def _is_news(self, link: tuple[str, int, Role | None], depth: int, is_trusted: bool) -> bool:
        if link[2] is None and self._repeats_links:
            return True
        known_depth, was_trusted = self._recent.get(link, (depth + 1, False))
        if known_depth <= depth and was_trusted >= is_trusted:
            return False
        if len(self._recent) >= _RECENT_LINKS:
            self._recent.clear()
        self._recent[link] = (min(depth, known_depth), was_trusted or is_trusted)
        return True
