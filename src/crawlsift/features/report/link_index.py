"""Which pages may link to a URL, for when that has turned out to be dead.

A row for each link would outweigh all other state. So the links of 1,024 consecutive records are
one sorted array, with four bytes for each: a short hash of the target, and the record's place in
its block. It names some pages too many, whose links tell the truth, and none too few.
"""

import hashlib
import sys
from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from crawlsift.store.database import Database
from crawlsift.urls import duplicate_key

BLOCK = 1024
_HASHES = 2**32 // BLOCK
_BLOCKS_AT_ONCE = 20


def number_of(key: str) -> int:
    """Return 63 bits that stand for a key."""
    return (
        int.from_bytes(hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest()) >> 1
    )


class LinkIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Most links are a site's navigation, and need one look only.
        self.number_of_url = lru_cache(maxsize=100_000)(lambda url: number_of(duplicate_key(url)))

    def add(self, block: int, pages: Iterable[tuple[int, Iterable[int]]]) -> None:
        """Each page is a record's ``seq``, with the numbers of its targets."""
        query = "SELECT entries FROM link_index WHERE block = ?"
        (stored,) = self._database.execute(query, (block,)).fetchone() or (b"",)
        entries = set(_unpack(stored))
        for seq, targets in pages:
            place = seq % BLOCK
            entries.update([target % _HASHES * BLOCK + place for target in targets])
        self._database.execute(
            """INSERT INTO link_index VALUES (?, ?)
               ON CONFLICT (block) DO UPDATE SET entries = excluded.entries""",
            (block, _pack(sorted(entries))),
        )

    def may_link_to(self, targets: Collection[int]) -> Iterator[int]:
        """Yield the ``seq`` of such records."""
        starts = {target % _HASHES * BLOCK for target in targets}
        query = f"SELECT * FROM link_index WHERE block > ? ORDER BY block LIMIT {_BLOCKS_AT_ONCE}"
        block = -1
        while starts and (rows := self._database.execute(query, (block,)).fetchall()):
            for block, stored in rows:
                entries = _unpack(stored)
                for start in starts:
                    at = bisect_left(entries, start)
                    while at < len(entries) and entries[at] < start + BLOCK:
                        yield block * BLOCK + entries[at] - start
                        at += 1


def _pack(entries: Iterable[int]) -> bytes:
    return _little_endian(array("I", entries)).tobytes()


def _unpack(stored: bytes) -> Sequence[int]:
    return _little_endian(array("I", stored))


def _little_endian(entries: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        entries.byteswap()
    return entries
