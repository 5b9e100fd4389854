from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crawlsift.options.flags import attach, declared_flags, summary_as_json
from crawlsift.terminal import printable

if TYPE_CHECKING:
    from crawlsift.features.train.run import Training
    from crawlsift.features.train.training_set import DecisionFit


@click.command()
@click.argument("collection", metavar="DIR", type=Path)
@click.option("--force", is_flag=True, help="Also adopt what did no better on held-out labels.")
@summary_as_json
@declared_flags("train")
def train(collection: Path, store: str | None, force: bool, as_json: bool) -> None:
    """Learn from the corrections in a collection.

    The collection's later crawls and audits use the new model, and --model uses it anywhere.

    \b
    crawlsift train findings
    crawlsift audit findings
    crawlsift crawl https://example.org/ -c next --model findings
    """
    import json

    from crawlsift.features.train.run import train

    training = train(attach(collection, store), force=force)
    lines = [json.dumps(training.to_dict())] if as_json else _describe(training, collection)
    for line in lines:
        click.echo(printable(line))


def _describe(training: "Training", collection: Path) -> Iterator[str]:
    import shlex

    from crawlsift.units import format_count

    yield f"Read {format_count(training.pages, 'labelled page')}."
    if training.unread:
        unread = format_count(training.unread, "labelled page")
        yield f"Left out {unread}: not in the collection or its archives, or no HTML."
    if not training.results:
        yield "The shipped models agree with every label that they have a say in. Nothing changes."
        return
    yield "Each page is judged by a model that was trained without it:"
    yield f"  {'':14}{'labels':>7}{'right before':>14}{'right after':>13}   unlabelled ones changed"
    for decision, result in training.results.items():
        tally = result.held_out
        after = tally.confirmations + tally.mended - tally.broken
        yield (
            f"  {decision:14}{tally.mistakes + tally.confirmations:7,}{tally.confirmations:14,}"
            f"{after:13,}   {tally.others_changed:,} of {tally.others:,}"
        )
    for decision, result in training.results.items():
        if decision not in training.adopted:
            yield f"Not adopted for {decision}: {_objection(result)}, or use --force."
    if training.file is None:
        yield "Nothing changes."
    else:
        yield f"Wrote {training.file}, which this collection uses from now on."
        yield f"To judge its pages again: crawlsift audit {shlex.quote(str(collection))}"


def _objection(result: "DecisionFit") -> str:
    if result.pages == 1:
        return "one corrected page cannot show that it helps on others. Correct another"
    if result.held_out.mended > result.held_out.broken:
        return "it drops more of the other paragraphs than it fixes. Correct those too"
    return "it did no better than the shipped model. Correct more such pages"
