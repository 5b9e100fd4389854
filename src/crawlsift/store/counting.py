"""Getting at a collection's counts with every change in them, be it as a writer or a reader."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from crawlsift.errors import CollectionError
from crawlsift.store.collection import Collection
from crawlsift.store.schema import DERIVED_TABLES

_LOCK = -2


@contextmanager
def counted(
    collection: Collection, is_behind: Callable[[Collection], bool] = lambda _: False
) -> Iterator[Collection]:
    """Provide the collection with its census up to date, and let no other run update that.

    ``is_behind`` tells whether the caller has derived tables of its own to write to.
    """
    with ExitStack() as stack:
        stack.enter_context(collection.database.locked(_LOCK))
        is_due = collection.census.is_behind()
        if (is_due or is_behind(collection)) and not collection.database.takes_writes:
            collection = _to_write(collection, stack)
        if is_due:
            collection.census.update()
        yield collection
        if collection.run:
            collection.commit()


def count_changes(writer: Collection) -> int:
    """Bring the census up to date in the middle of a writer's work. Return its turn."""
    with writer.database.locked(_LOCK):
        if writer.census.is_behind():
            writer.census.update()
        return writer.census.turn


def _to_write(reader: Collection, stack: ExitStack) -> Collection:
    if not reader.is_shared:
        with suppress(CollectionError), ExitStack() as attempt:
            writer = attempt.enter_context(Collection.open_to_write(reader.path, patience=0))
            writer.database.execute("DELETE FROM memos WHERE FALSE")  # It may be read-only.
            stack.enter_context(attempt.pop_all())
            return writer
    stack.enter_context(reader.database.scratch(DERIVED_TABLES))
    return reader
