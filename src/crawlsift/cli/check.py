import gc
import sys
from typing import TYPE_CHECKING, Any

import click

from crawlsift.options.flags import declared_flags
from crawlsift.options.help import SectionedCommand
from crawlsift.options.markdown import no_links_flag, no_pictures_flag
from crawlsift.terminal import printable

if TYPE_CHECKING:
    from crawlsift.page import Page

_SHOWN_OF_A_BLOCK = 100
# More than the imports make, so that the garbage collector does not go over them for one page.
_OBJECTS_OF_A_START = 250_000


@click.command(cls=SectionedCommand)
@click.argument("targets", nargs=-1, required=True, metavar="URL|FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print a page record a line.")
@click.option("--markdown", is_flag=True, help="Give the main text as Markdown.")
@no_links_flag
@no_pictures_flag
@click.option("--blocks", is_flag=True, help="Show each block as kept or dropped, and why.")
@declared_flags("check")
def check(
    targets: tuple[str, ...],
    as_json: bool,
    markdown: bool,
    no_links: bool,
    no_pictures: bool,
    blocks: bool,
    **options: object,
) -> None:
    """Show the verdict, evidence and text of single pages.

    \b
    crawlsift check https://example.org/article
    crawlsift check saved/*.html --json
    """
    gc.set_threshold(_OBJECTS_OF_A_START)
    from crawlsift.api.check import check
    from crawlsift.options.parsing import parse_options
    from crawlsift.page import MarkdownStyle, Outcome, Page
    from crawlsift.writers.json_lines import json_line

    MarkdownStyle(no_links=no_links, no_pictures=no_pictures).check(has_markdown=markdown)
    has_answer = has_damage = False
    for event in check(targets, parse_options(options, "check")):
        if not isinstance(event, Page):
            is_warning = event.topic != "signature"
            has_damage |= is_warning
            click.echo("Warning: " * is_warning + printable(event.message), err=True)
            continue
        has_answer |= event.outcome is not Outcome.FAILED or event.status is not None
        extras = _extras(event, blocks=blocks)
        if markdown:
            text = event.to_markdown(no_links=no_links, no_pictures=no_pictures)
            extras = {"markdown": text, **extras}
        if as_json:
            click.echo(json_line(event.to_dict() | extras), nl=False)
        else:
            click.echo(_describe(event, extras))
    sys.exit(1 if not has_answer else 4 if has_damage else 0)


def _extras(page: "Page", *, blocks: bool) -> dict[str, Any]:
    from crawlsift.analysis.reading import extraction_of

    extras: dict[str, Any] = {}
    if blocks:
        extraction = extraction_of(page)
        extras["blocks"] = [
            {"text": b.text, "kept": b.kept, "score": round(b.score, 3), "reason": b.reason}
            for b in (extraction.blocks() if extraction else ())
        ]
    return extras


def _describe_block(block: dict[str, Any]) -> str:
    text = printable(" ".join(block["text"].split())[:_SHOWN_OF_A_BLOCK])
    if block["kept"]:
        return f"{click.style('keep', fg='green')} {block['score']:.2f}  {text}"
    return click.style(
        f"drop {block['score']:.2f}  {text}  [{printable(str(block['reason']))}]", dim=True
    )


def _describe(page: "Page", extras: dict[str, Any]) -> str:
    verdict = click.style("ok", fg="green") if page.ok else click.style("not ok", fg="red")
    facts = {
        "status": page.status,
        "type": page.media_type if page.text is None else None,
        "title": page.title,
        "headline": page.headline if page.headline != page.title else None,
        "site": page.site_name,
        "language": page.lang,
        "author": page.author,
        "date": page.date,
        "license": page.license,
        "opt-out": ", ".join(page.opt_out or ()),
        "actions": "; ".join(page.actions),
        "notes": "; ".join(page.notes),
        "redirect": page.location,
        page.outcome.value: page.reason and f"{page.reason}: {page.detail}",
    }
    lines = [f"{verdict}  {printable(page.url or '')}"]
    lines += [printable(f"  {name}: {value}") for name, value in facts.items() if value]
    for problem in page.problems:
        lines.append(f"  problem: {problem.kind}, {problem.severity} (score {problem.score:.2f})")
        lines += [printable(f"    - {evidence}") for evidence in problem.evidence]
    if "blocks" in extras:
        lines += ["", *map(_describe_block, extras["blocks"])]
    elif text := extras.get("markdown", page.text):
        lines += ["", printable(text, lines=True)]
    return "\n".join([*lines, ""])
