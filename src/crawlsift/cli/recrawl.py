import click

from crawlsift.cli.help import SectionedCommand
from crawlsift.cli.options import analysis_options, job_options, network_options, pace_options


@click.command(cls=SectionedCommand)
@click.argument("collection", metavar="DIR")
@click.option("--page-limit", metavar="N", help="Most pages in this run.  [default: all]")
@click.option("--page-limit-per-seed", metavar="N", help="Most pages of each seed in this run.")
@click.option("--size-limit", metavar="SIZE", help="Most growth of the archive, such as 500MB.")
@click.option(
    "--policy",
    type=click.Choice(["age", "freshness", "uniform"]),
    help="What to spend the budget on.  [default: age]",
)
@click.option(
    "--only",
    multiple=True,
    metavar="KIND",
    help="Retry only pages with this problem; also junk, failed, or a reason such as timeout.",
)
@click.option("--continuous", is_flag=True, help="Keep running, at --rate.")
@click.option(
    "--rate", metavar="N/TIME", help="Pages for --continuous, such as 500/h or 10000/day."
)
@click.option("--no-sitemaps", is_flag=True, help="Do not read the sitemaps again.")
@click.option("--skip-mirrors", is_flag=True, help="Stop fetching a site that copies another.")
@click.option(
    "--keep-site", multiple=True, metavar="HOST", help="Of mirrors, keep this one. Repeatable."
)
@pace_options
@network_options
@analysis_options
@job_options
def recrawl(as_json: bool, **options: object) -> None:
    """Fetch again what has most likely changed, or what went wrong.

    New links are followed within the scope of the first crawl. Its other flags, such as --delay
    and --auth, must be given again; one --config file can serve both.

    \b
    crawlsift recrawl docs --page-limit 500
    crawlsift recrawl docs --continuous --rate 2000/day
    crawlsift recrawl docs --only unrendered --browser always
    """
    from crawlsift.cli.running import run_job
    from crawlsift.jobs.recrawl.run import RecrawlJob
    from crawlsift.options.declarations import RecrawlOptions

    run_job(RecrawlJob(RecrawlOptions.parse(options)), as_json=as_json)
