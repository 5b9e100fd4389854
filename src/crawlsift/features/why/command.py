from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crawlsift.options.flags import attach, declared_flags
from crawlsift.terminal import printable

if TYPE_CHECKING:
    from crawlsift.features.why.explanation import Explanation

_STEPS_AT_EACH_END = 20


@click.command()
@click.argument("collection", metavar="DIR", type=Path)
@click.argument("url")
@click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
@declared_flags("why")
def why(collection: Path, url: str, as_json: bool, store: str | None) -> None:
    """Tell what became of a URL, by which rule, and which links led to it.

    \b
    crawlsift why night https://example.org/minutes/2019.pdf
    """
    from crawlsift.engine.corrections import open_corrected
    from crawlsift.features.why.explanation import Explainer
    from crawlsift.writers.json_lines import json_line

    with open_corrected(attach(collection, store)) as opened:
        explanation = Explainer(opened).explain(url)
    if as_json:
        click.echo(json_line(explanation.to_dict()), nl=False)
    else:
        click.echo("\n".join(map(printable, _lines(explanation))))


def _lines(explanation: "Explanation") -> Iterator[str]:
    outcome, reason, rule, detail = explanation.fate
    word = {"content": "fetched", "unseen": "not seen"}.get(outcome, outcome)
    yield explanation.url
    yield f"  {word}{f' ({reason})' if reason else ''}: {detail}"
    if rule:
        yield f"  rule: {rule}"
    if (page := explanation.record) and page.status:
        moment = f" at {page.fetched_at:%Y-%m-%d %H:%M:%S} UTC" if page.fetched_at else ""
        place = f", in {page.warc.file} at offset {page.warc.offset}" if page.warc else ""
        yield f"  HTTP {page.status}{moment}{place}"
    yield from (f"  note: {note}" for note in (page.notes if page else ()))
    steps = [f"  {step.hop or '':<13}{step.url}" for step in explanation.chain]
    if (hidden := len(steps) - 2 * _STEPS_AT_EACH_END) > 1:
        steps[_STEPS_AT_EACH_END:-_STEPS_AT_EACH_END] = [f"  ... {hidden:,} more; --json has them"]
    yield from ["Way to it", *steps] if steps else ()
    if explanation.nearest:
        yield from ["Nearest known URLs", *(f"  {url}" for url in explanation.nearest)]
