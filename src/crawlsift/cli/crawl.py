from pathlib import Path

import click

from crawlsift.options.flags import config_option, declared_flags, seed_settings, summary_as_json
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

    The same command continues a crawl that was stopped.

    \b
    crawlsift crawl https://example.org/docs/ -c docs
    crawlsift crawl --seed-file seeds.txt -c night --time-limit 10h
    crawlsift crawl https://example.org/ -c site --exclude '\\?sort=' --fail-on 'junk>5%'
    """
    from crawlsift.api.crawl import crawl_job
    from crawlsift.cli.running import run_job
    from crawlsift.options.parsing import parse_options
    from crawlsift.options.seed_files import gather_seeds
    from crawlsift.options.settings import other_schemes

    parsed = parse_options(options, "crawl")
    seed_list = gather_seeds(seeds, map(Path, seed_file), other_schemes(parsed), seed_settings())
    run_job(crawl_job(seed_list, parsed), as_json=as_json)
