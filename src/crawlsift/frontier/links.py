"""From what was fetched to what is queued next."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from crawlsift.analysis.result import Analysis
from crawlsift.analysis.side_effects import is_unsafe_link
from crawlsift.analysis.soft_errors import SiteContext
from crawlsift.capture import Capture
from crawlsift.events import Notice
from crawlsift.features.focus.model import LEAST_RELEVANCE, LONGEST_DETOUR
from crawlsift.fetch.secrets import Secrets
from crawlsift.frontier.plugins.probes import Prober, probe_at
from crawlsift.frontier.priority import Course
from crawlsift.frontier.scope import Scope, ScopeReason, Seed
from crawlsift.frontier.sitemaps import SitemapEntry, read_sitemap, unpack_sitemap
from crawlsift.media import role_of_link
from crawlsift.page import Page, Role
from crawlsift.request import Candidate, Task
from crawlsift.store.collection import Collection
from crawlsift.store.queue import State
from crawlsift.urls import duplicate_key, is_http, parent_folders, split
from crawlsift.wire.codings import decode_body

# Most links of a page are the site's navigation, which need not reach the database again.
_RECENT_LINKS = 50_000
_SITEMAP_BATCH = 2000


class Discovery:
    def __init__(
        self, collection: Collection, scope: Scope, course: Course, secrets: Secrets
    ) -> None:
        self._collection = collection
        self._queue = collection.queue
        self._scope = scope
        self._course = course
        self._secrets = secrets
        self._seed_ids = {seed.url: seed.id for seed in scope.seeds.values()}
        self._prober = Prober()
        self._recent: dict[tuple[str, int, Role | None], tuple[int, bool]] = {}

    def add_seeds(self) -> None:
        for seed in self._scope.seeds.values():
            url, role = seed.url, role_of_link(seed.url)
            start = Candidate(url=url, key=duplicate_key(url), role=role, seed_id=seed.id, depth=0)
            probes = self._prober.for_seed(seed) if role is Role.PAGE else []
            self._queue.add([*map(self._judged, probes), start, *self._above([start], seed)])

    def apply_changed_scope(self) -> None:
        """Judge again every URL that is not fetched yet: a limit may be wider, a trap excluded."""
        for batch in self._queue.unfetched():
            changed = [
                judged
                for old in batch
                if (old.depth or old.hops or old.role is Role.PROBE)
                and (old.refusal is not ScopeReason.UNSAFE or self._is_asked_for(old))
                and (judged := self._judged(old)).refusal != old.refusal
            ]
            self._queue.refuse(changed)
            self._queue.add([candidate for candidate in changed if not candidate.refusal])

    def follow_redirect(self, task: Task, location: str) -> None:
        hop = Candidate(
            url=location,
            key=duplicate_key(location),
            role=task.role,
            seed_id=task.seed_id,
            depth=task.depth,
            hops=task.hops + 1,
            referrer_id=task.referrer_id,
            is_vouched=task.is_vouched,
            detour=task.detour,
        )
        self._admit([self._judged(hop)], task)

    def request_soon(self, url: str, source: Task) -> None:
        """Queue a page ahead of the others, as the target of a redirect is."""
        self.follow_redirect(replace(source, role=Role.PAGE, depth=1, hops=0, is_vouched=True), url)

    def follow_links(
        self, task: Task, analysis: Analysis, links: Iterable[str], *, vouches: bool
    ) -> None:
        seed, outlinks = self._scope.seeds[task.seed_id], analysis.outlinks
        pages = self._candidates(links, task, task.depth + 1, vouches=vouches)
        if self._secrets:
            pages = [self._if_safe(link, outlinks.anchors.get(link.url, "")) for link in pages]
        if analysis.page.relevance is not None and analysis.page.relevance < LEAST_RELEVANCE:
            pages = [_on_a_detour(link, task.detour + 1) for link in pages]
        frames = self._candidates(outlinks.frames, task, task.depth + 1, Role.PAGE, vouches=vouches)
        # A frame that is not a page of this crawl is still needed to replay the one around it.
        embedded = (*outlinks.assets, *(frame.url for frame in frames if frame.refusal))
        nesting = task.depth + 1 if task.role is Role.ASSET else 1
        assets = self._candidates(embedded, task, nesting, Role.ASSET)
        self._admit([*pages, *frames, *assets], task, analysis)
        if vouches and not task.is_vouched:  # Its origin has earned the probe that it was denied.
            self._queue.add(list(map(self._judged, self._prober.for_origins([task.url], seed))))
        if outlinks.invalid:
            self._collection.seeds.count(seed.id, invalid_links=outlinks.invalid)

    def wants_sitemaps(self, task: Task) -> bool:
        """Whether this is the first page of the crawl's own scope on its origin."""
        seed = self._scope.seeds[task.seed_id]
        return (
            seed.rules.sitemaps
            and is_http(task.url)
            and seed.follows_links
            and (_default_sitemap(task), seed.id, Role.SITEMAP) not in self._recent
            and seed.includes(task.url, duplicate_key(task.url))
        )

    def add_sitemaps(self, task: Task, announced: list[str]) -> None:
        urls = [*announced, _default_sitemap(task)]
        self._admit(self._candidates(urls, task, 1, Role.SITEMAP), task)

    def follow_sitemap(self, task: Task, capture: Capture) -> list[Notice]:
        content = decode_body(capture.headers, capture.body)
        if capture.truncated:
            content = replace(content, cut="its download was cut short")
        content = unpack_sitemap(content)
        entries = read_sitemap(content.data, task.url)
        while batch := list(islice(entries, _SITEMAP_BATCH)):
            found = [self._listed(entry, entry.url, task) for entry in batch if entry.url]
            self._admit(found, task)
            self._collection.seeds.count(task.seed_id, invalid_links=len(batch) - len(found))
        if fault := content.cut or content.error:
            return [Notice("sitemap", f"the sitemap {task.url} is not read to its end: {fault}")]
        return []

    def note_loaded(self, asset: Capture) -> None:
        """Keep what the browser has loaded from being fetched again for its page's sake."""
        seed_id = self._seed_ids.get(asset.seed or "")
        if seed_id is None:
            return
        url, key = asset.url, duplicate_key(asset.url)
        self._queue.add([Candidate(url=url, key=key, role=Role.ASSET, seed_id=seed_id, depth=1)])
        if (task := self._queue.find_queued(url)) and task.role is Role.ASSET:
            self._queue.finish(task, State.DONE)

    def probe_if_in_doubt(self, task: Task, page: Page, knowledge: SiteContext) -> None:
        probes = self._prober.for_doubt(page, knowledge, self._scope.seeds[task.seed_id])
        self._queue.add(list(map(self._judged, probes)))

    def probe_at(self, url: str, source: Task) -> None:
        self._queue.add([self._judged(probe_at(url, self._scope.seeds[source.seed_id]))])

    def probe_again(self, probe: Task) -> None:
        probes = self._prober.for_variation(probe.url, self._scope.seeds[probe.seed_id])
        self._queue.add(list(map(self._judged, probes)))

    def probe_after_change(self, task: Task, page: Page, knowledge: SiteContext) -> None:
        probes = self._prober.for_relaunch(page, knowledge, self._scope.seeds[task.seed_id])
        self._queue.add(list(map(self._judged, probes)))

    def _admit(
        self, found: list[Candidate], source: Task, analysis: Analysis | None = None
    ) -> None:
        """A new origin's probe goes first, so that its answer is there for the first page."""
        seed = self._scope.seeds[source.seed_id]
        trusted = (c.url for c in found if c.role is Role.PAGE and c.is_vouched and not c.refusal)
        probes = map(self._judged, self._prober.for_origins(trusted, seed))
        placed = self._course.place([*found, *self._above(found, seed)], source, analysis)
        self._queue.add([*probes, *placed])

    def _listed(self, entry: SitemapEntry, url: str, sitemap: Task) -> Candidate:
        candidate = Candidate(
            url=url,
            key=duplicate_key(url),
            role=Role.SITEMAP if entry.is_sitemap else role_of_link(url),
            seed_id=sitemap.seed_id,
            depth=sitemap.depth + 1 if entry.is_sitemap else 1,
            referrer_id=sitemap.id,
            hints=entry.hints,
        )
        return self._judged(candidate)

    def _candidates(
        self,
        urls: Iterable[str],
        source: Task,
        depth: int,
        role: Role | None = None,
        *,
        vouches: bool = True,
    ) -> list[Candidate]:
        return [
            self._judged(
                Candidate(
                    url=url,
                    key=duplicate_key(url),
                    role=role or role_of_link(url),
                    seed_id=source.seed_id,
                    depth=depth,
                    referrer_id=source.id,
                    is_vouched=vouches,
                )
            )
            for url in urls
            if self._is_news(url, source.seed_id, role, depth, vouches)
        ]

    def _above(self, found: Iterable[Candidate], seed: Seed) -> list[Candidate]:
        """Path ascent: the folders above a page often list pages that nothing links to."""
        if not seed.rules.ascend:
            return []
        return [
            self._judged(
                replace(
                    page, url=url, key=duplicate_key(url), role=Role.PAGE, depth=depth, hints=None
                )
            )
            for page in found
            if page.refusal is None and page.role in (Role.PAGE, Role.FILE)
            for url in parent_folders(page.url)
            if self._is_news(url, seed.id, None, depth := max(page.depth, 1), page.is_vouched)
        ]

    def _is_news(
        self, url: str, seed_id: int, role: Role | None, depth: int, vouches: bool
    ) -> bool:
        if role is None and self._course.rejudges_links:
            return True
        known_depth, was_vouched = self._recent.get((url, seed_id, role), (depth + 1, False))
        if known_depth <= depth and was_vouched >= vouches:
            return False
        if len(self._recent) >= _RECENT_LINKS:
            self._recent.clear()
        self._recent[url, seed_id, role] = (min(depth, known_depth), was_vouched or vouches)
        return True

    def _judged(self, found: Candidate) -> Candidate:
        finder = self._scope.seeds[found.seed_id]
        owner = self._scope.owner(found.url, found.key, found.role, found.depth, finder)
        if isinstance(owner, ScopeReason):
            return replace(found, refusal=owner)
        if owner is not finder or found.refusal is not None:
            found = replace(found, seed_id=owner.id, refusal=None)
        return self._if_safe(found) if self._secrets else found

    def _if_safe(self, link: Candidate, anchor_text: str = "") -> Candidate:
        is_signed_in = link.refusal is None and self._secrets.has_any_for(link.url)
        if is_signed_in and is_unsafe_link(link.url, anchor_text) and not self._is_asked_for(link):
            return replace(link, refusal=ScopeReason.UNSAFE)
        return link

    def _is_asked_for(self, link: Candidate) -> bool:
        return self._scope.seeds[link.seed_id].asks_for(link.url)


def _on_a_detour(link: Candidate, detour: int) -> Candidate:
    refusal = ScopeReason.OFF_TOPIC if detour > LONGEST_DETOUR else None
    return replace(link, detour=detour, refusal=link.refusal or refusal)


def _default_sitemap(task: Task) -> str:
    return f"{split(task.url).origin}/sitemap.xml"
