"""Asking a site for a page that cannot exist, to learn what it says when it has nothing."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime

from crawlsift.analysis.soft_errors import SiteKnowledge, made_up_url
from crawlsift.frontier.scope import Seed
from crawlsift.frontier.task import Candidate
from crawlsift.page import Page, Role
from crawlsift.urls import duplicate_key, is_http, parent_folders, split

_MOST_FOLDERS_PER_ORIGIN = 8
_MOST_REMEMBERED = 50_000


class Prober:
    """Proposes probes. One that was sent this month already is dropped by the queue."""

    def __init__(self) -> None:
        self._asked: set[str] = set()
        self._folders_asked: Counter[str] = Counter()

    def for_seed(self, seed: Seed) -> list[Candidate]:
        """A seed's folder is often an application of its own."""
        path = split(seed.url).path
        root = f"{split(seed.url).origin}/"
        return self._probes(dict.fromkeys([root, root + path[1 : path.rindex("/") + 1]]), seed)

    def for_origins(self, urls: Iterable[str], seed: Seed) -> list[Candidate]:
        return self._probes((f"{split(url).origin}/" for url in urls), seed)

    def for_doubt(self, page: Page, knowledge: SiteKnowledge, seed: Seed) -> list[Candidate]:
        """Go one folder deeper towards a good page that has a twin or a repeating path."""
        if page.url is None or not page.ok:
            return []
        parts = split(page.url)
        segments = [segment for segment in parts.path.split("/") if segment]
        has_twin = len({split(url).path for url in knowledge.lookalikes}) > 1
        repeats = len(set(segments)) < len(segments) and not "".join(segments[-2:]).isdigit()
        if not (has_twin or repeats):
            return []
        unasked = [folder for folder in parent_folders(page.url) if folder not in self._asked]
        if not unasked or self._folders_asked[parts.origin] >= _MOST_FOLDERS_PER_ORIGIN:
            return []
        self._folders_asked[parts.origin] += 1
        return self._probes(unasked[-1:], seed)

    def _probes(self, folders: Iterable[str], seed: Seed) -> list[Candidate]:
        if not seed.rules.probes:
            return []
        if len(self._asked) >= _MOST_REMEMBERED:
            self._asked.clear()
            self._folders_asked.clear()
        probes = []
        for folder in folders:
            if folder not in self._asked and is_http(folder):
                self._asked.add(folder)
                url = made_up_url(folder, datetime.now(UTC))
                key = duplicate_key(url)
                probes.append(
                    Candidate(url=url, key=key, role=Role.PROBE, seed_id=seed.id, depth=0)
                )
        return probes
