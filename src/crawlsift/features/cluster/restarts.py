"""Starting a run over, as after a crash, when its shared store was lost or has new seeds."""

from collections.abc import Callable, Generator
from typing import TypeVar

from crawlsift.clock import Clock
from crawlsift.events import Event, Notice
from crawlsift.frontier.membership import SeedsChangedError
from crawlsift.options.declarations import Options
from crawlsift.store.collection import Collection
from crawlsift.store.database import StoreUnreachableError

_Result = TypeVar("_Result")
_STORE_PATIENCE = 15 * 60


def with_restarts(
    run: Callable[[Collection], Generator[Event, None, _Result]],
    options: Options,
    clock: Clock,
    should_stop: Callable[[], object],
) -> Generator[Event, None, _Result]:
    give_up_at = 0.0
    while True:
        was_connected = False
        try:
            with Collection.open_to_write(options.collection, options.store) as collection:
                was_connected = True
                return (yield from run(collection))
        except SeedsChangedError:
            pass
        except StoreUnreachableError as error:
            if was_connected:
                give_up_at = clock.time() + _STORE_PATIENCE
                yield Notice("store", f"{error}; trying again")
            if clock.time() > give_up_at or should_stop():
                raise
            clock.sleep(1)
