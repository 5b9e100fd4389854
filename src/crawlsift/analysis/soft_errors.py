"""Soft errors that no word gives away, and that show only beside the rest of their site."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import lru_cache

from crawlsift.analysis.result import Analysis
from crawlsift.analysis.served import Served, have_one_title, is_reply_like
from crawlsift.analysis.volatile import without_echo, without_stamps
from crawlsift.page import Kind, Outcome, Page, Problem, Severity, Sign, signs_of, with_signs
from crawlsift.urls import duplicate_key, split, web_url, without_www

PERIOD = timedelta(days=45)
"""Sites get rebuilt, so what one capture shows says nothing about another that is further off."""
FEWEST_UNRELATED_URLS = 5
_EVIDENCE = {
    Sign.TEXT_OF_MADE_UP_URL: "same text as this host's reply to a made-up URL",
    Sign.SHELL_OF_MADE_UP_URL: "same script shell as this host's reply to a made-up URL",
    Sign.WALL: "same answer as for other URLs at the time, in place of their own pages",
    Sign.TEXT_OF_HOME_PAGE: "same text as the home page, as have many unrelated URLs of this host",
    Sign.TEXT_OF_MANY_URLS: "same short text as many unrelated URLs of this host",
    Sign.REDIRECT_HOME: "a deep link that redirects to the home page",
    Sign.REDIRECT_OF_MADE_UP_URL: "redirects to where a made-up URL does",
}

_MADE_UP_NAME = re.compile(r"/crawlsift-no-such-page-[0-9a-f]{8}")
_ASKED_AT_A_WALL = "-now"
_LONGEST_NOTICE = 1500
_ONE_OCCASION = timedelta(days=1)
_LENGTH_TOLERANCE = 0.15
_LENGTH_OF_TEASERS = 300
_SCORE_OF_A_WALL = 0.95
_ECHOES_OF_THE_URL = 3
_HOME_PATH = re.compile(
    r"(?:[a-z]{2}(?:[-_][a-z]{2})?(?:/|$))?(?:(?:index|default|home|start|main)(?:\.\w+)?/?)?",
    re.IGNORECASE,
)
# These lead home by design, once they have done their work.
_ACTION_PATH = re.compile(r"log-?(?:in|out|off)|sign-?(?:in|out)|lang|locale|cookie", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteContext:
    """What else is known of a page's origin."""

    probes: Sequence[Analysis] = ()
    lookalikes: Sequence[str] = ()
    """The URLs that had the page's :func:`likeness` in its period."""
    homes: frozenset[str] = frozenset()
    """The keys of where the root and other folders redirect to. A fallback shows one of these."""
    served: Callable[[Page], Served | None] = lambda _: None
    """Gives what the server sent for a record, if that is still at hand."""


def made_up_url(folder: str, occasion: str) -> str:
    """Name a page that cannot exist. The same occasion gives the same name, so it is asked once."""
    seed = f"{split(folder).path} {occasion}".encode()
    return f"{folder}crawlsift-no-such-page-{hashlib.blake2b(seed, digest_size=4).hexdigest()}"


def made_up_url_at_a_wall(origin: str, occasion: str) -> str:
    """Its name keeps a wall from being taken for a variant of the host's usual reply."""
    return made_up_url(f"{origin}/", occasion) + _ASKED_AT_A_WALL


def is_usual_probe_of_root(probe: Page) -> bool:
    return _folder_of(probe) == "/" and not _was_asked_at_a_wall(probe)


def _was_asked_at_a_wall(probe: Page) -> bool:
    return (probe.url or "").endswith(_ASKED_AT_A_WALL)


def is_made_up(url: str) -> bool:
    return _MADE_UP_NAME.search(url) is not None


def likeness(page: Page) -> int | None:
    """Return a number that pages share if they differ only as one notice does between URLs."""
    return _likeness(page.url, page.title, page.text) if page.text else None


@lru_cache(maxsize=1)  # Storing a page and judging it both ask.
def _likeness(url: str | None, title: str | None, text: str) -> int:
    if len(text) <= _LONGEST_NOTICE:
        text = without_stamps(without_echo(text, url))
    sample = f"{title}\n{len(text)}\n{text[:_LONGEST_NOTICE]}{text[-_LONGEST_NOTICE:]}"
    return int.from_bytes(hashlib.blake2b(sample.encode(errors="replace"), digest_size=7).digest())


def judge_in_site(seen: Analysis, site: SiteContext, *, threshold: float = 0) -> Page:
    """Return the page with what its site gives away about it. Judging twice changes nothing."""
    page = seen.page
    url = web_url(page.url or "")
    if url is None or (page.status or 200) >= 400:
        return page
    if page.outcome is Outcome.REDIRECT:
        finding = _suspect_redirect(page, url, site)
    elif page.text is None or _is_home(url, "/") or duplicate_key(url) in site.homes:
        finding = None
    else:
        finding = _like_a_probe(seen, url, site) or _shared_text(page, site)
    return _with_finding(page, *finding) if finding and finding[0] >= threshold else page


def as_wall(page: Page) -> Page:
    """Return the record of a capture that the crawl has shown to be a wall."""
    return _with_finding(page, _SCORE_OF_A_WALL, Sign.WALL)


def may_be_reply(seen: Analysis, probe: Analysis) -> bool:
    """Tell by their records alone whether a page is worth comparing with a probe's answer."""
    if probe.page.text is None or (probe.page.status or 200) >= 400:
        return False
    echoes = _ECHOES_OF_THE_URL * len(f"{seen.page.url}{probe.page.url}")
    slack = _LENGTH_TOLERANCE * probe.length + _LENGTH_OF_TEASERS + echoes
    return abs(seen.length - probe.length) <= slack and have_one_title(seen.page, probe.page)


def without_site_findings(page: Page) -> Page:
    """Undo :func:`judge_in_site`, for a copy of the page at another URL."""
    signs = signs_of(page)
    findings = [signs.pop(sign) for sign in _EVIDENCE if sign in signs]
    if not findings:
        return page
    problems = tuple(
        replace(problem, evidence=evidence)
        for problem in page.problems
        if (evidence := tuple(line for line in problem.evidence if line not in findings))
    )
    is_ok = not any(problem.makes_junk for problem in problems)
    return with_signs(replace(page, problems=problems, ok=is_ok), signs)


def _probes_for(page: Page, url: str, site: SiteContext) -> list[Analysis]:
    """Return the probes that speak for a page's folder and time."""
    path = split(url).path
    return [
        probe
        for probe in site.probes
        if path.startswith(folder := _folder_of(probe.page))
        and not _is_home(url, folder)
        and _are_within(page, probe.page, PERIOD)
    ]


def _like_a_probe(seen: Analysis, url: str, site: SiteContext) -> tuple[float, Sign] | None:
    """The main text will not do: what the model keeps of one body depends on its URL."""
    probes = [probe for probe in _probes_for(seen.page, url, site) if may_be_reply(seen, probe)]
    if not probes or any(_is_original_of(probe.page, url) for probe in probes):
        return None
    for score, group in _groups(probes):
        own, *replies = _as_served([seen, *group], site)
        # What a browser has added is the page's own, and no probe gets a browser.
        if is_reply_like(own, replies) and not (
            seen.page.rendered and not own.holds(seen.page.text or "")
        ):
            return score, Sign.SHELL_OF_MADE_UP_URL if own.is_shell else Sign.TEXT_OF_MADE_UP_URL
    return None


def _is_original_of(probe: Page, url: str) -> bool:
    """A real page that is sent for unknown URLs too may name its own."""
    return probe.canonical is not None and duplicate_key(probe.canonical) == duplicate_key(url)


def _groups(probes: list[Analysis]) -> list[tuple[float, list[Analysis]]]:
    """Each answer alone, then those that a folder gave on one occasion, to show what varies."""
    usual = [probe for probe in probes if not _was_asked_at_a_wall(probe.page)]
    occasions = {
        tuple(other.page.id for other in group): group
        for probe in usual
        if len(group := [other for other in usual if _of_one_occasion(probe.page, other.page)]) > 1
    }
    return [*((0.99, [probe]) for probe in probes), *((0.9, group) for group in occasions.values())]


def _of_one_occasion(probe: Page, other: Page) -> bool:
    return _folder_of(probe) == _folder_of(other) and _are_within(probe, other, _ONE_OCCASION)


def _as_served(records: list[Analysis], site: SiteContext) -> list[Served]:
    served = [found for record in records if (found := site.served(record.page))]
    if len(served) == len(records):
        return served
    return [Served.of_record(record.page, record.pictures) for record in records]


def _shared_text(page: Page, site: SiteContext) -> tuple[float, Sign] | None:
    """The weaker test, for other tools' archives. A crawl of our own has asked the host."""
    # /item/1 and /item/2 are related, and may well differ only in a picture.
    shapes = {re.sub(r"\d+", "0", split(other).path).rstrip("/") for other in site.lookalikes}
    if page.seed is not None or len(shapes) < FEWEST_UNRELATED_URLS:
        return None
    if any(_is_home(other, "/") for other in site.lookalikes):
        return 0.9, Sign.TEXT_OF_HOME_PAGE
    if len(page.text or "") <= _LONGEST_NOTICE:
        return 0.9, Sign.TEXT_OF_MANY_URLS
    return None


def _suspect_redirect(page: Page, url: str, site: SiteContext) -> tuple[float, Sign] | None:
    target = web_url(page.location or "")
    source = split(url)
    if target is None or _is_home(url, "/") or _ACTION_PATH.search(source.path):
        return None
    is_same_site = without_www(split(target).hostname) == without_www(source.hostname)
    if is_same_site and _is_home(target, "/") and not split(target).query:
        return 0.8, Sign.REDIRECT_HOME
    is_its_own_folder = split(target).path.rstrip("/") == source.path.rstrip("/")
    probes = _probes_for(page, url, site)
    if not is_its_own_folder and any(probe.page.location == target for probe in probes):
        return 0.95, Sign.REDIRECT_OF_MADE_UP_URL
    return None


def _with_finding(page: Page, score: float, sign: Sign) -> Page:
    if sign in signs_of(page):
        return page
    evidence = _EVIDENCE[sign]
    # A shell's URL may well be real, which only a browser can tell.
    kind = Kind.UNRENDERED if sign is Sign.SHELL_OF_MADE_UP_URL else Kind.ERROR
    known = next((problem for problem in page.problems if problem.kind is kind), None)
    others = tuple(problem for problem in page.problems if problem is not known)
    if known is not None and known.severity is Severity.MAJOR:
        found = replace(known, score=max(known.score, score), evidence=(*known.evidence, evidence))
    elif any(problem.makes_junk for problem in others):
        return page  # A parked or walled site answers every URL alike, and that is the finding.
    else:
        found = Problem(kind, Severity.MAJOR, score, (evidence,))
    page = replace(page, ok=False, problems=(found, *others), duplicate_of=None)
    return with_signs(page, signs_of(page) | {sign: evidence})


def _is_home(url: str, folder: str) -> bool:
    """A host that answers unknown URLs with its home page still has one real home page."""
    path = split(url).path
    is_inside = (path + "/").startswith(folder)
    return is_inside and _HOME_PATH.fullmatch(path[len(folder) :]) is not None


def _folder_of(probe: Page) -> str:
    return _MADE_UP_NAME.split(split(probe.url or "").path)[0] + "/"


def _are_within(one: Page, other: Page, span: timedelta) -> bool:
    if one.fetched_at is None or other.fetched_at is None:
        return True
    return abs(one.fetched_at - other.fetched_at) <= span
