# The part of Cython's pure Python mode that the core uses. The module `cython` has no types.

from typing import TypeVar
from typing import final as final

_Declared = TypeVar("_Declared")

def cclass(cls: _Declared) -> _Declared: ...
def cfunc(function: _Declared) -> _Declared: ...
def declare(machine_type: object, value: _Declared) -> _Declared: ...
