import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crawlsift.options.flags import attach, declared_flags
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
    "format_name",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="[default: by the file's extension, or jsonl]",
)
@click.option("--shard-size", metavar="SIZE", help="Make -o a folder of files of about this size.")
@click.option("--latest", is_flag=True, help="The latest record of every URL, ok or not.")
@click.option("--all", "everything", is_flag=True, help="Every record.")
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
    "--drop", multiple=True, metavar="KIND", help="Leave out pages with this major problem."
)
@click.option("--after", metavar="DATE", help="Only what was captured from then on.")
@click.option("--before", metavar="DATE", help="The collection as it stood then.")
@click.option("--rejects", metavar="FILE", help="Write what is left out here, with the reasons.")
@click.option("--markdown", is_flag=True, help="Add the main text as Markdown; reads the archives.")
@no_links_flag
@no_pictures_flag
@click.option("--keep-repeated", is_flag=True, help="Keep the blocks that a site repeats.")
@declared_flags("export")
def export(
    collection: tuple[Path, ...],
    store: str | None,
    output: str | None,
    format_name: str | None,
    shard_size: str | None,
    latest: bool,
    everything: bool,
    rejects: str | None,
    markdown: bool,
    no_links: bool,
    no_pictures: bool,
    keep_repeated: bool,
    **filters: Any,
) -> None:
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
    from crawlsift.engine.corrections import open_corrected
    from crawlsift.page import MarkdownStyle
    from crawlsift.store.selection import Selection
    from crawlsift.summary.missing_archives import missing_archives
    from crawlsift.units import format_count
    from crawlsift.writers.criteria import Criteria
    from crawlsift.writers.formats import Format, Target
    from crawlsift.writers.run import NOT_INDEXABLE, Export

    if latest and everything:
        raise click.UsageError("Give --latest or --all, not both.")
    if store and len(collection) > 1:
        raise click.UsageError("--store belongs to one collection; a folder remembers its store.")
    selection = Selection.ALL if everything else Selection.LATEST if latest else Selection.KEPT
    target = Target.parse(output, format_name, shard_size)
    if target.format is Format.CRAWL_LOG and selection is Selection.KEPT and not filters["since"]:
        selection = Selection.EVERY_URL
    criteria = Criteria.parse(selection, **filters)
    if target.path is None and not target.format.is_lines and sys.stdout.isatty():
        raise click.UsageError(f"The format {target.format} is not for a terminal; give -o FILE.")
    # Leaving by an exception takes the unfinished file away.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, previous))
    with ExitStack() as stack:
        folders = {folder.resolve(): folder for folder in collection}.values()
        opened = [stack.enter_context(open_corrected(attach(each, store))) for each in folders]
        for damage in (damage for each in opened for damage in missing_archives(each)):
            click.echo(f"Warning: {damage.file}: {damage.message}", err=True)
        style = MarkdownStyle(no_links=no_links, no_pictures=no_pictures)
        job = Export(
            opened, criteria, with_markdown=markdown, style=style, keep_repeated=keep_repeated
        )
        result = job.write(target, Target.parse(rejects) if rejects else None)
    for line in _account(result, target.path, rejects):
        click.echo(line, err=True)
    if count := result.rejected[NOT_INDEXABLE]:
        cause = "replay tools cannot seek in their files; export a WARC or WACZ instead"
        click.echo(f"Warning: {format_count(count, 'record')} not indexed: {cause}", err=True)
    if result.unreadable:
        lost = format_count(result.unreadable, "capture")
        click.echo(f"Warning: {lost} not read: an archive has moved or changed", err=True)
    sys.exit(4 if result.unreadable or result.rejected[NOT_INDEXABLE] else 0)


def _account(result: "ExportResult", path: Path | None, rejects: str | None) -> Iterator[str]:
    from crawlsift.units import breakdown, format_count

    for counts, total, noun, place in (
        (result.changes, result.written, "record", path),
        (result.rejected, result.rejected.total(), "reject", rejects),
    ):
        if place:
            parts = f": {breakdown(counts)}" if counts else ""
            yield f"Wrote {format_count(total, noun)} to {place}{parts}"
