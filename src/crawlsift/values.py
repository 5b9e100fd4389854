"""Cheap copies of the frozen values that each page needs, such as ``Capture`` and ``Page``.

They must have no slots. That also lets pickle move them without calling back into Python.
"""

from typing import TYPE_CHECKING

__all__ = ["changed"]

if TYPE_CHECKING:  # Type checkers know how to hold this one's keywords against the fields.
    from dataclasses import replace as changed
else:

    def changed(value, /, **changes):
        """Like ``dataclasses.replace``, which sets each field anew and takes ten times as long."""
        copy = object.__new__(type(value))
        object.__setattr__(copy, "__dict__", value.__dict__ | changes)
        return copy
