"""``--skip-mirrors``: suspect, confirm, skip the copy, and keep looking.

A page of a copy is skipped only if the kept site has given that page or is going to be asked for
it. What the kept site turns out to lack is fetched from the copy after all.
"""

from collections import defaultdict
from collections.abc import Iterator

from crawlsift.capture import Reason
from crawlsift.events import Notice
from crawlsift.features.mirrors.keeping import Mirror, choose, is_named
from crawlsift.features.mirrors.queries import MirrorQueries
from crawlsift.features.mirrors.sites import Root
from crawlsift.features.mirrors.suspicion import FIRST_PAGES, Landmarks, SpotChecks, Trial
from crawlsift.features.mirrors.texts import TextComparison
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.plugin import Result, Skip
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.store.spellings import UrlState, rule_name
from crawlsift.urls import split

LOOK_AGAIN_AFTER = 7 * 24 * 3600
_MOST_TRIALS_PER_HOST = 8
_STORED_PAGES_TRIED = 100


class MirrorSkipping:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._table = MirrorQueries(frontier.collection)
        self._texts = TextComparison(frontier.collection)
        self._keep = frontier.options.keep_site
        self._landmarks = Landmarks()
        self._tried: set[frozenset[Root]] = set()
        # By host, each under both of its hosts.
        self._trials: dict[str, list[Trial]] = defaultdict(list)
        self._mirrors: dict[str, list[Mirror]] = defaultdict(list)
        self._checks: dict[Mirror, SpotChecks] = {}
        self._under_review: dict[Trial, Mirror] = {}
        self._resume(frontier.clock.time())

    def after_page(self, result: Result) -> list[Notice]:
        if not result.is_page:
            return []
        source, key, now = result.request, result.request.key, self._frontier.clock.time()
        host = split(key).host
        if self._frontier.collection.is_temporary:
            self._texts.second_look.remember(result.page)
        is_answered, fingerprint = self._table.answer(key)
        notices = [*self._follow_up(source, key, fingerprint)]
        if fingerprint is not None and self._mirror_at(key) is None:
            self._suspect(key, fingerprint)
        if is_answered:
            for trial in tuple(self._trials.get(host, ())):
                self._hear(trial, source, key)
                notices += self._decide(trial, now)
        return notices

    def before_request(self, request: Request) -> Skip | None:
        key = request.key
        mirror = self._mirror_at(key)
        if mirror is None:
            return None
        counterpart = f"{mirror.kept.url}{mirror.copy.path_of(key)}"
        if self._is_its_own(key, mirror.copy, mirror.kept):
            return None
        if not self._is_provided(counterpart, request) or self._checks[mirror].is_due():
            return None
        return Skip(Reason.MIRROR, f"it mirrors {counterpart}", _rule(mirror))

    def _request(self, url: str, source: Request) -> None:
        """Queue a page ahead of the others, as the target of a redirect is.

        It is added at once, because the next step depends on whether the scope has taken it.
        """
        page = source._replace(url=url, role=Role.PAGE, depth=1, hops=1, is_trusted=True, id=None)
        self._frontier.add([page])

    def _resume(self, now: float) -> None:
        for key, fingerprint in self._table.first_pages(FIRST_PAGES):
            self._landmarks.add(key, fingerprint)
        for mirror, confirmed_at in self._table.mirrors().items():
            self._start_skipping(mirror)
            is_overruled = is_named(mirror.copy, self._keep) > is_named(mirror.kept, self._keep)
            if is_overruled or now - confirmed_at > LOOK_AGAIN_AFTER:
                self._stop_skipping(mirror)
                self._open(trial := Trial(mirror.copy, mirror.kept, 0 if is_overruled else now))
                if not is_overruled:
                    self._under_review[trial] = mirror

    def _mirror_at(self, key: str) -> Mirror | None:
        mirrors = self._mirrors.get(split(key).host, ())
        return next((mirror for mirror in mirrors if mirror.copy.path_of(key) is not None), None)

    def _is_provided(self, counterpart: str, source: Request) -> bool:
        is_answered, fingerprint = self._table.answer(counterpart)
        if is_answered:
            return fingerprint is not None
        if self._frontier.state_of(counterpart) is None:
            self._request(counterpart, source)
        return self._table.is_on_its_way(counterpart)

    def _is_its_own(self, key: str, root: Root, other: Root) -> bool:
        """Whether the other site lacks the link by which a page was found, and any other to it.

        Asking for the page there would most likely earn an innocent site a 404.
        """
        if self._frontier.state_of(f"{other.url}{root.path_of(key)}") is not None:
            return False
        referrer = self._table.referrer_of(key)
        path = root.path_of(referrer) if referrer else None
        return path is not None and self._table.answer(other.url + path)[1] is not None

    def _is_due(self, key: str) -> bool:
        """Whether what a URL gave earlier is about to be outdated, as in a recrawl."""
        return self._frontier.state_of(key) in (UrlState.QUEUED, UrlState.LEASED)

    def _suspect(self, key: str, fingerprint: int) -> None:
        for roots in self._landmarks.matches(key, fingerprint):
            is_busy = any(len(self._trials[r.host]) >= _MOST_TRIALS_PER_HOST for r in roots)
            if not (frozenset(roots) in self._tried or is_busy or self._is_decided(*roots)):
                trial = Trial(*roots)
                self._open(trial)
                for path in self._table.answers(roots[0], _STORED_PAGES_TRIED):
                    self._compare(trial, path, key)
        self._landmarks.add(key, fingerprint)

    def _is_decided(self, one: Root, other: Root) -> bool:
        """A copy is never tried again or kept for another, so no two sites can skip each other."""
        return any(
            mirror.copy.overlaps(root)
            for root in (one, other)
            for mirror in self._mirrors.get(root.host, ())
        )

    def _open(self, trial: Trial) -> None:
        self._tried.add(frozenset(trial.roots))
        for root in trial.roots:
            self._trials[root.host].append(trial)

    def _hear(self, trial: Trial, source: Request, key: str) -> None:
        """Take a page as evidence, and ask for the pages that only one side has given."""
        for root in trial.roots:
            if (path := root.path_of(key)) is not None:
                self._compare(trial, path, key)
        if trial.begins_asking():
            for root in trial.roots:
                for path in self._table.answers(root, _STORED_PAGES_TRIED):
                    self._compare(trial, path, key)
        for url in trial.questions():
            asked, giver = trial.roots[::-1] if trial.roots[0].path_of(url) is None else trial.roots
            is_open = self._frontier.state_of(url) in (None, UrlState.QUEUED)
            if is_open and not self._is_its_own(f"{giver.url}{asked.path_of(url)}", giver, asked):
                self._request(url, source)

    def _compare(self, trial: Trial, path: str, just_answered: str) -> None:
        keys = [root.url + path for root in trial.roots]
        # A copy that is looked at again must give its page anew; the kept site's may be old.
        (has_first, first), (has_second, second) = (
            self._table.answer(key, since)
            if key == just_answered or not self._is_due(key)
            else (False, None)
            for key, since in zip(keys, (trial.since, 0), strict=True)
        )
        if has_first and has_second:
            texts_differ = None not in (first, second) and bool(self._texts.differ(*keys))
            trial.add(path, (first, second), texts_differ=texts_differ)
        elif first is not None or second is not None:
            trial.await_answer(path, keys[has_first])

    def _decide(self, trial: Trial, now: float) -> Iterator[Notice]:
        is_moot = self._is_decided(*trial.roots)
        if is_moot or trial.is_confirmed or trial.is_acquitted:
            for root in trial.roots:
                self._trials[root.host].remove(trial)
        if is_moot or not trial.is_confirmed:
            return
        one, other = map(self._table.contender, trial.roots)
        mirror = self._under_review.pop(trial, None) or choose(one, other, self._keep)
        if is_named(mirror.copy, self._keep):
            return
        self._table.put_mirror(mirror, now)
        self._start_skipping(mirror)
        yield Notice(
            "mirror",
            f"skipping {mirror.copy.url}, a mirror of {mirror.kept.url} ({trial.tally.agreeing} of"
            f" {trial.tally.compared} pages agree); the latter is kept because {mirror.reason}",
        )

    def _follow_up(self, source: Request, key: str, fingerprint: int | None) -> Iterator[Notice]:
        """Use a page of the copy as a check on it, once the kept site's is as fresh as it gets."""
        for mirror in tuple(self._mirrors.get(split(key).host, ())):
            awaited = self._checks[mirror].awaited
            if (path := mirror.copy.path_of(key)) is not None:
                if self._is_due(mirror.kept.url + path):
                    awaited.add(path)
                else:
                    yield from self._check(mirror, path)
            elif (path := mirror.kept.path_of(key)) is not None:
                skipped = mirror.copy.url + path
                if fingerprint is None and self._frontier.state_of(skipped) is UrlState.SUSPENDED:
                    self._request(skipped, source)
                if path in awaited:
                    awaited.remove(path)
                    yield from self._check(mirror, path)

    def _check(self, mirror: Mirror, path: str) -> Iterator[Notice]:
        copy, kept = mirror.copy.url, mirror.kept.url
        if self._texts.differ(copy + path, kept + path):
            self._stop_skipping(mirror)
            yield Notice("mirror", f"{copy} has drifted from {kept}, and is crawled again")

    def _start_skipping(self, mirror: Mirror) -> None:
        self._tried.add(frozenset((mirror.copy, mirror.kept)))
        self._checks[mirror] = SpotChecks()
        for root in (mirror.copy, mirror.kept):
            self._mirrors[root.host].append(mirror)

    def _stop_skipping(self, mirror: Mirror) -> None:
        del self._checks[mirror]
        for root in (mirror.copy, mirror.kept):
            self._mirrors[root.host].remove(mirror)
        self._table.drop_mirror(mirror)
        self._frontier.requeue(_rule(mirror))


def _rule(mirror: Mirror) -> str:
    return rule_name(Reason.MIRROR, mirror.copy.url)
