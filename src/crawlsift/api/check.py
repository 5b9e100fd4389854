"""Verdicts on single pages, live or saved, without a collection."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from crawlsift.analysis.reading import with_reading
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.api.browsers import browser_for
from crawlsift.engine.archive_source import ArchiveSource, EndOfFile, Entry, read_entries
from crawlsift.engine.batcher import Batcher
from crawlsift.engine.loop import Engine
from crawlsift.engine.wakeup import Wakeup
from crawlsift.engine.work import WorkItem
from crawlsift.engine.workers import WorkerPool
from crawlsift.events import DamagedInput, Event, Notice
from crawlsift.options.declarations import Options
from crawlsift.options.settings import analysis_settings, other_schemes
from crawlsift.page import Page, Role
from crawlsift.seeds import seed_url
from crawlsift.urls import split
from crawlsift.warc.sources import InputFile, Segments, has_source_name

if TYPE_CHECKING:
    from crawlsift.engine.crawl import Environment


def check(
    targets: Sequence[str], options: Options, environment: "Environment | None" = None
) -> Iterator[Event]:
    """Yield each target's page, in order, or a notice of why there is none."""
    urls = {target: url for target in targets if (url := _as_url(target, options))}
    fetched = _fetch(list(urls.values()), options, environment) if urls else {}
    with ExitStack() as stack:
        pool = stack.enter_context(WorkerPool(analysis_settings(options, for_crawl=True), 0))
        engine = Engine(Batcher(pool, wakeup := Wakeup(time)), wakeup, time)
        if set(targets) - urls.keys() and (browser := browser_for(options, close_popups=False)):
            engine.browser = stack.enter_context(browser.offline(None, wakeup))
        files = {name: InputFile(Path(name)).unwrap() for name in targets if name not in urls}
        among = Segments(lambda: chain.from_iterable(files.values()))
        for target in targets:
            if target not in urls:
                entries = chain.from_iterable(
                    read_entries(file, file.name, 0, among) for file in files[target]
                )
                yield from engine.run(ArchiveSource(entries, partial(_events, pool.settings)))
            else:
                message = f"{target} was not requested, since its host is resting"
                yield fetched.get(urls[target]) or Notice("host", message)


def _as_url(target: str, options: Options) -> str | None:
    has_scheme = re.match(r"[a-z]+://", target, re.IGNORECASE)
    # A mistyped "page.html" must not be looked up as a host name.
    if not has_scheme and (Path(target).exists() or has_source_name(target.partition("/")[0])):
        return None
    try:
        return seed_url(target, other_schemes(options), keeps_route=options.browser != "never")
    except ValueError:
        return None


def _fetch(urls: list[str], options: Options, environment: "Environment | None") -> dict[str, Page]:
    """Return the page at the end of each URL's redirects."""
    # A saved page needs neither the crawler nor a store, and somebody is waiting.
    from crawlsift.engine.crawl import Environment, fetch_pages
    from crawlsift.store.collection import Collection
    from crawlsift.store.opt_outs import OptOuts

    if len({split(url).host for url in urls}) == len(urls):
        options = replace(options, delay=0)
    browser = browser_for(options, close_popups=False)
    with Collection.open_to_write(None) as scratch:
        pages = fetch_pages(
            scratch, urls, options, environment or Environment(), browser.live if browser else None
        )
        chains = {url: scratch.records.redirect_chain(url) for url in urls}
        # Unlike the stored records, these can show their blocks and their Markdown.
        by_id, opt_outs = {page.id: page for page in pages}, OptOuts(scratch)
        ends = {url: by_id.get(hops[-1].id, hops[-1]) for url, hops in chains.items() if hops}
        return {url: opt_outs.on_page(page) for url, page in ends.items()}


def _events(settings: AnalysisSettings, entries: list[Entry]) -> Iterator[Event]:
    for entry in entries:
        if isinstance(entry, DamagedInput):
            where = f"{entry.file}, offset {entry.offset}" if entry.offset else entry.file
            yield Notice("damage", f"{where}: {entry.message}")
        elif isinstance(entry, EndOfFile) and entry.signature:
            yield Notice("signature", str(entry.signature))
        elif (
            isinstance(entry, WorkItem) and entry.analysis and entry.analysis.page.role is Role.PAGE
        ):
            yield with_reading(entry.analysis.page, entry.capture, settings)
