import click

from crawlsift.options.flags import config_option, declared_flags, summary_as_json
from crawlsift.options.help import SectionedCommand


@click.command(cls=SectionedCommand)
@click.argument("collection", metavar="DIR")
@declared_flags("recrawl")
@config_option
@summary_as_json
def recrawl(as_json: bool, **options: object) -> None:
    """Fetch again what has most likely changed, or what went wrong.

    New links are followed within the scope of the first crawl. Its other flags, such as --delay
    and --auth, must be given again; one --config file can serve both.

    \b
    crawlsift recrawl docs --page-limit 500
    crawlsift recrawl docs --continuous --rate 2000/day
    crawlsift recrawl docs --only unrendered --browser always
    """
    from crawlsift.api.crawl import recrawl_job
    from crawlsift.cli.running import run_job
    from crawlsift.options.parsing import parse_options

    run_job(recrawl_job(parse_options(options, "recrawl")), as_json=as_json)
