from pathlib import Path

import click

from crawlsift.cli.config import seed_settings
from crawlsift.cli.help import SectionedCommand
from crawlsift.cli.options import (
    analysis_options,
    job_options,
    network_options,
    pace_options,
    topic_option,
)
from crawlsift.cli.store import dask_option


@click.command(cls=SectionedCommand)
@click.argument("seeds", nargs=-1, metavar="[URL]...")
@click.option("-c", "--collection", required=True, metavar="DIR", help="Where everything is kept.")
@click.option(
    "--seed-file",
    multiple=True,
    metavar="FILE",
    help="URLs as text, CSV or xlsx; - is standard input.",
)
@click.option(
    "--scope-type",
    type=click.Choice(["page", "prefix", "host", "domain", "any"]),
    help="What belongs to a seed.  [default: prefix, its folder]",
)
@click.option(
    "--include", multiple=True, metavar="RE", help="Also crawl URLs that match. Repeatable."
)
@click.option(
    "--exclude",
    multiple=True,
    metavar="RE",
    help="Never fetch URLs that match, assets included. Repeatable.",
)
@click.option("--depth", metavar="N", help="Most links from a seed.  [default: no limit]")
@click.option("--ascend", is_flag=True, help="Also try the folders above each page, within scope.")
@click.option("--no-sitemaps", is_flag=True, help="Do not read sitemaps.")
@click.option("--no-assets", is_flag=True, help="Do not archive images, styles and scripts.")
@click.option("--no-probes", is_flag=True, help="Do not ask hosts for a made-up URL.")
@topic_option
@click.option("--forms", is_flag=True, help="Submit forms that only look something up.")
@click.option(
    "--form-words", multiple=True, metavar="WORDS", help="What to type into them, comma-separated."
)
@click.option("--form-limit", metavar="N", help="Most submissions of one form.  [default: 100]")
@click.option("--skip-mirrors", is_flag=True, help="Stop fetching a site that copies another.")
@click.option(
    "--keep-site", multiple=True, metavar="HOST", help="Of mirrors, keep this one. Repeatable."
)
@click.option("--page-limit", metavar="N", help="Most pages in the collection.")
@click.option("--page-limit-per-seed", metavar="N", help="Most pages of each seed.")
@click.option("--size-limit", metavar="SIZE", help="Size of the archive, such as 500MB or 2GiB.")
@pace_options
@network_options
@analysis_options
@dask_option
@job_options
def crawl(
    seeds: tuple[str, ...], seed_file: tuple[str, ...], as_json: bool, **options: object
) -> None:
    """Crawl sites into a collection.

    The same command continues a crawl that was stopped.

    \b
    crawlsift crawl https://example.org/docs/ -c docs
    crawlsift crawl --seed-file seeds.txt -c night --time-limit 10h
    crawlsift crawl https://example.org/ -c site --exclude '\\?sort=' --fail-on 'junk>5%'
    """
    from crawlsift.api.crawl import crawl_job
    from crawlsift.cli.running import run_job
    from crawlsift.options.declarations import CrawlOptions
    from crawlsift.options.seed_files import gather_seeds

    parsed = CrawlOptions.parse(options)
    seed_list = gather_seeds(seeds, map(Path, seed_file), parsed.schemes, seed_settings())
    run_job(crawl_job(seed_list, parsed), as_json=as_json)
