import sys
from pathlib import Path

import click

from crawlsift.errors import CrawlsiftError


@click.command()
@click.argument("collection", metavar="DIR", type=Path)
@click.option("-o", "--output", metavar="FILE", type=Path, help="A name in .gz is compressed.")
@click.option("--format", type=click.Choice(["jsonl"]), expose_value=False, help="[default: jsonl]")
@click.option("--latest", is_flag=True, help="The latest record of every URL, ok or not.")
@click.option("--all", "everything", is_flag=True, help="Every record.")
def export(collection: Path, output: Path | None, latest: bool, everything: bool) -> None:
    """Write a collection's pages as JSON Lines.

    By default: the latest ok page of each URL, unless it is since gone or asks not to be indexed.

    \b
    crawlsift export docs -o corpus.jsonl.gz
    crawlsift export docs --latest | jq 'select(.ok | not)'
    """
    from crawlsift.outputs.export import export_to_file, write_json_lines
    from crawlsift.store import Collection
    from crawlsift.store.records import Selection
    from crawlsift.units import format_count

    if latest and everything:
        raise click.UsageError("Give --latest or --all, not both.")
    selection = Selection.ALL if everything else Selection.LATEST if latest else Selection.KEPT
    with Collection.open_to_read(collection) as opened:
        pages = opened.records.select(selection)
        if output is not None and str(output) != "-":
            count = export_to_file(pages, output)
            click.echo(f"Wrote {format_count(count, 'record')} to {output}", err=True)
            return
        try:
            write_json_lines(pages, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise CrawlsiftError(f"cannot write the export: {error.strerror}") from error
