"""Asking a site for a page that cannot exist, to learn what it says when it has nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime

from crawlsift.analysis.result import Analysis
from crawlsift.analysis.soft_errors import is_made_up, made_up_url, may_be_reply
from crawlsift.discovery import OF_A_SEED, Hop
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.plugin import Result
from crawlsift.frontier.scope import Seed
from crawlsift.media import role_of_link
from crawlsift.page import Page, Role
from crawlsift.request import Request
from crawlsift.urls import is_http, parent_folders, split

_MOST_FOLDERS_PER_ORIGIN = 8
_MOST_REMEMBERED = 50_000
# Two answers may have drawn the same of a few teasers, and five seldom do.
_MOST_REPEATS = 4


class Probes:
    """A probe's URL follows from its folder and the month, so the queue drops a second one."""

    def __init__(self, frontier: Frontier) -> None:
        self._scope, self._clock = frontier.scope, frontier.clock
        self._asked: set[str] = set()
        self._folders_asked: Counter[str] = Counter()
        self._answers: dict[str, Analysis] = {}
        """By origin, the last ordinary page that came for a probe."""
        self._repeats: Counter[str] = Counter()
        self._asked_anew: set[str] = set()
        for seed in self._scope.seeds.values() if frontier.starts_seeds else ():
            if role_of_link(seed.url) is Role.PAGE and not self._scope.exclusion_of(seed.url, seed):
                frontier.add(self._once(_first_folders(seed), seed))

    def before_request(self, request: Request) -> None:
        return None

    def after_page(self, result: Result) -> Iterator[Request]:
        request, page = result.request, result.page
        seed = self._scope.seeds[request.seed_id]
        if request.role is Role.PROBE and page.ok and is_made_up(request.url):
            yield from self._for_variation(result.analysis, seed)
        if result.is_page and page.ok and self._answers:
            yield from self._for_near_miss(result.analysis, seed)
        if result.is_page and page.ok and (_has_twin(result) or _repeats_a_folder(request.url)):
            yield from self._one_folder_deeper(request.url, seed)
        pages = (link for link in result.links if link.role is Role.PAGE and not link.filtered)
        urls = [link.url for link in pages if link.is_trusted]
        if result.is_novel and not request.is_trusted:  # Its origin has earned a probe now.
            urls.append(request.url)
        yield from self._once((f"{split(url).origin}/" for url in urls), seed)
        if result.has_changed and _has_twin(result):
            yield from self._for_relaunch(page, seed)

    def _one_folder_deeper(self, url: str, seed: Seed) -> list[Request]:
        origin = split(url).origin
        unasked = [folder for folder in parent_folders(url) if folder not in self._asked]
        if not unasked or self._folders_asked[origin] >= _MOST_FOLDERS_PER_ORIGIN:
            return []
        self._folders_asked[origin] += 1
        return self._once(unasked[-1:], seed)

    def _for_variation(self, answer: Analysis, seed: Seed) -> Iterator[Request]:
        """A second answer shows which parts of the first vary."""
        if answer.page.text is None:
            return
        origin = split(url := answer.page.url or "").origin
        earlier = self._answers.get(origin)
        if earlier is None or not may_be_reply(answer, earlier):
            bare = replace(answer.page, text="", links=())
            self._answers[origin] = Analysis(bare, length=answer.length)
            yield from self._again(url, seed)

    def _for_near_miss(self, seen: Analysis, seed: Seed) -> Iterator[Request]:
        answer = self._answers.get(split(seen.page.url or "").origin)
        if answer and seen.page.depth and may_be_reply(seen, answer):
            yield from self._again(answer.page.url or "", seed)

    def _again(self, answered_probe: str, seed: Seed) -> Iterator[Request]:
        folder = parent_folders(answered_probe)[0]
        if (repeats := self._repeats[folder]) < _MOST_REPEATS:
            self._repeats[folder] += 1
            yield _probe(folder, f"{self._month()}{' again' * (repeats + 1)}", seed)

    def _for_relaunch(self, page: Page, seed: Seed) -> Iterator[Request]:
        """When a page has changed into another's twin, this month's answer may hold no longer."""
        origin = split(page.url or "").origin
        if seed.rules.probes and origin not in self._asked_anew:
            self._asked_anew.add(origin)
            folders = _first_folders(seed) if origin == split(seed.url).origin else [f"{origin}/"]
            yield from (_probe(folder, page.id, seed) for folder in folders if is_http(folder))

    def _once(self, folders: Iterable[str], seed: Seed) -> list[Request]:
        if not seed.rules.probes:
            return []
        if len(self._asked) >= _MOST_REMEMBERED:
            self._asked.clear()
            self._folders_asked.clear()
            self._answers.clear()
            self._repeats.clear()
        new = [f for f in dict.fromkeys(folders) if f not in self._asked and is_http(f)]
        self._asked.update(new)
        return [_probe(folder, self._month(), seed) for folder in new]

    def _month(self) -> str:
        return f"{datetime.fromtimestamp(self._clock.time(), UTC):%Y-%m}"


def _first_folders(seed: Seed) -> list[str]:
    """A seed's folder is often an application of its own."""
    origin, path = split(seed.url).origin, split(seed.url).path
    return list(dict.fromkeys([f"{origin}/", origin + path[: path.rindex("/") + 1]]))


def _probe(folder: str, occasion: str, seed: Seed) -> Request:
    discovery = OF_A_SEED.then(Hop.INFERRED, seed.url)
    return Request(
        made_up_url(folder, occasion), Role.PROBE, seed.id, seed.url, discovery=discovery
    )


def _has_twin(result: Result) -> bool:
    return len({split(url).path for url in result.lookalikes}) > 1


def _repeats_a_folder(url: str) -> bool:
    segments = [segment for segment in split(url).path.split("/") if segment]
    return len(set(segments)) < len(segments) and not "".join(segments[-2:]).isdigit()
