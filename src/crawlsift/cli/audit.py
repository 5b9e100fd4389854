from pathlib import Path

import click

from crawlsift.options.flags import config_option, declared_flags, summary_as_json
from crawlsift.options.help import SectionedCommand


@click.command(cls=SectionedCommand)
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=Path)
@click.option("-c", "--collection", metavar="DIR", help="Where the results are kept.")
@declared_flags("audit")
@config_option
@summary_as_json
def audit(paths: tuple[Path, ...], as_json: bool, **options: object) -> None:
    """Judge the pages in web archives and HTML files.

    Reads WARC (plain, gzip, zstd), ARC, WACZ and HTML, alone or in folders. It works offline and
    changes no input. Given a collection, it scores that again.

    \b
    crawlsift audit old-crawls/ -c findings
    crawlsift audit findings
    """
    from crawlsift.api.audit import audit_job
    from crawlsift.cli.running import run_job
    from crawlsift.options.parsing import parse_options
    from crawlsift.store.collection import is_collection

    if options["collection"] is None:
        if len(paths) > 1 or not is_collection(paths[0]):
            raise click.UsageError("Missing option '-c' / '--collection'.")
        options["collection"] = paths[0]
    run_job(audit_job(paths, parse_options(options, "audit")), as_json=as_json)
