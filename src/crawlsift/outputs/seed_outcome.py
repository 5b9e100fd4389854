"""How a seed fared, in a word and a sentence."""

from enum import StrEnum
from typing import NamedTuple

from crawlsift.capture import Reason
from crawlsift.frontier.scope import Seed
from crawlsift.page import Kind, Outcome, Page
from crawlsift.store import Collection
from crawlsift.units import format_count
from crawlsift.urls import duplicate_key

_BLOCKING_STATUSES = (401, 403, 407, 429, 451)


class SeedOutcome(StrEnum):
    COMPLETE = "complete"
    LIMITED = "limited"
    MOVED = "moved"
    GONE = "gone"
    BLOCKED = "blocked"
    FORBIDDEN = "forbidden"
    UNREACHABLE = "unreachable"


class SeedVerdict(NamedTuple):
    outcome: SeedOutcome
    note: str | None


def landing_page(collection: Collection, url: str) -> Page | None:
    """Return the record in which a URL's redirects end, as far as they were followed."""
    page = collection.records.latest(url)
    passed = set()
    while page and page.location and page.id not in passed:
        passed.add(page.id)
        page = collection.records.latest(page.location) or page
    return page


def judge_seed(seed: Seed, landing: Page | None, *, queued: int) -> SeedVerdict:
    if landing is not None and (trouble := _trouble_at_the_door(seed, landing)):
        return trouble
    if queued:
        note = f"{format_count(queued, 'URL')} still queued; the same command continues"
        return SeedVerdict(SeedOutcome.LIMITED, note)
    return SeedVerdict(SeedOutcome.COMPLETE, None)


def _trouble_at_the_door(seed: Seed, landing: Page) -> SeedVerdict | None:
    if landing.reason == Reason.ROBOTS:
        return SeedVerdict(SeedOutcome.FORBIDDEN, landing.detail)
    if landing.outcome in (Outcome.FAILED, Outcome.SKIPPED):
        return SeedVerdict(SeedOutcome.UNREACHABLE, f"{landing.reason}: {landing.detail}")
    url = landing.location or landing.url or seed.url
    if seed.follows_links and not seed.includes(url, duplicate_key(url)):
        note = f"redirects to {url}, outside its scope; make that the seed to crawl it"
        return SeedVerdict(SeedOutcome.MOVED, note)
    junk = {p.kind: p for p in landing.problems if p.makes_junk and p.kind is not Kind.TRUNCATED}
    if not junk:
        return None
    note = "; ".join(f"{kind}: {problem.evidence[0]}" for kind, problem in junk.items())
    if Kind.CAPTCHA in junk or landing.status in _BLOCKING_STATUSES:
        return SeedVerdict(SeedOutcome.BLOCKED, note)
    is_server_error = (landing.status or 0) >= 500
    return SeedVerdict(SeedOutcome.UNREACHABLE if is_server_error else SeedOutcome.GONE, note)
