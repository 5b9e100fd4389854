"""Verdicts on single pages, live or saved, without a collection."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.frontier.scope import ScopeType
from crawlsift.frontier.seeds import parse_seeds, seed_url
from crawlsift.jobs.crawl.run import CrawlJob
from crawlsift.jobs.job import Event, Notice
from crawlsift.jobs.options import CrawlOptions
from crawlsift.jobs.workers import analyze_safely
from crawlsift.page import Page, Role
from crawlsift.urls import duplicate_key, split
from crawlsift.warc.sources import Source, has_source_name
from crawlsift.warc.unpacking import Damage


def check(targets: Sequence[str], options: CrawlOptions) -> Iterator[Event]:
    """Yield each target's page, in order, or a notice of why there is none."""
    urls = {target: url for target in targets if (url := _as_url(target))}
    fetched = _fetch(list(urls.values()), options) if urls else {}
    for target in targets:
        if target not in urls:
            yield from _read(Path(target))
        elif page := fetched.get(duplicate_key(urls[target])):
            yield page
        else:
            yield Notice("host", f"{target} was not requested, since its host asks for a rest")


def _as_url(target: str) -> str | None:
    has_scheme = re.match(r"https?://", target, re.IGNORECASE)
    # A mistyped "page.html" must not be looked up as a host name.
    if not has_scheme and (Path(target).exists() or has_source_name(target.partition("/")[0])):
        return None
    try:
        return seed_url(target)
    except ValueError:
        return None


def _fetch(urls: list[str], options: CrawlOptions) -> dict[str, Page | None]:
    """A crawl of single pages, so that redirects, robots.txt and the guard all hold."""
    one_per_host = len({split(url).host for url in urls}) == len(urls)
    options = replace(
        options,
        scope_type=ScopeType.PAGE,
        assets=False,
        workers=0,
        delay=0 if one_per_host else options.delay,
    )
    job = CrawlJob(parse_seeds(("argument", url) for url in urls), options)
    for _ in job.events():
        pass
    assert job.summary is not None
    return {duplicate_key(seed.seed): seed.landing for seed in job.summary.seeds}


def _read(path: Path) -> Iterator[Event]:
    for source in Source(path).unwrap():
        for item in source.read():
            if isinstance(item, Damage):
                where = f"{source.name}, offset {item.offset}" if item.offset else source.name
                yield Notice("damage", f"{where}: {item.message}")
            elif (page := analyze_safely(analyze_capture, item).page).role is Role.PAGE:
                yield page
