"""The requests that settle whether suspicious answers were a wall, and what each can prove."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from enum import Enum, auto
from typing import NamedTuple

from crawlsift.analysis.result import Analysis
from crawlsift.analysis.soft_errors import (
    PERIOD,
    is_usual_probe_of_root,
    made_up_url_at_a_wall,
    may_be_reply,
)
from crawlsift.frontier.twins import Twins
from crawlsift.frontier.walls import asks_to_sign_in, may_be_wall
from crawlsift.request import Request
from crawlsift.urls import split

_LONGEST_HIDDEN_WALL = timedelta(days=1)
"""If only made-up URLs speak for a wall, and for longer than this, the site has been rebuilt."""


class Finding(Enum):
    STANDS = auto()
    HAS_LIFTED = auto()


class Witness(NamedTuple):
    request: Request
    confirms: Callable[[Analysis], bool]
    """Given its answer."""
    finding: Finding = Finding.STANDS


def good_page(request: Request, *, has_login: bool) -> Witness:
    """For walls that say what they are."""
    return Witness(
        request, lambda now: may_be_wall(now.page) or (has_login and asks_to_sign_in(now.page))
    )


def good_page_among(twins: Twins, good: Request) -> Witness:
    """A URL that had a page of its own now brings the twins' answer."""
    return Witness(good, lambda now: now.look == twins.first.outline.look)


def first_of(twins: Twins) -> Witness:
    """A URL that brought the twins' answer now has a page of its own."""
    first = twins.first

    def has_own_page(now: Analysis) -> bool:
        is_other = now.look not in (None, first.outline.look)
        # One page under many URLs may have had an edit meanwhile.
        is_edit = now.page.text is not None and _resemble(now, first.outline)
        return now.page.ok and is_other and not is_edit

    return Witness(first.request, has_own_page, Finding.HAS_LIFTED)


def made_up(first: Request, probes: Sequence[Analysis], look: int | None) -> Witness:
    """No cache can hold a URL that nobody has asked for. It tells if its answer has changed.

    ``look`` is that of twins, or None for walls that say what they are.
    """
    url = made_up_url_at_a_wall(split(first.url).origin, first.url)

    def meets_the_wall(now: Analysis) -> bool:
        usual = [p for p in probes if is_usual_probe_of_root(p.page) and _age(p, now) <= PERIOD]
        usual = [probe for probe in usual if probe.page.status is not None]
        is_old_news = any(p.page.url == url and _age(p, now) > _LONGEST_HIDDEN_WALL for p in probes)
        # What a rebuilt site has dropped must show in a recrawl, where the old text stays anyway.
        if not usual or is_old_news or first.is_revisit:
            return False
        if look is None:
            return may_be_wall(now.page) and not any(_is_same_refusal(now, p) for p in usual)
        return now.look == look and not any(p.look == look or _resemble(now, p) for p in usual)

    return Witness(first._replace(url=url), meets_the_wall)


def _resemble(one: Analysis, other: Analysis) -> bool:
    """Whether two answers may be the same, as far as their records show."""
    own, others = one.page, other.page
    if own.location or others.location:
        return bool(own.location and others.location)
    if (own.status, own.media_type) != (others.status, others.media_type):
        return False
    return others.text is None or may_be_reply(one, other)


def _is_same_refusal(now: Analysis, usual: Analysis) -> bool:
    return may_be_wall(usual.page) and usual.page.status == now.page.status


def _age(earlier: Analysis, now: Analysis) -> timedelta:
    then, moment = earlier.page.fetched_at, now.page.fetched_at
    return moment - then if moment and then else timedelta(0)
