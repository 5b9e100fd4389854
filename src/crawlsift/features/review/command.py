from pathlib import Path

import click

from crawlsift.errors import require_extra
from crawlsift.options.flags import attach, declared_flags


@click.command()
@click.argument("collection", metavar="DIR", type=Path)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="Where to listen.  [default: any free one]",
)
@click.option("--open", "opens_browser", is_flag=True, help="Open the page in your browser.")
@declared_flags("review")
def review(collection: Path, store: str | None, port: int, opens_browser: bool) -> None:
    """Look at a collection's pages, and correct verdicts and texts.

    Serves a web page to this machine alone, also while a crawl runs. Corrections go to
    DIR/labels.jsonl and hold at once.

    \b
    crawlsift review docs --open
    """
    require_extra("review", "starlette", "uvicorn", needed_by="review")
    from crawlsift.features.review.server import ReviewServer
    from crawlsift.units import format_count

    with ReviewServer(attach(collection, store), port) as server:
        if strays := server.stray_labels():
            pages = format_count(len(strays), "page")
            click.echo(
                f"Warning: labels.jsonl names {pages} that the collection does not hold, such as"
                f" {strays[0]!r}",
                err=True,
            )
        click.echo("Open this address in a browser. Ctrl-C ends the review.", err=True)
        click.echo(server.url)
        if opens_browser:
            click.launch(server.url)
        server.run()
