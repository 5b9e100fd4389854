"""Verdicts on single pages, live or saved, without a collection."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.reading import with_reading
from crawlsift.analysis.safety import analyze_safely
from crawlsift.capture import Capture
from crawlsift.events import Event, Notice
from crawlsift.fetch.addresses import Resolver, system_resolver
from crawlsift.options.declarations import Options
from crawlsift.options.settings import analysis_settings, need_to_render, other_schemes
from crawlsift.page import Page, Role
from crawlsift.seeds import ScopeType, parse_seeds, seed_url
from crawlsift.urls import duplicate_key, split
from crawlsift.warc.sources import InputFile, has_source_name
from crawlsift.warc.unpacking import Damage

# A saved page needs neither the crawler nor the browser, and somebody is waiting.
if TYPE_CHECKING:
    from crawlsift.jobs.browsing import Browsing


def check(
    targets: Sequence[str], options: Options, resolver: Resolver = system_resolver
) -> Iterator[Event]:
    """Yield each target's page, in order, or a notice of why there is none."""
    options = replace(options, close_popups=bool(options.close_popups))
    urls = {target: url for target in targets if (url := _as_url(target, other_schemes(options)))}
    fetched = _fetch(list(urls.values()), options, resolver) if urls else {}
    with ExitStack() as stack:
        browsing = None
        if options.browser != "never" and set(targets) - urls.keys():
            from crawlsift.jobs.browsing import Browsing

            browsing = stack.enter_context(Browsing(options, close_popups=False))
        for target in targets:
            if target not in urls:
                yield from _read(Path(target), options, browsing)
            elif page := fetched.get(duplicate_key(urls[target])):
                yield page
            else:
                yield Notice("host", f"{target} was not requested, since its host is resting")


def _as_url(target: str, other_schemes: Sequence[str]) -> str | None:
    has_scheme = re.match(r"[a-z]+://", target, re.IGNORECASE)
    # A mistyped "page.html" must not be looked up as a host name.
    if not has_scheme and (Path(target).exists() or has_source_name(target.partition("/")[0])):
        return None
    try:
        return seed_url(target, other_schemes)
    except ValueError:
        return None


def _fetch(urls: list[str], options: Options, resolver: Resolver) -> dict[str, Page]:
    """A crawl of single pages, so that redirects, robots.txt and the guard all hold."""
    from crawlsift.api.crawl import CrawlJob

    one_per_host = len({split(url).host for url in urls}) == len(urls)
    options = replace(
        options,
        scope_type=ScopeType.PAGE,
        assets=False,
        probes=False,
        workers=0,
        delay=0 if one_per_host else options.delay,
    )
    job = CrawlJob(
        parse_seeds((("argument", url) for url in urls), other_schemes(options)),
        options,
        resolver=resolver,
    )
    # Unlike the stored records, these can show their blocks and their Markdown.
    pages = {event.id: event for event in job.events() if isinstance(event, Page)}
    assert job.summary is not None
    return {
        duplicate_key(seed.seed): pages.get(seed.landing.id, seed.landing)
        for seed in job.summary.seeds
        if seed.landing
    }


def _read(path: Path, options: Options, browsing: "Browsing | None") -> Iterator[Event]:
    for source in InputFile(path).unwrap():
        for item in source.read():
            if isinstance(item, Damage):
                where = f"{source.name}, offset {item.offset}" if item.offset else source.name
                yield Notice("damage", f"{where}: {item.message}")
            elif (page := _judge(item, options, browsing)).role is Role.PAGE:
                yield page


def _judge(capture: Capture, options: Options, browsing: "Browsing | None") -> Page:
    settings = analysis_settings(options)
    analyzer = partial(analyze_capture, settings=settings)
    analysis = analyze_safely(analyzer, capture)
    if browsing is not None and analysis.rendering_need >= need_to_render(options):
        capture = replace(capture, rendering=browsing.render(capture, lambda _: None))
        analysis = analyze_safely(analyzer, capture)
    return with_reading(analysis.page, capture, settings)
