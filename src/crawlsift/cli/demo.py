import click

from crawlsift.options.flags import summary_as_json


@click.command()
@click.option("-c", "--collection", metavar="DIR", help="[default: a new temporary folder]")
@summary_as_json
def demo(collection: str | None, as_json: bool) -> None:
    """Crawl a bundled site with real problems, and show the report.

    The site is served on this machine's loopback address; nothing leaves it.
    """
    import tempfile

    from crawlsift.api.crawl import crawl_job
    from crawlsift.cli.running import run_job
    from crawlsift.demo import serve_demo_site
    from crawlsift.options.crawl_order import CrawlOrder
    from crawlsift.options.parsing import parse_options
    from crawlsift.seeds import SeedList

    # It outlasts the command, so that its report can be opened and its pages exported.
    collection = collection or tempfile.mkdtemp(prefix="crawlsift-demo-")
    options = {"collection": collection, "delay": 0.05, "retries": 1, "proxy": ""}
    with serve_demo_site() as url:
        click.echo(f"Crawling the demo site at {url}", err=True)
        job = crawl_job(CrawlOrder(SeedList((url,), ()), parse_options(options, "crawl")))
        run_job(job, as_json=as_json, in_full=True)
