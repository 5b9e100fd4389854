from pathlib import Path

import click

from crawlsift.options.flags import attach, declared_flags


@click.command()
@click.argument("collection", metavar="DIR", type=Path)
@click.option(
    "-o", "--output", metavar="FOLDER", type=Path, help="Where to write.  [default: DIR/reports]"
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@declared_flags("report")
def report(collection: Path, store: str | None, output: Path | None, as_json: bool) -> None:
    """Tell which captures are bad, why, and what to do next.

    Also writes report.html, which can be mailed, and the full lists as CSV files. Every crawl and
    audit does that too; this works while one is running.

    \b
    crawlsift report night
    crawlsift report night --json | jq '.broken_links'
    """
    from crawlsift.engine.corrections import open_corrected
    from crawlsift.features.report.text import describe_report
    from crawlsift.features.report.writing import write_report
    from crawlsift.writers.json_lines import json_line

    with open_corrected(attach(collection, store)) as opened:
        written = write_report(opened, folder=output)
    click.echo(
        json_line(written.to_dict()) if as_json else describe_report(written), nl=not as_json
    )
    click.echo(f"Report: {written.file}", err=True)
