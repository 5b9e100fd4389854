"""Soft errors that no word gives away, and that show only beside the rest of their site."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote

from crawlsift.analysis.result import Analysis
from crawlsift.analysis.volatile import WORD, lasting_words, without_echo, without_stamps
from crawlsift.page import Kind, Outcome, Page, Problem, Severity, Sign, signs_of, with_signs
from crawlsift.urls import duplicate_key, split, web_url, without_www

PERIOD = timedelta(days=45)
"""Sites get rebuilt, so what one capture shows says nothing about another that is further off."""
LENGTH_TOLERANCE = 0.15
FEWEST_UNRELATED_URLS = 5
_EVIDENCE = {
    Sign.TEXT_OF_MADE_UP_URL: "same text as this host's reply to a made-up URL",
    Sign.TEXT_OF_HOME_PAGE: "same text as the home page, as have many unrelated URLs of this host",
    Sign.TEXT_OF_MANY_URLS: "same short text as many unrelated URLs of this host",
    Sign.REDIRECT_HOME: "a deep link that redirects to the home page",
    Sign.REDIRECT_OF_MADE_UP_URL: "redirects to where a made-up URL does",
}

_MADE_UP_NAME = re.compile(r"/crawlsift-no-such-page-[0-9a-f]{8}")
_MADE_UP_WORD = "crawlsift"
_LONGEST_NOTICE = 1500
_MOST_DIFFERING_WORDS = 0.05
_ECHOES_OF_THE_URL = 3
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d[\d:.]*")
_LONG_NUMBER = re.compile(r"\d{6,}")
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


def made_up_url(folder: str, occasion: str) -> str:
    """Name a page that cannot exist. The same occasion gives the same name, so it is asked once."""
    seed = f"{split(folder).path} {occasion}".encode()
    return f"{folder}crawlsift-no-such-page-{hashlib.blake2b(seed, digest_size=4).hexdigest()}"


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
    return _with_error(page, *finding) if finding and finding[0] >= threshold else page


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
        and _in_one_period(page, probe.page)
    ]


def _like_a_probe(seen: Analysis, url: str, site: SiteContext) -> tuple[float, Sign] | None:
    probes = _probes_for(seen.page, url, site)
    probes = [p for p in probes if p.page.text is not None and (p.page.status or 200) < 400]
    is_steady = len(probes) > 1 and all(_are_alike(probes[0], p, exactly=True) for p in probes[1:])
    if any(_are_alike(seen, probe, exactly=is_steady) for probe in probes):
        return 0.99, Sign.TEXT_OF_MADE_UP_URL
    if any(_varies_like(seen.page, one.page, other.page) for one, other in pairwise(probes)):
        return 0.9, Sign.TEXT_OF_MADE_UP_URL
    return None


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


def _are_alike(one: Analysis, probe: Analysis, *, exactly: bool) -> bool:
    """Compare all but what a notice echoes of either URL, and numbers such as the time."""
    urls = unquote(f"{one.page.url} {probe.page.url}")
    slack = LENGTH_TOLERANCE * probe.length + _ECHOES_OF_THE_URL * len(urls)
    if abs(one.length - probe.length) > slack:
        return False
    if exactly and one.pictures != probe.pictures:
        return False
    does_echo = _MADE_UP_WORD in f"{probe.page.title} {probe.page.text}".lower()
    echoed = set(WORD.findall(urls.lower())) if does_echo else set()

    def words(text: str | None) -> set[str]:
        found = set(WORD.findall(without_stamps(_TIME_OF_DAY.sub("", text or "")).lower()))
        return {word for word in found - echoed if not _LONG_NUMBER.fullmatch(word)}

    if words(one.page.title) != words(probe.page.title):
        return False
    own, others = words(one.page.text), words(probe.page.text)
    return bool(own) and len(own ^ others) <= (0 if exactly else _MOST_DIFFERING_WORDS * len(own))


def _varies_like(page: Page, probe: Page, other_probe: Page) -> bool:
    """Two probes show which lines of a notice stay, and how much room its tips or offers take."""
    if not page.title == probe.title == other_probe.title:
        return False
    own, first, second = (
        set(filter(None, map(lasting_words, without_echo(p.text or "", p.url).splitlines())))
        for p in (page, probe, other_probe)
    )
    fixed = first & second
    room = max(_count_words(first - fixed), _count_words(second - fixed))
    # A site that makes up a whole page for any URL says nothing about its real ones.
    is_notice = 0 < room <= _count_words(fixed)
    return is_notice and fixed <= own and room / 2 <= _count_words(own - fixed) <= room * 2


def _count_words(lines: set[tuple[str, ...]]) -> int:
    return sum(map(len, lines))


def _with_error(page: Page, score: float, sign: Sign) -> Page:
    if sign in signs_of(page):
        return page
    evidence = _EVIDENCE[sign]
    known = next((problem for problem in page.problems if problem.kind is Kind.ERROR), None)
    others = tuple(problem for problem in page.problems if problem is not known)
    if known is not None and known.severity is Severity.MAJOR:
        error = replace(known, score=max(known.score, score), evidence=(*known.evidence, evidence))
    elif any(problem.makes_junk for problem in others):
        return page  # A parked or walled site answers every URL alike, and that is the finding.
    else:
        error = Problem(Kind.ERROR, Severity.MAJOR, score, (evidence,))
    page = replace(page, ok=False, problems=(error, *others), duplicate_of=None)
    return with_signs(page, signs_of(page) | {sign: evidence})


def _is_home(url: str, folder: str) -> bool:
    """A host that answers unknown URLs with its home page still has one real home page."""
    path = split(url).path
    is_inside = (path + "/").startswith(folder)
    return is_inside and _HOME_PATH.fullmatch(path[len(folder) :]) is not None


def _folder_of(probe: Page) -> str:
    return _MADE_UP_NAME.split(split(probe.url or "").path)[0] + "/"


def _in_one_period(one: Page, other: Page) -> bool:
    if one.fetched_at is None or other.fetched_at is None:
        return True
    return abs(one.fetched_at - other.fetched_at) <= PERIOD
