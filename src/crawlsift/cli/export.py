import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crawlsift.options.flags import declared_flags
from crawlsift.options.markdown import no_links_flag, no_pictures_flag

if TYPE_CHECKING:
    from crawlsift.writers.run import ExportResult

_FORMATS = ("jsonl", "csv", "parquet", "markdown", "text", "warc", "wacz", "cdxj", "crawl-log")


@click.command()
@click.argument("collection", nargs=-1, required=True, metavar="DIR...", type=Path)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="A file, or a folder for markdown and text.  [default: stdout]",
)
@click.option(
    "--format",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="[default: by the file's extension, or jsonl]",
)
@click.option("--shard-size", metavar="SIZE", help="Make -o a folder of files of about this size.")
@click.option("--latest", is_flag=True, help="The latest record of every URL, ok or not.")
@click.option("--all", is_flag=True, help="Every record.")
@click.option(
    "--since",
    metavar="DATE",
    help="What was added, changed and removed since then.",
)
@click.option("--lang", multiple=True, metavar="CODE", help="Only these languages, as in en,de.")
@click.option("--host", multiple=True, metavar="HOST", help="Only this host and those under it.")
@click.option("--exclude", multiple=True, metavar="RE", help="Leave out URLs that match.")
@click.option("--kind", multiple=True, metavar="KIND", help="Only pages with this major problem.")
@click.option(
    "--drop",
    multiple=True,
    metavar="KIND",
    help="Leave out pages with this major problem; opt-out is those that object to AI or mining.",
)
@click.option("--after", metavar="DATE", help="Only what was captured from then on.")
@click.option("--before", metavar="DATE", help="The collection as it stood then.")
@click.option("--rejects", metavar="FILE", help="Write what is left out here, with the reasons.")
@click.option("--markdown", is_flag=True, help="Add the main text as Markdown; reads the archives.")
@no_links_flag
@no_pictures_flag
@click.option("--keep-repeated", is_flag=True, help="Keep the blocks that a site repeats.")
@declared_flags("export")
def export(collection: tuple[Path, ...], output: str | None, **flags: Any) -> None:
    """Write a collection's pages for other tools.

    By default: the latest ok page of each URL, unless it is a duplicate, is since gone, or asks
    not to be indexed. Several collections count as one. A name in .gz or .zst is compressed.
    A DATE is like 2026-01-31, or 7d for a week ago.

    \b
    crawlsift export docs -o corpus.jsonl.gz --lang en --drop adult
    crawlsift export docs blog -o corpus.jsonl.zst --shard-size 500MB
    crawlsift export docs -o docs.wacz --rejects left-out.csv
    crawlsift export blog -o posts.parquet --exclude '/(tag|category|author|page)/'
    crawlsift export docs -o pages/ --format markdown
    crawlsift export docs -o crawl.log
    crawlsift export docs --since 2026-01-31 | jq '{change, url}'
    """
    from crawlsift.api.export import ExportOrder

    order = ExportOrder.parse(collection, output, flags)
    target = order.target
    if target.path is None and not target.format.is_lines and sys.stdout.isatty():
        raise click.UsageError(f"The format {target.format} is not for a terminal; give -o FILE.")
    # Leaving by an exception takes the unfinished file away.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, previous))
    result = order.write(lambda warning: click.echo(f"Warning: {warning}", err=True))
    for line in _account(result, target.path, flags["rejects"]):
        click.echo(line, err=True)
    sys.exit(4 if result.lacks_captures else 0)


def _account(result: "ExportResult", path: Path | None, rejects: str | None) -> Iterator[str]:
    from crawlsift.units import breakdown, format_count

    for counts, total, noun, place in (
        (result.changes, result.written, "record", path),
        (result.rejected, result.rejected.total(), "reject", rejects),
    ):
        if place:
            parts = f": {breakdown(counts)}" if counts else ""
            yield f"Wrote {format_count(total, noun)} to {place}{parts}"
