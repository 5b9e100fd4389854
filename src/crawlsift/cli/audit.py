from pathlib import Path

import click

from crawlsift.cli.help import SectionedCommand
from crawlsift.cli.options import analysis_options, job_options, timeout_option, topic_option
from crawlsift.cli.store import dask_option


@click.command(cls=SectionedCommand)
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=Path)
@click.option("-c", "--collection", metavar="DIR", help="Where the results are kept.")
@topic_option
@analysis_options
@timeout_option
@dask_option
@job_options
def audit(paths: tuple[Path, ...], as_json: bool, **options: object) -> None:
    """Judge the pages in web archives and HTML files.

    Reads WARC (plain, gzip, zstd), ARC, WACZ and HTML, alone or in folders. It works offline and
    changes no input. Given a collection, it scores that again.

    \b
    crawlsift audit old-crawls/ -c findings
    crawlsift audit findings
    """
    from crawlsift.cli.running import run_job
    from crawlsift.engine.audit import AuditJob
    from crawlsift.options.declarations import JobOptions
    from crawlsift.store.collection import is_collection

    if options["collection"] is None:
        if len(paths) > 1 or not is_collection(paths[0]):
            raise click.UsageError("Missing option '-c' / '--collection'.")
        options["collection"] = paths[0]
    run_job(AuditJob(paths, JobOptions.parse(options)), as_json=as_json)
