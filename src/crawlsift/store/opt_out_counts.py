"""How many of the ok pages object, by site. Only stretches of records that changed are counted."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crawlsift.store.collection import Collection
from crawlsift.store.opt_outs import OptOuts
from crawlsift.store.rows import page_without_text

_STRETCH = 2048
_MEMO = "opt-outs"
_CHANGED_STRETCHES = f"SELECT DISTINCT seq / {_STRETCH} FROM census WHERE turn > ?"
_STRETCHES_OF_ORIGIN = f"SELECT DISTINCT seq / {_STRETCH} FROM census WHERE origin = ?"
# Where a redirect leads may lie on any origin, and have any role.
_ORIGINS_WITH_NEWS = """
SELECT origin FROM census WHERE turn > ? AND role = 'robots'
UNION SELECT origin FROM records WHERE outcome = 'redirect' AND role = 'robots'"""
_OK_PAGES = """
SELECT census.site, record FROM census JOIN records ON records.seq = census.seq
WHERE census.seq >= :first AND census.seq < :end AND is_page AND is_current AND census.ok
ORDER BY census.origin"""


class OptOutGroup(NamedTuple):
    site: str
    kinds: Sequence[str] | None
    """Their signals without the details, or None if these are not known."""
    size: int


def is_behind(collection: Collection) -> bool:
    return bool(collection.memos.stamp(_MEMO) != collection.census.turn)


def opt_out_groups(collection: Collection) -> Iterator[OptOutGroup]:
    """Call it inside :func:`crawlsift.store.counting.counted`, with :func:`is_behind`."""
    memos = collection.memos
    if is_behind(collection):
        _update(collection)
    for stretch in memos.value(_MEMO):
        yield from map(OptOutGroup._make, memos.value(f"{_MEMO} {stretch}"))


def _update(collection: Collection) -> None:
    """One that is cut short leaves no turn, and so the next counts everything."""
    memos, execute, opt_outs = collection.memos, collection.database.execute, OptOuts(collection)
    since, known = memos.stamp(_MEMO) or 0, memos.value(_MEMO) or []
    memos.put(_MEMO, None)
    stretches = {stretch for (stretch,) in execute(_CHANGED_STRETCHES, (since,))}
    for (origin,) in execute(_ORIGINS_WITH_NEWS, (since,)).fetchall():
        digest = hashlib.sha256(ascii(opt_outs.site(origin).excerpts).encode()).hexdigest()[:16]
        if memos.stamp(name := f"{_MEMO} of {origin}") != digest:
            stretches.update(stretch for (stretch,) in execute(_STRETCHES_OF_ORIGIN, (origin,)))
            memos.put(name, digest)
    for stretch in sorted(stretches):
        memos.put(f"{_MEMO} {stretch}", None, _count(collection, opt_outs, stretch))
    memos.put(_MEMO, collection.census.turn, sorted({*known, *stretches}))


def _count(collection: Collection, opt_outs: OptOuts, stretch: int) -> list[OptOutGroup]:
    counts = Counter[tuple[str, tuple[str, ...] | None]]()
    span = {"first": stretch * _STRETCH, "end": (stretch + 1) * _STRETCH}
    for site, record in collection.database.execute(_OK_PAGES, span).fetchall():
        fields = json.loads(record)
        if (stated := fields.get("stated")) is None:
            stated = opt_outs.stated_by(page_without_text(record, None))
        if (signals := opt_outs.signals(stated, fields["url"] or "")) != ():
            kinds = signals and tuple(sorted({":".join(s.split(":")[:2]) for s in signals}))
            counts[site, kinds] += 1
    return [OptOutGroup(site, kinds, n) for (site, kinds), n in counts.items()]
