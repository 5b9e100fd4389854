"""The counts of a collection, or of one of its seeds or sites."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from crawlsift.page import Outcome, Role
from crawlsift.store.census import Group
from crawlsift.store.opt_out_counts import OptOutGroup
from crawlsift.store.selection import RejectReason

_SET_ASIDE = (RejectReason.DUPLICATE, RejectReason.NOINDEX)
_ONLY_FOR_WORDING = ("outdated", "earlier", "of_several_kinds", "kept_problems")


@dataclass(slots=True)
class Tally:
    """``pages`` have content, and ``ok`` of them real content. Nothing else is counted twice.

    ``kept`` is ``ok`` plus ``earlier``, less ``outdated``, ``noindex`` and ``duplicates``.
    """

    pages: int = 0
    ok: int = 0
    noindex: int = 0
    duplicates: int = 0
    problems: Counter[str] = field(default_factory=Counter)
    """Pages by the kinds of their major problems."""
    redirects: int = 0
    dead_redirects: int = 0
    """Those of them that are soft errors, as from a deep link to the home page."""
    files: int = 0
    assets: int = 0
    broken_files: int = 0
    """Files and assets that answered with an error or were cut off."""
    failed: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    queued: int = 0
    kept: int = 0
    """The pages of the default export."""
    kept_problems: Counter[str] = field(default_factory=Counter)
    outdated: Counter[str] = field(default_factory=Counter)
    """In an audit, the ok pages that a later capture has displaced, by reason."""
    earlier: int = 0
    """In a crawl, the good pages that still stand, though an error or a wall came after them."""
    of_several_kinds: int = 0
    opt_out: int = 0
    """The ok pages that object to AI training or text mining."""
    opt_out_signals: Counter[str] = field(default_factory=Counter)
    opt_out_unknown: int = 0

    def add_opt_outs(self, group: OptOutGroup) -> None:
        if group.kinds is None:
            self.opt_out_unknown += group.size
        else:
            self.opt_out += group.size
            self.opt_out_signals.update(dict.fromkeys(group.kinds, group.size))

    def add_records(self, group: Group) -> None:
        if group.is_page and group.ok:
            self._follow_to_export(group)
        if group.is_current:
            self._count(group)

    def _count(self, group: Group) -> None:
        if group.is_page:
            self.pages += group.size
            self.ok += group.size * group.ok
            self.problems.update(dict.fromkeys(kinds := group.kinds.split(), group.size))
            self.of_several_kinds += group.size * (len(kinds) > 1)
        elif group.outcome == Outcome.REDIRECT:
            self.redirects += group.size
            self.dead_redirects += group.size * bool(group.kinds)
        elif group.reason:
            reasons = self.skipped if group.outcome == Outcome.SKIPPED else self.failed
            reasons[group.reason] += group.size
        elif not group.ok:
            self.broken_files += group.size
        elif group.role == Role.FILE:
            self.files += group.size
        else:
            self.assets += group.size

    def _follow_to_export(self, group: Group) -> None:
        if group.rejection and group.rejection not in _SET_ASIDE:
            if group.is_current:
                self.outdated[group.rejection] += group.size
            return
        self.earlier += group.size * (not group.is_current)
        self.noindex += group.size * (group.rejection == RejectReason.NOINDEX)
        self.duplicates += group.size * (group.rejection == RejectReason.DUPLICATE)
        if not group.rejection:
            self.kept += group.size
            self.kept_problems.update(dict.fromkeys(group.kinds.split(), group.size))

    @property
    def set_aside(self) -> Counter[str]:
        return +Counter(duplicate=self.duplicates, noindex=self.noindex)

    def to_dict(self) -> dict[str, Any]:
        names = (name for name in self.__slots__ if name not in _ONLY_FOR_WORDING)
        values = {name: getattr(self, name) for name in names}
        return {
            name: dict(value.most_common()) if isinstance(value, Counter) else value
            for name, value in values.items()
        }
