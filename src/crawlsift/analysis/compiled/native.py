"""The types and functions of compiled loops, as Python and mypy see them.

A compiled module imports this one as ``c``. To the compiler, ``c`` is native.pxd, where the same
names are machine numbers, views of arrays with checked bounds, and C's functions. So:

- Nothing counts from the end: a negative index is out of bounds.
- Arithmetic on ``Bits`` ends in ``& _ALL_BITS``, as Python's numbers never overflow.
- An argument typed ``str`` or ``list`` must be just that: no subclass such as an enum.
- A view is only indexed. ``np.asarray`` makes an array of it again, without a copy.
"""

from math import asinh, log, log1p, sqrt, tanh
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

__all__ = ["asinh", "log", "log1p", "sqrt", "tanh"]

Int: TypeAlias = int
Bits: TypeAlias = int
Float: TypeAlias = float
Single: TypeAlias = float
Bool: TypeAlias = bool

Bytes: TypeAlias = bytes
Buffer: TypeAlias = bytearray
Mask: TypeAlias = "NDArray[np.bool_]"
Shorts: TypeAlias = "NDArray[np.uint16]"
Numbers: TypeAlias = "NDArray[np.int32]"
Ints: TypeAlias = "NDArray[np.intp]"
BitsColumn: TypeAlias = "NDArray[np.uint64]"
Floats: TypeAlias = "NDArray[np.float64]"
Singles: TypeAlias = "NDArray[np.float32]"
Matrix: TypeAlias = "NDArray[np.float32]"
SmallMatrix: TypeAlias = "NDArray[np.int8]"
