"""Noticing that many URLs of a host bring one and the same answer.

That is how a wall without telling words looks, and also how an honest site may. So it only ever
starts an inquiry.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from crawlsift.analysis.result import Analysis
from crawlsift.media import may_be_html
from crawlsift.request import Request

_TWINS_BEFORE_ASKING = 3
_GROWTH_BETWEEN_INQUIRIES = 4
# A cache may go on handing out good pages between the walls.
_LOOKS_KEPT = 4
_MOST_TWINS = 5000


class Answer(NamedTuple):
    request: Request
    outline: Analysis
    """Without text and links."""


@dataclass(slots=True, eq=False)
class Twins:
    first: Answer
    good_before: Answer | None
    ask_at: int
    members: list[tuple[Request, str]] = field(default_factory=list)
    """Each with the id of its record."""
    count: int = 0
    was_cleared: bool = False
    has_ended: bool = False


@dataclass(slots=True)
class TwinWatch:
    last_good: Answer | None = None
    wall_looks: set[int] = field(default_factory=set)
    """These have been walls before, so one such answer is reason to ask."""
    due: list[Twins] = field(default_factory=list)
    _recent: dict[int, Twins] = field(default_factory=dict)
    _patience: int = _TWINS_BEFORE_ASKING

    def observe(self, answer: Answer) -> None:
        look, page = answer.outline.look, answer.outline.page
        assert look is not None
        twins = self._recent.pop(look, None) or self._due_with(look)
        if twins is None:
            # An earlier page with this look would only show that it is still the same.
            unlike = None if self._is_last_good(look) else self.last_good
            twins = Twins(answer, unlike, 1 if look in self.wall_looks else self._patience)
            if page.ok and (may_be_html(page.media_type) or not self._has_good_html):
                self.last_good = answer
        self._recent[look] = twins
        twins.count += 1
        if len(twins.members) < _MOST_TWINS:
            twins.members.append((answer.request, page.id))
        if twins.count == twins.ask_at:
            self.due.append(twins)
        if len(self._recent) > _LOOKS_KEPT:
            self._end(self._recent.pop(next(iter(self._recent))))

    def clear(self, twins: Twins) -> None:
        """Nothing speaks against them. A cache may have hidden it, so they stay under watch."""
        self.due.remove(twins)
        self.wall_looks.discard(twins.first.outline.look or 0)
        if not twins.was_cleared:
            self._patience *= 2
        twins.was_cleared, twins.ask_at = True, _GROWTH_BETWEEN_INQUIRIES * twins.count

    def expose(self, twins: Twins) -> None:
        look = twins.first.outline.look or 0
        self.due.remove(twins)
        self._recent.pop(look, None)
        self.wall_looks.add(look)
        if self._is_last_good(look):
            self.last_good = twins.good_before

    def _is_last_good(self, look: int) -> bool:
        return self.last_good is not None and self.last_good.outline.look == look

    @property
    def _has_good_html(self) -> bool:
        """Files often pass a wall by, and make poor witnesses."""
        return self.last_good is not None and may_be_html(self.last_good.outline.page.media_type)

    def _due_with(self, look: int) -> Twins | None:
        return next((twins for twins in self.due if twins.first.outline.look == look), None)

    def _end(self, twins: Twins) -> None:
        """Other pages have come since. If these were a wall, it has lifted, and that will show."""
        if twins.was_cleared and twins not in self.due:
            twins.has_ended = True
            self.due.append(twins)
