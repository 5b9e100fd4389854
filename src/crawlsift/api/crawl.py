"""The crawl and the recrawl as jobs: which strategy, plug-ins and browser the engine gets."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial

from crawlsift.api.browsers import browser_for
from crawlsift.api.check import check
from crawlsift.api.flag_warnings import changes_from_last_run, misfits_of_crawl
from crawlsift.api.follow import asking
from crawlsift.api.job import Job
from crawlsift.api.patch import patch_job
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
from crawlsift.options.crawl_order import NO_SEEDS, CrawlOrder
from crawlsift.options.declarations import Options
from crawlsift.options.last_crawl import write_last_crawl
from crawlsift.options.settings import analysis_settings
from crawlsift.page import Kind
from crawlsift.store.collection import Collection
from crawlsift.store.spellings import Note
from crawlsift.summary.counts import Summary, summarize_crawl

_THE_REAL_WORLD = Environment()


def crawl_job(order: CrawlOrder, environment: Environment = _THE_REAL_WORLD) -> Job:
    if order.options.dask is not None:
        order = replace(order, options=with_shared_store(order.options))
    return Job(_Crawl(order, environment).as_job)


def recrawl_job(options: Options, environment: Environment = _THE_REAL_WORLD) -> Job:
    """Its seeds keep the scope that their crawl gave them."""
    # These need numpy, and a crawl's own process is smaller without.
    from crawlsift.features.recrawl.strategy import Recrawl
    from crawlsift.features.recrawl.summary import with_recrawl

    if options.collection is None:
        raise UsageError("a recrawl needs the folder of a collection")
    with Collection.open_to_read(options.collection, options.store) as collection:
        seeds = collection.seeds.all()
    if not seeds and options.only == (Kind.INCOMPLETE,):
        return patch_job(options, environment)
    if not seeds:
        raise CollectionError(
            f"{options.collection} holds an audit but no crawl; to fetch its pages, give their"
            " URLs to `crawlsift crawl --seed-file`. For what they lack, give --only incomplete"
        )
    options = replace(options, assets=any(seed.rules.assets for seed in seeds))
    return Job(_Crawl(CrawlOrder(NO_SEEDS, options), environment, Recrawl, with_recrawl).as_job)


def crawl_slice(
    options: Options, progress: Progress, should_stop: ShouldStop
) -> Generator[Event, None, Stop]:
    """One of the runs on a Dask worker. Whoever started them sums up."""
    crawl = _Crawl(CrawlOrder(NO_SEEDS, options), _THE_REAL_WORLD)
    run = partial(crawl.run, progress=progress, should_stop=should_stop)
    return with_restarts(run, options, _THE_REAL_WORLD.clock, should_stop)


@dataclass(slots=True)
class _Crawl:
    order: CrawlOrder
    environment: Environment
    strategy: StrategyFactory | None = None
    complete_summary: Callable[[Summary, Frontier, Stop], Summary] = lambda summary, *_: summary
    browser: BrowserFactory | None = None

    def __post_init__(self) -> None:
        """What is missing is told before any work is done. On Dask, the slices have the browser."""
        trusted_certificates(self.options.ca_file)
        if not self.options.dask and (browser := browser_for(self.options, close_popups=True)):
            self.browser = browser.live

    @property
    def options(self) -> Options:
        return self.order.options

    def as_job(self, job: Job) -> Generator[Event, None, None]:
        yield from (Notice("bad seed", str(bad)) for bad in self.order.seeds.bad)
        yield from (Notice("flags", warning) for warning in self.order.warnings)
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
        seeds, options, clock = self.order.seeds, self.options, self.environment.clock
        topic = topic_of_collection(collection, options, self._example_pages)
        settings = replace(
            analysis_settings(options, for_crawl=True), topic=topic, with_needs=options.assets
        )
        strategy = self.strategy or (partial(Focus, topic=topic) if topic else None)
        plugins: list[PluginFactory] = [Probes, FormSubmission]
        plugins += [Traps, JunkLinks, UrlRules] if options.guessing else []
        plugins += [MirrorSkipping] if options.skip_mirrors else []
        # This process keeps a core busy too.
        workers = max(1, usable_cores() - 1) if options.workers is None else options.workers
        with open_engine(collection, settings, workers, clock, progress) as (engine, recorder):
            changes = list(changes_from_last_run(collection, seeds, options)) if job else []
            follow = asking(options.follow, job) if options.follow is not None else None
            frontier = start_frontier(
                collection, seeds, options, clock, strategy=strategy, plugins=plugins, follow=follow
            )
            self._keep_for_the_next_run(collection)
            yield from changes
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
        summary = summarize_crawl(collection, stop, seeds.bad, options.fail_on, clock.time())
        job.conclude(collection, self.complete_summary(summary, frontier, stop))
        return stop

    def _keep_for_the_next_run(self, collection: Collection) -> None:
        if self.options.warc_info:  # For the WARCs of exports.
            collection.notes.put(Note.WARC_INFO, self.options.warc_info)
        if self.order.to_keep is not None and not collection.is_temporary:
            write_last_crawl(collection.path, self.order.seeds, self.order.to_keep)

    def _example_pages(self, targets: list[str]) -> list[Event]:
        browser = "never" if self.options.dask else self.options.browser
        options = replace(self.options, collection=None, store=None, browser=browser)
        pages = list(check(targets, options, self.environment))
        if any("://" in target for target in targets):
            self.environment.clock.sleep(options.delay)  # An example's host may be asked next.
        return pages
