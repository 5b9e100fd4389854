"""Element names as small numbers, so that a question about tags is one array look-up."""

import numpy as np
from numpy.typing import NDArray

_BLOCK_LEVEL = """
    html body address article aside blockquote caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form frameset h1 h2 h3 h4 h5 h6 header hgroup hr legend li
    listing main menu nav noscript ol option p pre search section select summary table tbody td
    textarea tfoot th thead tr ul
"""
_VOID = """
    area base bgsound br col embed frame hr img input keygen link meta param source track
    wbr
"""
_OTHER = """
    a audio b button canvas cite code em font i iframe label math object small span strong sub sup
    svg time video del s strike
"""

# Code 0 stands for every element that is not listed.
TAG_CODES = {
    name: code
    for code, name in enumerate(dict.fromkeys(f"{_BLOCK_LEVEL} {_VOID} {_OTHER}".split()), start=1)
}
VOID_NAMES = _VOID.split()


def tag_code(name: str) -> int:
    return TAG_CODES[name]


def tag_set(names: str) -> NDArray[np.bool_]:
    """Return a table that, indexed with tag codes, tells which are among the names."""
    table = np.zeros(len(TAG_CODES) + 1, dtype=np.bool_)
    table[[TAG_CODES[name] for name in names.split()]] = True
    return table


IS_BLOCK_LEVEL = tag_set(_BLOCK_LEVEL)
IS_VOID = tag_set(_VOID)
