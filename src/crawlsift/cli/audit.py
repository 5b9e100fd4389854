from pathlib import Path

import click

from crawlsift.options.flags import config_option, declared_flags, summary_as_json
from crawlsift.options.help import SectionedCommand
from crawlsift.options.markdown import no_links_flag, no_pictures_flag


@click.command(cls=SectionedCommand)
@click.argument(
    "paths", nargs=-1, required=True, metavar="SOURCE...", type=click.Path(readable=False)
)
@click.option("-c", "--collection", metavar="DIR", help="Where the results are kept.")
@click.option(
    "-o", "--output", metavar="FILE", help="Without -c: where the ok pages go.  [default: stdout]"
)
@click.option("--shard-size", metavar="SIZE", help="Make -o a folder of files of about this size.")
@click.option("--markdown", is_flag=True, help="Without -c: add the main text as Markdown.")
@no_links_flag
@no_pictures_flag
@declared_flags("audit")
@config_option
@summary_as_json
def audit(
    paths: tuple[str, ...],
    output: str | None,
    shard_size: str | None,
    markdown: bool,
    no_links: bool,
    no_pictures: bool,
    as_json: bool,
    **options: object,
) -> None:
    """Judge the pages in web archives and HTML files.

    Reads WARC (plain, gzip, zstd), ARC, WACZ and HTML. A SOURCE is a file, a folder, a URL, - for
    standard input, or a list of paths such as warc.paths.gz. Given a collection, it scores that
    again. Without -c it keeps nothing, and writes the ok pages as they come, as `export` would.

    \b
    crawlsift audit old-crawls/ -c findings
    crawlsift audit findings
    crawlsift audit s3://bucket/a.warc.gz -o pages.jsonl.zst
    curl -fsS https://example.org/a.warc.gz | crawlsift audit - | jq .title
    """
    from crawlsift.api.audit import audit_job, streaming_audit_job
    from crawlsift.cli.running import run_job
    from crawlsift.options.parsing import parse_options
    from crawlsift.page import MarkdownStyle
    from crawlsift.store.collection import is_collection
    from crawlsift.streams.addresses import is_url
    from crawlsift.writers.formats import Target

    asks_for_pages = output or shard_size or markdown or no_links or no_pictures
    is_one_path = len(paths) == 1 and not is_url(paths[0])
    if options["collection"] is None and not asks_for_pages and is_one_path:
        options["collection"] = paths[0] if is_collection(Path(paths[0])) else None
    if options["collection"] is None:
        target = Target.parse(output, None, shard_size)
        parsed = parse_options(options, "audit")
        style = MarkdownStyle(no_links=no_links, no_pictures=no_pictures)
        job = streaming_audit_job(paths, parsed, target, with_markdown=markdown, style=style)
        run_job(job, as_json=as_json, streams_to=target)
    if asks_for_pages:
        raise click.UsageError("With -c, `crawlsift export` writes the pages afterwards.")
    run_job(audit_job(paths, parse_options(options, "audit")), as_json=as_json)
