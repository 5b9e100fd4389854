"""Judging what is not fetched yet again, when the scope or the exclusions have changed."""

from collections.abc import Sequence

from crawlsift.errors import CollectionError
from crawlsift.events import Notice
from crawlsift.frontier.exclusions import Exclusions
from crawlsift.frontier.scope import Scope
from crawlsift.options.declarations import Options
from crawlsift.options.settings import ignores_robots_of
from crawlsift.page import Role
from crawlsift.request import UNFOLLOWED, FilterReason, Request
from crawlsift.store.collection import Collection
from crawlsift.store.omissions import FilteredUrls
from crawlsift.store.spellings import Note, UrlState

_LOOK_INTERVAL = 1.0


class Rescoping:
    def __init__(self, collection: Collection, scope: Scope, options: Options) -> None:
        self._collection, self._scope, self._options = collection, scope, options
        self._look_at = 0.0
        self._complaint = ""

    def apply_scope(self) -> None:
        """A limit may be wider now, or a trap excluded."""
        self._judge_again(None)
        self._collection.notes.put(Note.APPLIED_EXCLUSIONS, self._scope.exclusions.listed)

    def apply_exclusions(self) -> None:
        listed, notes = self._scope.exclusions.listed, self._collection.notes
        if listed != Exclusions.last_applied(self._collection).listed:
            self._judge_again(FilterReason.EXCLUDED)
            notes.put(Note.APPLIED_EXCLUSIONS, listed)

    def apply_follow(self) -> None:
        """What an earlier run's function has turned down is for this run to decide."""
        notes = self._collection.notes
        if notes.get(Note.HAD_FOLLOW):
            self._judge_again(FilterReason.DECLINED)
        # In a shared store, a run that has one may still be at work.
        if self._scope.follow or (notes.get(Note.HAD_FOLLOW) and not self._collection.is_shared):
            notes.put(Note.HAD_FOLLOW, self._scope.follow is not None)

    def apply_ignored_robots(self) -> None:
        if self._options.ignore_robots:
            self._judge_again(FilterReason.NOFOLLOW)

    def keep_up(self, now: float) -> list[Notice]:
        """Take on what ``crawlsift exclude`` has changed. A slip in the file lifts nothing."""
        if now < self._look_at:
            return []
        self._look_at = now + _LOOK_INTERVAL
        try:
            exclusions = Exclusions.of(self._collection, self._options.exclude)
        except CollectionError as error:
            if self._collection.is_shared:
                raise
            is_news, self._complaint = str(error) != self._complaint, str(error)
            return [Notice("exclusions", self._complaint)] * is_news
        if exclusions.listed == self._scope.exclusions.listed:
            return []
        self._scope.exclusions = exclusions
        self.apply_exclusions()
        return [Notice("exclusions", "they have changed, and the new ones hold from now on")]

    def take_out(self, filtered: Sequence[Request]) -> None:
        """A URL that has been fetched before stays so, and only goes without its revisit."""
        self._collection.queue.move([r for r in filtered if r.is_revisit], UrlState.DONE)
        new = [request for request in filtered if not request.is_revisit]
        self._collection.omissions.leave_out(FilteredUrls(new))

    def _judge_again(self, filtered_as: FilterReason | None) -> None:
        queue = self._collection.queue
        for batch in queue.unfetched(filtered_as=filtered_as):
            filtered = []
            for old in batch:
                new = self._judged(old)
                if new.filtered and new.filtered is not old.filtered:
                    filtered.append(new)
                elif old.filtered and not new.filtered:
                    known = queue.look_up([old.key])[old.key]
                    queue.overwrite(new, if_still=known._replace(state=UrlState.FILTERED))
            self.take_out(filtered)
        self._collection.hosts.wake_all()

    def _judged(self, old: Request) -> Request:
        if not (old.depth or old.hops or old.role is Role.PROBE):
            return as_seed(old, self._scope)
        if self._stays_unfollowed(old):
            return old
        return self._scope.check(old._replace(filtered=None, tunnelling_depth=0, is_trusted=True))

    def _stays_unfollowed(self, old: Request) -> bool:
        if old.filtered is FilterReason.UNSAFE:  # The words of its link are no longer at hand.
            return not self._scope.seeds[old.seed_id].asks_for(old.url)
        if old.filtered is FilterReason.NOFOLLOW:
            return not ignores_robots_of(self._options, old.referrer or old.url)
        return old.filtered in UNFOLLOWED


def as_seed(request: Request, scope: Scope) -> Request:
    """Nothing but an exclusion keeps a seed out."""
    return request._replace(filtered=FilterReason.EXCLUDED if scope.excludes(request) else None)
