"""The connection to a Dask scheduler."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from crawlsift.errors import CrawlsiftError, require_extra
from crawlsift.version import __version__

_PATIENCE = 10


@contextmanager
def dask_client(address: str) -> Iterator[Any]:
    """Certificates come from Dask's own configuration."""
    require_extra("cluster", "distributed", needed_by="--dask")
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError
    from distributed.comm import CommClosedError

    try:
        client: Any = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise CrawlsiftError(f"cannot reach the Dask scheduler {address}: {error}") from error
    with client:
        _check_workers(client, address)
        try:
            yield client
        except (KilledWorker, FutureCancelledError, CommClosedError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            message = f"the Dask cluster gave up: {cause}. The same command continues."
            raise CrawlsiftError(message) from error


def worker_count(client: Any) -> int:
    return max(len(client.nthreads()), 1)


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=6 * _PATIENCE)
    except TimeoutError:
        raise CrawlsiftError(f"the Dask scheduler {address} has no workers") from None
    versions = client.run(_installed_version, on_error="return")
    if others := [worker for worker, version in versions.items() if version != __version__]:
        raise CrawlsiftError(f"install crawlsift {__version__} on the workers {', '.join(others)}")


def _installed_version() -> str:
    return __version__
