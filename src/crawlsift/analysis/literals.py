"""A search for many fixed byte strings at once.

A regular expression tries each alternative at each byte, and ``in`` reads the data once for each.
"""

from collections.abc import Iterable

import cython

from crawlsift.analysis.compiled import native as c

_GRAM = cython.declare(c.Int, 3)
_SLOTS = cython.declare(c.Int, 2**13)


@cython.final
@cython.cclass
class Literals:
    """Looks at three bytes in every few: too few for the shortest literal to fit in between."""

    _stride: c.Int
    _is_used: c.Buffer
    _candidates: dict[int, list[tuple[int, bytes]]]
    """For each slot, the literals with such three bytes, and where in them these stand."""

    def __init__(self, literals: Iterable[bytes]) -> None:
        distinct = list(dict.fromkeys(literals))
        self._stride = min(map(len, distinct)) - _GRAM + 1
        if self._stride < 1:
            raise ValueError(f"a literal must have at least {_GRAM} bytes")
        self._is_used, self._candidates = bytearray(_SLOTS), {}
        for literal in distinct:
            for offset in range(self._stride):
                self._is_used[_slot(literal, offset)] = 1
                self._candidates.setdefault(_slot(literal, offset), []).append((offset, literal))

    def find_all(self, data: bytes) -> list[tuple[int, bytes]]:
        """Return each occurrence with its start, in order. They may overlap."""
        return sorted(self._find(data, len(data)))

    def occur_in(self, data: bytes) -> bool:
        return bool(self._find(data, 1))

    @cython.cfunc
    def _find(self, data: bytes, enough: c.Int) -> list[tuple[int, bytes]]:
        found: list[tuple[int, bytes]] = []
        position: c.Int = 0
        offset: c.Int
        while position + _GRAM <= len(data):
            if self._is_used[_slot(data, position)]:
                for offset, literal in self._candidates[_slot(data, position)]:
                    if offset <= position and data.startswith(literal, position - offset):
                        found.append((position - offset, literal))
                if len(found) >= enough:
                    break
            position += self._stride
        return found


@cython.cfunc
def _slot(data: bytes, start: c.Int) -> c.Int:
    first: c.Int = data[start]
    second: c.Int = data[start + 1]
    third: c.Int = data[start + 2]
    return (first * 967 + second * 31 + third) & _SLOTS - 1
