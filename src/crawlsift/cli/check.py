import sys
from typing import TYPE_CHECKING

import click

from crawlsift.cli.options import network_options
from crawlsift.cli.terminal import printable

if TYPE_CHECKING:
    from crawlsift.page import Page


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="URL|FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print a page record a line.")
@network_options
def check(targets: tuple[str, ...], as_json: bool, **options: object) -> None:
    """Show the verdict, evidence and text of single pages.

    \b
    crawlsift check https://example.org/article
    crawlsift check saved/*.html --json
    """
    from crawlsift.jobs.check import check
    from crawlsift.jobs.options import CrawlOptions
    from crawlsift.outputs.export import json_line
    from crawlsift.page import Outcome, Page

    options["retries"] = options["retries"] or 1  # Somebody is waiting.
    has_answer = has_damage = False
    for event in check(targets, CrawlOptions.parse(options)):
        if not isinstance(event, Page):
            has_damage = True
            click.echo(f"Warning: {printable(event.message)}", err=True)
            continue
        has_answer |= event.outcome is not Outcome.FAILED or event.status is not None
        click.echo(json_line(event.to_dict()) if as_json else _describe(event), nl=not as_json)
    sys.exit(1 if not has_answer else 4 if has_damage else 0)


def _describe(page: "Page") -> str:
    verdict = click.style("ok", fg="green") if page.ok else click.style("not ok", fg="red")
    facts = {
        "status": page.status,
        "type": page.media_type if page.text is None else None,
        "title": page.title,
        "language": page.lang,
        "redirect": page.location,
        page.outcome.value: page.reason and f"{page.reason}: {page.detail}",
    }
    lines = [f"{verdict}  {printable(page.url or '')}"]
    lines += [printable(f"  {name}: {value}") for name, value in facts.items() if value]
    for problem in page.problems:
        lines.append(f"  problem: {problem.kind}, {problem.severity} (score {problem.score:.2f})")
        lines += [printable(f"    - {evidence}") for evidence in problem.evidence]
    if page.text:
        lines += ["", printable(page.text, lines=True)]
    return "\n".join([*lines, ""])
