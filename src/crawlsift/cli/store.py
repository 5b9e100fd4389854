"""The flags that lead to other machines."""

import os
import sys
from pathlib import Path

import click


def _share_password(_: click.Context, __: click.Parameter, url: str | None) -> str | None:
    """Later connections of this command, too, find the password where libpq looks for it."""
    if url is None:
        return None
    from crawlsift.store.address import StoreAddress

    if password := StoreAddress.parse(url).password:
        os.environ["PGPASSWORD"] = password
        if any(url in argument for argument in sys.argv):
            advice = "the password in --store shows in process lists; use PGPASSWORD or ~/.pgpass"
            click.echo(f"Warning: {advice}", err=True)
    return url


store_option = click.option(
    "--store",
    metavar="postgresql://...",
    callback=_share_password,
    help="The shared database that holds the state. The collection's folder remembers it.",
)

dask_option = click.option("--dask", metavar="ADDRESS", help="Do the work on this Dask cluster.")


def attach(folder: Path, store: str | None) -> Path:
    """Tie a folder to a shared store, if one is named, so that it opens like any collection."""
    if store is not None:
        from crawlsift.store.address import StoreAddress
        from crawlsift.store.collection import Collection

        with Collection.open_to_read(folder, StoreAddress.parse(store)):
            pass
    return folder
