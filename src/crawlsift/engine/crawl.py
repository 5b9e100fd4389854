"""Running the engine on a frontier: first over what a crash left behind, then over the web."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace

from crawlsift.clock import Clock
from crawlsift.engine.archive import Archive
from crawlsift.engine.archive_source import ArchiveSource, Entry
from crawlsift.engine.assembly import open_engine
from crawlsift.engine.fetch_source import FetchSource
from crawlsift.engine.loop import Engine
from crawlsift.engine.wakeup import Wakeup
from crawlsift.engine.work import RenderStage, WorkItem
from crawlsift.events import Event, Notice, Progress, Stop
from crawlsift.fetch.addresses import AddressGuard, Resolver, system_resolver
from crawlsift.fetch.http import HttpFetcher
from crawlsift.fetch.schemes import Fetchers
from crawlsift.fetch.settings import ClientSettings
from crawlsift.fetch.trust import trusted_certificates
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.politeness import LONG_REST
from crawlsift.frontier.priority import Strategy
from crawlsift.frontier.resuming import start_frontier
from crawlsift.options.declarations import Options
from crawlsift.options.settings import analysis_settings, other_fetchers, other_schemes
from crawlsift.page import Page
from crawlsift.seeds import ScopeType, parse_seeds
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import with_payload
from crawlsift.urls import EVERY_HOST, split

BrowserFactory = Callable[[FetchSource, Wakeup], AbstractContextManager[RenderStage]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Environment:
    """What a crawl is given of the outside world."""

    clock: Clock = time
    resolver: Resolver = system_resolver
    trusted_hosts: Sequence[str] | None = None
    """They may be at private addresses. By default, the hosts of the seeds."""


class _OneVisit(Strategy):
    retries_failures = False  # Somebody is waiting.

    def __init__(self, *, reads_tdmrep: bool) -> None:
        self.reads_tdmrep = reads_tdmrep


def run_crawl(
    engine: Engine,
    frontier: Frontier,
    environment: Environment,
    *,
    browser: BrowserFactory | None = None,
    should_stop: Callable[[], Stop | None] = lambda: None,
) -> Generator[Event, None, Stop]:
    """Return why URLs are left in the queue, should any be."""
    assert engine.recorder is not None
    collection, options = frontier.collection, frontier.options
    yield from _rests_from_earlier_runs(frontier)
    with ExitStack() as stack:
        archive = stack.enter_context(Archive(collection, options, _warc_info(options)))
        http = stack.enter_context(_http_fetcher(frontier, environment))
        fetchers = Fetchers(http, other_fetchers(options), options.timeout)
        size_limit = (
            options.size_limit or math.inf
        ) + archive.size * frontier.strategy.limits_this_run
        source = FetchSource(
            frontier,
            fetchers,
            engine.wakeup,
            engine.recorder,
            engine.progress,
            lambda: should_stop() or (Stop.SIZE_LIMIT if archive.size >= size_limit else None),
        )
        engine = replace(engine, archive=archive)
        stage = stack.enter_context(browser(source, engine.wakeup)) if browser else None
        try:
            yield from engine.run(_uncommitted(archive, source))
            http.add_cookies(collection.cookies.unexpired(frontier.clock.time()))
            yield from replace(engine, browser=stage).run(source)
            if collection.is_shared:  # Other runs may have died meanwhile.
                yield from engine.run(_uncommitted(archive, source))
        except GeneratorExit:
            source.close()
            engine.checkpoint()
            raise
        source.close()
        yield from engine.checkpoint()
    assert source.stopped_by is not None
    return source.stopped_by


def fetch_pages(
    collection: Collection,
    urls: Iterable[str],
    options: Options,
    environment: Environment,
    browser: BrowserFactory | None = None,
    *,
    reads_tdmrep: bool = True,
) -> list[Page]:
    """Fetch single pages into a scratch collection, under robots.txt, politeness and the guard."""
    options = replace(options, scope_type=ScopeType.PAGE, depth=0, assets=False, probes=False)
    seeds = parse_seeds(
        (("argument", url) for url in urls), other_schemes(options), keeps_routes=True
    )
    settings, clock = analysis_settings(options, for_crawl=True), environment.clock
    deadline = clock.time() + (options.time_limit or math.inf)

    def should_stop() -> Stop | None:
        return Stop.TIME_LIMIT if clock.time() >= deadline else None

    with open_engine(collection, settings, 0, clock, Progress()) as (engine, recorder):
        visit = _OneVisit(reads_tdmrep=reads_tdmrep)
        frontier = start_frontier(collection, seeds, options, clock, strategy=lambda _: visit)
        events = list(
            run_crawl(engine, frontier, environment, browser=browser, should_stop=should_stop)
        )
        recorder.finalize(lambda: False)
    return [event for event in events if isinstance(event, Page)]


def _uncommitted(archive: Archive, source: FetchSource) -> ArchiveSource:
    """What a dead run has archived goes the way of a fresh answer, and is not fetched again."""
    frontier = source.frontier
    items = (
        WorkItem(with_payload(frontier.collection, capture), request=frontier.find_queued(capture))
        for capture in archive.uncommitted()
    )

    def finish(entries: list[Entry]) -> Iterator[Event]:
        for entry in entries:
            yield from source.done(entry) if isinstance(entry, WorkItem) else ()

    return ArchiveSource(items, finish)


def _rests_from_earlier_runs(frontier: Frontier) -> Iterator[Notice]:
    """Without a word, a run that waits out a Retry-After would seem to hang."""
    now = frontier.clock.time()
    for host, until in frontier.collection.hosts.resting_past(now + LONG_REST).items():
        yield Notice("host", f"{host} is left alone for {until - now:,.0f} s more")


def _warc_info(options: Options) -> list[tuple[str, str]]:
    ignored = ", ".join(options.ignore_robots)
    robots = f"obey, except on {ignored}" if ignored else "obey"
    contacts = dict.fromkeys(field.value for field in options.header if not field.is_secret)
    return [
        ("http-header-user-agent", options.user_agent),
        *(("http-header-from", contact) for contact in contacts),
        ("robots", "ignore" if EVERY_HOST in options.ignore_robots else robots),
        *options.warc_info,
    ]


def _http_fetcher(frontier: Frontier, environment: Environment) -> HttpFetcher:
    options, scope, collection = frontier.options, frontier.scope, frontier.collection
    settings = ClientSettings(
        user_agent=options.user_agent,
        timeout=options.timeout,
        proxy=options.proxy,
        certificates=trusted_certificates(options.ca_file),
        secrets=scope.secrets.for_seeds(scope.seed_at),
        insecure=options.insecure,
        is_excluded=lambda url: scope.exclusions.rule_against(url) is not None,
        may_send=collection.is_alive if collection.is_shared else None,
    )
    trusted = environment.trusted_hosts
    if trusted is None:
        trusted = [split(url).hostname for url in scope.seed_at]
    guard = AddressGuard(trusted, allow_private=options.allow_private)
    return HttpFetcher(settings, guard, environment.resolver)
