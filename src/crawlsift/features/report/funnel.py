"""What became of every URL that a collection has met. Each is counted once."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from itertools import takewhile
from typing import Any, Self

from crawlsift.features.report.queries import ReportQueries
from crawlsift.page import Outcome, Role
from crawlsift.store.census import Group
from crawlsift.store.lookalikes import leading_kind
from crawlsift.summary.tally import Tally


class Stage(StrEnum):
    """Where a URL can drop out, in order."""

    NOT_FETCHED = "not_fetched"
    FAILED = "failed"
    NOT_A_PAGE = "not_a_page"
    JUNK = "junk"
    SET_ASIDE = "set_aside"


@dataclass(frozen=True, slots=True)
class Funnel:
    kept: int
    """The pages of the default export."""
    losses: dict[Stage, Counter[str]]

    @classmethod
    def of(cls, queries: ReportQueries, total: Tally) -> Self:
        losses: dict[Stage, Counter[str]] = {stage: Counter() for stage in Stage}
        losses[Stage.NOT_FETCHED].update(queries.urls_without_record())
        for fate in (group for group in queries.groups if group.is_fate):
            stage, reason = _loss(fate)
            losses[stage][reason] += fate.size
        losses[Stage.SET_ASIDE] = total.set_aside
        return cls(total.kept, losses)

    @property
    def seen(self) -> int:
        return self.kept + sum(reasons.total() for reasons in self.losses.values())

    def stages_with_losses(self) -> list[Stage]:
        return [stage for stage, reasons in self.losses.items() if reasons.total()]

    def reaching(self, stage: Stage) -> int:
        earlier = takewhile(lambda other: other is not stage, self.losses)
        return self.seen - sum(self.losses[other].total() for other in earlier)

    def to_dict(self) -> dict[str, Any]:
        losses = {str(stage): dict(counts.most_common()) for stage, counts in self.losses.items()}
        return {"seen": self.seen, **losses, "kept": self.kept}


def _loss(fate: Group) -> tuple[Stage, str]:
    if fate.reason:
        return Stage.NOT_FETCHED if fate.outcome == Outcome.SKIPPED else Stage.FAILED, fate.reason
    if fate.outcome == Outcome.REDIRECT:
        return Stage.NOT_A_PAGE, fate.outcome
    if fate.role != Role.PAGE:
        return Stage.NOT_A_PAGE, "robots_txt" if fate.role == Role.ROBOTS else fate.role
    return Stage.JUNK, leading_kind(fate.kinds)
