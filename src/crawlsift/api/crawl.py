"""The crawl and the recrawl as jobs: which strategy, plug-ins and browser the engine gets."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial

from crawlsift.api.browsers import browser_for
from crawlsift.api.check import check
from crawlsift.api.flag_warnings import misfits_of_crawl
from crawlsift.api.job import Job
from crawlsift.engine.assembly import open_engine
from crawlsift.engine.crawl import BrowserFactory, Environment, run_crawl
from crawlsift.engine.workers import usable_cores
from crawlsift.errors import CollectionError, UsageError
from crawlsift.events import Event, Notice, Progress, Stop
from crawlsift.features.cluster.crawl import ShouldStop, run_slices, with_shared_store
from crawlsift.features.cluster.restarts import with_restarts
from crawlsift.features.focus.strategy import Focus
from crawlsift.features.focus.topics import topic_of_collection
from crawlsift.features.forms.plugin import FormSubmission
from crawlsift.features.mirrors.plugin import MirrorSkipping
from crawlsift.fetch.trust import trusted_certificates
from crawlsift.frontier.frontier import Frontier, PluginFactory, StrategyFactory
from crawlsift.frontier.plugins.junk_links import JunkLinks
from crawlsift.frontier.plugins.probes import Probes
from crawlsift.frontier.plugins.traps import Traps
from crawlsift.frontier.plugins.url_rules import UrlRules
from crawlsift.frontier.resuming import start_frontier
from crawlsift.options.declarations import Options
from crawlsift.options.settings import analysis_settings
from crawlsift.seeds import SeedList
from crawlsift.store.collection import Collection
from crawlsift.summary.counts import Summary, summarize_crawl

_THE_REAL_WORLD = Environment()


def crawl_job(seeds: SeedList, options: Options, environment: Environment = _THE_REAL_WORLD) -> Job:
    if options.dask is not None:
        options = with_shared_store(options)
    if not seeds.urls and (seeds.bad or not options.store):
        causes = "".join(f"\n  {bad}" for bad in seeds.bad[:20])
        raise UsageError(f"no usable seed; give at least one http or https URL{causes}")
    return Job(_Crawl(seeds, options, environment).as_job)


def recrawl_job(options: Options, environment: Environment = _THE_REAL_WORLD) -> Job:
    """Its seeds keep the scope that their crawl gave them."""
    # These need numpy, and a crawl's own process is smaller without.
    from crawlsift.features.recrawl.strategy import Recrawl
    from crawlsift.features.recrawl.summary import with_recrawl

    if options.collection is None:
        raise UsageError("a recrawl needs the folder of a collection")
    with Collection.open_to_read(options.collection, options.store) as collection:
        seeds = collection.seeds.all()
    if not seeds:
        raise CollectionError(
            f"{options.collection} holds an audit but no crawl; to fetch its pages, give their"
            " URLs to `crawlsift crawl --seed-file`"
        )
    options = replace(options, assets=any(seed.rules.assets for seed in seeds))
    return Job(_Crawl(SeedList((), ()), options, environment, Recrawl, with_recrawl).as_job)


def crawl_slice(
    options: Options, progress: Progress, should_stop: ShouldStop
) -> Generator[Event, None, Stop]:
    """One of the runs on a Dask worker. Whoever started them sums up."""
    crawl = _Crawl(SeedList((), ()), options, _THE_REAL_WORLD)
    run = partial(crawl.run, progress=progress, should_stop=should_stop)
    return with_restarts(run, options, _THE_REAL_WORLD.clock, should_stop)


@dataclass(slots=True)
class _Crawl:
    seeds: SeedList
    options: Options
    environment: Environment
    strategy: StrategyFactory | None = None
    complete_summary: Callable[[Summary, Frontier, Stop], Summary] = lambda summary, *_: summary
    browser: BrowserFactory | None = None

    def __post_init__(self) -> None:
        """What is missing is told before any work is done. On Dask, the slices have the browser."""
        trusted_certificates(self.options.ca_file)
        if not self.options.dask and (browser := browser_for(self.options, close_popups=True)):
            self.browser = browser.live

    def as_job(self, job: Job) -> Generator[Event, None, None]:
        yield from (Notice("bad seed", str(bad)) for bad in self.seeds.bad)
        clock = self.environment.clock
        deadline = clock.time() + (self.options.time_limit or math.inf)

        def should_stop() -> Stop | None:
            if job.is_interrupted():
                return Stop.INTERRUPT
            return Stop.TIME_LIMIT if clock.time() >= deadline else None

        run = partial(self.run, progress=job.progress, should_stop=should_stop, job=job)
        yield from with_restarts(run, self.options, clock, should_stop)

    def run(
        self,
        collection: Collection,
        progress: Progress,
        should_stop: ShouldStop,
        job: Job | None = None,
    ) -> Generator[Event, None, Stop]:
        options, clock = self.options, self.environment.clock
        topic = topic_of_collection(collection, options, self._example_pages)
        settings = replace(analysis_settings(options, for_crawl=True), topic=topic)
        strategy = self.strategy or (partial(Focus, topic=topic) if topic else None)
        plugins: list[PluginFactory] = [Probes, FormSubmission]
        plugins += [Traps, JunkLinks, UrlRules] if options.guessing else []
        plugins += [MirrorSkipping] if options.skip_mirrors else []
        # This process keeps a core busy too.
        workers = max(1, usable_cores() - 1) if options.workers is None else options.workers
        with open_engine(collection, settings, workers, clock, progress) as (engine, recorder):
            frontier = start_frontier(
                collection, self.seeds, options, clock, strategy=strategy, plugins=plugins
            )
            if options.dask is not None:
                stop = yield from run_slices(
                    crawl_slice, options, collection, progress, should_stop
                )
            else:
                yield from misfits_of_crawl(collection, options, settings)
                stop = yield from run_crawl(
                    engine,
                    frontier,
                    self.environment,
                    browser=self.browser,
                    should_stop=should_stop,
                )
            if job is None:
                return stop
            recorder.finalize(job.is_interrupted)
        # The workers have ended, and their memory is better used for the report.
        summary = summarize_crawl(collection, stop, self.seeds.bad, options.fail_on, clock.time())
        job.conclude(collection, self.complete_summary(summary, frontier, stop))
        return stop

    def _example_pages(self, targets: list[str]) -> list[Event]:
        browser = "never" if self.options.dask else self.options.browser
        options = replace(self.options, collection=None, store=None, browser=browser)
        pages = list(check(targets, options, self.environment))
        if any("://" in target for target in targets):
            self.environment.clock.sleep(options.delay)  # An example's host may be asked next.
        return pages
