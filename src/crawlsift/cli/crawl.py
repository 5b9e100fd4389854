from pathlib import Path

import click

from crawlsift.options.flags import (
    config_option,
    declared_flags,
    given_flags,
    seed_settings,
    summary_as_json,
)
from crawlsift.options.help import SectionedCommand


@click.command(cls=SectionedCommand)
@click.argument("seeds", nargs=-1, metavar="[URL]...")
@click.option("-c", "--collection", required=True, metavar="DIR", help="Where everything is kept.")
@click.option(
    "--seed-file",
    multiple=True,
    metavar="FILE",
    help="URLs as text, CSV or xlsx; - is standard input.",
)
@declared_flags("crawl")
@config_option
@summary_as_json
def crawl(
    seeds: tuple[str, ...], seed_file: tuple[str, ...], as_json: bool, **options: object
) -> None:
    """Crawl sites into a collection.

    Without seeds, the last crawl continues with its seeds and options; flags that are given win.

    \b
    crawlsift crawl https://example.org/docs/ -c docs
    crawlsift crawl --seed-file seeds.txt -c night --time-limit 10h
    crawlsift crawl -c night
    crawlsift crawl https://example.org/ -c news --scope-type page --include 'org/news/'
    crawlsift crawl https://example.org/ -c site --exclude '\\?sort=' --fail-on 'junk>5%'
    """
    from crawlsift.api.crawl import crawl_job
    from crawlsift.cli.running import run_job
    from crawlsift.options.crawl_order import order_to_continue, order_with_seeds

    given = given_flags(options)
    if seeds or seed_file:
        order = order_with_seeds(given, seeds, map(Path, seed_file), seed_settings())
    else:
        order = order_to_continue(given)
    run_job(crawl_job(order), as_json=as_json)
