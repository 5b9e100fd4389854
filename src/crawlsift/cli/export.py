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
@click.option(
    "--drop", multiple=True, metavar="KIND", help="Leave out pages with this major problem."
)
@click.option("--markdown", is_flag=True, help="Add the main text as Markdown; reads the archives.")
def export(
    collection: Path,
    output: Path | None,
    latest: bool,
    everything: bool,
    drop: tuple[str, ...],
    markdown: bool,
) -> None:
    """Write a collection's pages as JSON Lines.

    By default: the latest ok page of each URL, unless it is since gone or asks not to be indexed.

    \b
    crawlsift export docs -o corpus.jsonl.gz --drop adult
    crawlsift export docs --latest | jq 'select(.ok | not)'
    """
    from crawlsift.jobs.corrections import open_corrected
    from crawlsift.outputs.export import ExportedRecords, export_to_file, write_json_lines
    from crawlsift.page import Kind
    from crawlsift.store.selection import Selection
    from crawlsift.units import format_count

    if latest and everything:
        raise click.UsageError("Give --latest or --all, not both.")
    kinds = {Kind.parse(name) for names in drop for name in names.split(",")}
    selection = Selection.ALL if everything else Selection.LATEST if latest else Selection.KEPT
    with open_corrected(collection) as opened:
        records = ExportedRecords(opened, selection, drop=kinds, markdown=markdown)
        if output is not None and str(output) != "-":
            count = export_to_file(records, output)
            click.echo(f"Wrote {format_count(count, 'record')} to {output}", err=True)
        else:
            try:
                write_json_lines(records, sys.stdout.buffer)
                sys.stdout.buffer.flush()
            except BrokenPipeError:
                raise
            except OSError as error:
                raise CrawlsiftError(f"cannot write the export: {error.strerror}") from error
    if records.without_markdown:
        lacking = format_count(records.without_markdown, "record")
        click.echo(f"Warning: no Markdown for {lacking}: an archive has moved or changed", err=True)
        sys.exit(4)
