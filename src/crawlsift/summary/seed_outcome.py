"""How a seed fared: in a word, with the reason, and with what to do next."""

import shlex
from collections import Counter
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from crawlsift.capture import Reason
from crawlsift.frontier.scope import Seed
from crawlsift.page import Kind, Outcome, Page, Role, Sign, signs_of
from crawlsift.store.spellings import HostStatus
from crawlsift.summary.left_out import LeftOut
from crawlsift.summary.tls_advice import tls_advice
from crawlsift.units import format_count
from crawlsift.urls import duplicate_key, split


class SeedOutcome(StrEnum):
    COMPLETE = "complete"
    PARTIAL = "partial"
    LIMITED = "limited"
    BLOCKED = "blocked"
    PARKED = "parked"
    GONE = "gone"
    MOVED = "moved"
    UNREACHABLE = "unreachable"
    FORBIDDEN = "forbidden"
    EXCLUDED = "excluded"


class SeedVerdict(NamedTuple):
    outcome: SeedOutcome
    reason: str
    next_step: str | None
    has_failures: bool = False

    @property
    def is_bad(self) -> bool:
        """A guess has most likely left out junk, and a failure surely a page."""
        return self.has_failures or self.outcome not in _FINE


_FINE = (SeedOutcome.COMPLETE, SeedOutcome.PARTIAL, SeedOutcome.LIMITED, SeedOutcome.EXCLUDED)
_BLOCKING_STATUSES = (403, 407, 429, 451)
# Words of a notice, or cues of the lexicon. The first that applies counts.
_STATUS_BY_WORD = {
    **dict.fromkeys(("404", "missing"), 404),
    **dict.fromkeys(("403", "denied", "forbidden", "blocked", "unauthorized"), 403),
    **dict.fromkeys(("500", "502", "503", "outage", "failure", "unavailable"), 503),
}
_START_OF_A_NOTICE = 200
_FEW_PAGES = 4
_LAST_DATE = 2**32  # A Crawl-delay can be any number.
_TRY_LATER = "Run the same command later."
_ASK_FOR_ACCESS = (
    "Ask the site to let crawlsift in, or run the same command later with more --delay."
)
_LOG_IN = "If you may enter, give valid --cookies, --auth or --header, and run the same command."
_STEPS_BY_FAILURE: dict[str | None, str] = {
    Reason.DNS: "Check the spelling; the domain may have expired.",
    Reason.PROXY: "Check --proxy, or the variables http_proxy and https_proxy.",
    Reason.TIMEOUT: "Run the same command later, or with a longer --timeout.",
    Reason.PRIVATE_ADDRESS: "If that is meant, give --allow-private.",
    Reason.TOO_MANY_REDIRECTS: "See where the URL leads in a browser.",
    Reason.BAD_REDIRECT: "See where the URL leads in a browser.",
}
_BY_HOST_STATUS = {
    HostStatus.BLOCKING: (
        SeedOutcome.BLOCKED,
        "the host began to answer with walls",
        _ASK_FOR_ACCESS,
    ),
    HostStatus.LOGGED_OUT: (SeedOutcome.BLOCKED, "the login was lost", _LOG_IN),
    HostStatus.DOWN: (SeedOutcome.UNREACHABLE, "the host stopped serving", _TRY_LATER),
}
_BY_KIND = {
    Kind.PLACEHOLDER: (SeedOutcome.PARKED, "Look for the site's new address."),
    Kind.CAPTCHA: (SeedOutcome.BLOCKED, _ASK_FOR_ACCESS),
    Kind.LOGIN_WALL: (SeedOutcome.BLOCKED, _LOG_IN),
    Kind.PAYWALL: (SeedOutcome.BLOCKED, _LOG_IN),
    Kind.CONSENT_WALL: (SeedOutcome.BLOCKED, "Run the same command with --browser always."),
}


def judge_seed(
    seed: Seed,
    chain: list[Page],
    *,
    exclusion: str | None,
    good_pages: int,
    problems: Counter[str],
    out_of_scope: int,
    queued: int,
    status: HostStatus | None,
    rests_until: float | None,
    left_out: LeftOut,
    lacks_archives: bool,
) -> SeedVerdict:
    if exclusion and not queued:
        step = "`crawlsift exclude` lists the standing exclusions, and --remove lifts one."
        if exclusion.startswith("--"):
            step = "To crawl it, run the same command without that pattern."
        return SeedVerdict(SeedOutcome.EXCLUDED, f"it falls under {exclusion}", step)
    if chain and (verdict := _judge_own_page(seed, chain, leads_on=good_pages > 0)):
        return verdict
    if queued:
        return _judge_unfinished(queued, status, rests_until)
    if lacks_archives:
        reason = "WARCs of this collection are missing or cut"
        return SeedVerdict(SeedOutcome.PARTIAL, reason, "See the damaged input.", has_failures=True)
    if left_out:
        has_failures = bool(left_out.failures.causes)
        return SeedVerdict(SeedOutcome.PARTIAL, str(left_out), left_out.next_step, has_failures)
    return _judge_finished(seed, chain, good_pages, problems, out_of_scope)


def _judge_finished(
    seed: Seed, chain: list[Page], good_pages: int, problems: Counter[str], out_of_scope: int
) -> SeedVerdict:
    """Every URL in scope was tried, which may still be less than the user has hoped for."""
    if chain and chain[-1].role is Role.FILE and out_of_scope and not good_pages:
        reason = "what it lists lies outside its scope"
        return SeedVerdict(SeedOutcome.COMPLETE, reason, "To crawl that, give --scope-type host.")
    if chain and _evidence_by_kind(chain[-1]).keys() == {Kind.UNRENDERED}:
        reason = "its page is a script shell, so there may be more"
        step = "Run recrawl with --only unrendered --browser always."
        return SeedVerdict(SeedOutcome.COMPLETE, reason, step)
    if chain and Sign.NOFOLLOW in signs_of(chain[-1]) and good_pages <= 1 and seed.follows_links:
        step = f"If the owner agrees, run the same command with {_ignoring(chain[-1])}."
        return SeedVerdict(
            SeedOutcome.COMPLETE, "its page asks that its links not be followed", step
        )
    if problems[Kind.ERROR] > max(good_pages, _FEW_PAGES):
        reason = "every URL in scope was tried, but most pages have the problem error"
        step = "See the report. To ask for them again, run recrawl with --only error."
        return SeedVerdict(SeedOutcome.COMPLETE, reason, step)
    if lacking := problems[Kind.INCOMPLETE]:
        reason = f"resources are missing on {format_count(lacking, 'page')}"
        step = "See the report. To ask for those again, run recrawl with --only incomplete."
        return SeedVerdict(SeedOutcome.COMPLETE, reason, step)
    return SeedVerdict(SeedOutcome.COMPLETE, "every URL in scope was tried", None)


def with_advice_on_post(verdict: SeedVerdict, example: str) -> SeedVerdict:
    step = (
        f"Pages such as {example} ask for data by POST, which was blocked; if content is missing,"
        " run recrawl with --browser always --browser-post."
    )
    return verdict._replace(next_step=f"{verdict.next_step or ''} {step}".strip())


def _judge_unfinished(
    queued: int, status: HostStatus | None, rests_until: float | None
) -> SeedVerdict:
    left = f"{format_count(queued, 'URL')} still queued"
    if status is not None:
        outcome, cause, step = _BY_HOST_STATUS[status]
        return SeedVerdict(outcome, f"{cause}; {left}", step)
    if rests_until is not None:
        moment = datetime.fromtimestamp(min(rests_until + 60, _LAST_DATE), UTC)
        reason = f"the host asks to be left alone until {moment:%Y-%m-%d %H:%M} UTC; {left}"
        return SeedVerdict(SeedOutcome.LIMITED, reason, "Run the crawl again after that.")
    step = "Run the crawl again to continue; if it reached a limit, raise that."
    return SeedVerdict(SeedOutcome.LIMITED, left, step)


def _judge_own_page(seed: Seed, chain: list[Page], *, leads_on: bool) -> SeedVerdict | None:
    landing = chain[-1]
    if landing.reason == Reason.ROBOTS:
        step = f"Ask the owner; with their leave, give {_ignoring(landing)}."
        return SeedVerdict(SeedOutcome.FORBIDDEN, "robots.txt forbids it", step)
    if landing.outcome in (Outcome.FAILED, Outcome.SKIPPED):
        step = _STEPS_BY_FAILURE.get(landing.reason, _TRY_LATER)
        if landing.reason == Reason.ROBOTS_UNAVAILABLE and "falls under" in (landing.detail or ""):
            step = f"Lift that exclusion or, with the owner's leave, give {_ignoring(landing)}."
        elif landing.reason == Reason.TLS:
            step = tls_advice(landing)
        return SeedVerdict(SeedOutcome.UNREACHABLE, f"{landing.reason}: {landing.detail}", step)
    junk = _evidence_by_kind(landing)
    for kind, (outcome, step) in _BY_KIND.items():
        if kind in junk and not leads_on:
            return SeedVerdict(outcome, f"{kind}: {junk[kind]}", step)
    if error := junk.get(Kind.ERROR):
        status = _status_meant_by(landing) if landing.status == 200 else landing.status
        return _judge_error(status, f"error: {error}")
    if error := _evidence_by_kind(chain[0]).get(Kind.ERROR):
        return _judge_error(None, f"error: {error}")
    url = landing.location or landing.url or seed.url
    if seed.follows_links and not seed.includes(url, duplicate_key(url)):
        reason = f"redirects to {url}, outside its scope"
        return SeedVerdict(SeedOutcome.MOVED, reason, "To crawl that site, make it the seed.")
    return None


def _judge_error(status: int | None, reason: str) -> SeedVerdict:
    if status == 401:
        return SeedVerdict(SeedOutcome.BLOCKED, reason, _LOG_IN)
    if status in _BLOCKING_STATUSES:
        return SeedVerdict(SeedOutcome.BLOCKED, reason, _ASK_FOR_ACCESS)
    if (status or 0) >= 500:
        return SeedVerdict(SeedOutcome.UNREACHABLE, reason, _TRY_LATER)
    return SeedVerdict(SeedOutcome.GONE, reason, "Look for the page's new address.")


def _status_meant_by(notice: Page) -> int | None:
    """Go by what the page itself says first."""
    # Imported here so that a run without such a seed never loads the detectors.
    from crawlsift.analysis.problems.lexicon import find_cues, words_of

    words = words_of(f"{notice.title or ''} {(notice.text or '')[:_START_OF_A_NOTICE]}")
    said = {*words, *find_cues(words)}
    return next((status for word, status in _STATUS_BY_WORD.items() if word in said), None)


def _ignoring(page: Page) -> str:
    return f"--ignore-robots {shlex.quote(split(page.url or '').host)}"


def _evidence_by_kind(page: Page) -> dict[Kind, str]:
    return {p.kind: "; ".join(p.evidence[:2]) for p in page.problems if p.makes_junk}
