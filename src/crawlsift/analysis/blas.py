"""A page's matrices are too small for BLAS's threads, which would only spin afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

# The limit holds for the whole process, so two threads must not set and restore it in turn.
_LOCK = Lock()
_libraries = cache(lambda: ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def on_one_thread() -> Iterator[None]:
    with _LOCK:
        before = [(library, library.get_num_threads()) for library in _libraries()]
        try:
            for library, _ in before:
                library.set_num_threads(1)
            yield
        finally:
            for library, threads in before:
                library.set_num_threads(threads)
