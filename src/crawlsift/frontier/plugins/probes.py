"""Asking a site for a page that cannot exist, to learn what it says when it has nothing."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime

from crawlsift.analysis.soft_errors import SiteContext, made_up_url
from crawlsift.frontier.scope import Seed
from crawlsift.page import Page, Role
from crawlsift.request import Candidate
from crawlsift.urls import duplicate_key, is_http, parent_folders, split

_MOST_FOLDERS_PER_ORIGIN = 8
_MOST_REMEMBERED = 50_000


class Prober:
    """Proposes probes. One that was sent this month already is dropped by the queue."""

    def __init__(self) -> None:
        self._asked: set[str] = set()
        self._folders_asked: Counter[str] = Counter()
        self._asked_twice: set[str] = set()
        self._asked_anew: set[str] = set()

    def for_seed(self, seed: Seed) -> list[Candidate]:
        return self._probes(_first_folders(seed), seed)

    def for_origins(self, urls: Iterable[str], seed: Seed) -> list[Candidate]:
        return self._probes((f"{split(url).origin}/" for url in urls), seed)

    def for_doubt(self, page: Page, knowledge: SiteContext, seed: Seed) -> list[Candidate]:
        """Go one folder deeper towards a good page that has a twin or a repeating path."""
        if page.url is None or not page.ok:
            return []
        parts = split(page.url)
        segments = [segment for segment in parts.path.split("/") if segment]
        repeats = len(set(segments)) < len(segments) and not "".join(segments[-2:]).isdigit()
        if not (_has_twin(knowledge) or repeats):
            return []
        unasked = [folder for folder in parent_folders(page.url) if folder not in self._asked]
        if not unasked or self._folders_asked[parts.origin] >= _MOST_FOLDERS_PER_ORIGIN:
            return []
        self._folders_asked[parts.origin] += 1
        return self._probes(unasked[-1:], seed)

    def for_variation(self, answered_probe: str, seed: Seed) -> list[Candidate]:
        """A second answer shows which parts of the first vary."""
        if (origin := split(answered_probe).origin) in self._asked_twice:
            return []
        self._asked_twice.add(origin)
        return [_probe(parent_folders(answered_probe)[0], f"{_month()} again", seed)]

    def for_relaunch(self, page: Page, knowledge: SiteContext, seed: Seed) -> list[Candidate]:
        """When a page has changed into another's twin, this month's answer may hold no longer."""
        origin = split(page.url or "").origin
        if not (seed.rules.probes and _has_twin(knowledge)) or origin in self._asked_anew:
            return []
        self._asked_anew.add(origin)
        folders = _first_folders(seed) if origin == split(seed.url).origin else [f"{origin}/"]
        return [_probe(folder, page.id, seed) for folder in folders if is_http(folder)]

    def _probes(self, folders: Iterable[str], seed: Seed) -> list[Candidate]:
        if not seed.rules.probes:
            return []
        if len(self._asked) >= _MOST_REMEMBERED:
            self._asked.clear()
            self._folders_asked.clear()
            self._asked_twice.clear()
        probes = []
        for folder in folders:
            if folder not in self._asked and is_http(folder):
                self._asked.add(folder)
                probes.append(_probe(folder, _month(), seed))
        return probes


def probe_at(url: str, seed: Seed) -> Candidate:
    return Candidate(url=url, key=duplicate_key(url), role=Role.PROBE, seed_id=seed.id, depth=0)


def _first_folders(seed: Seed) -> list[str]:
    """A seed's folder is often an application of its own."""
    origin, path = split(seed.url).origin, split(seed.url).path
    return list(dict.fromkeys([f"{origin}/", origin + path[: path.rindex("/") + 1]]))


def _probe(folder: str, occasion: str, seed: Seed) -> Candidate:
    return probe_at(made_up_url(folder, occasion), seed)


def _month() -> str:
    return f"{datetime.now(UTC):%Y-%m}"


def _has_twin(knowledge: SiteContext) -> bool:
    return len({split(url).path for url in knowledge.lookalikes}) > 1
