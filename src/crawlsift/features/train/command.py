from collections.abc import Iterable
from pathlib import Path

import click

from crawlsift.options.flags import attach, declared_flags, summary_as_json
from crawlsift.terminal import printable


@click.command()
@click.argument("collection", metavar="DIR", type=Path)
@click.option("--dry-run", is_flag=True, help="Show what would change, and adopt nothing.")
@click.option("--undo", is_flag=True, help="Go back to the model that was in force before.")
@click.option("--all-pages", is_flag=True, help="Compare every page of a large collection.")
@click.option("--force", is_flag=True, help="Also adopt what did no better on held-out labels.")
@summary_as_json
@declared_flags("train")
def train(
    collection: Path,
    store: str | None,
    dry_run: bool,
    undo: bool,
    all_pages: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Learn from the corrections in a collection, and show what that changes.

    The collection's later crawls and audits use the new model, and --model uses it anywhere.

    \b
    crawlsift train findings --dry-run
    crawlsift train findings
    crawlsift audit findings
    crawlsift crawl https://example.org/ -c next --model findings
    """
    import json

    from crawlsift.features.train import run, text

    def say(lines: Iterable[str]) -> None:
        for line in () if as_json else lines:
            click.echo(printable(line))

    if undo and force:
        raise click.UsageError("Give --undo or --force, not both.")
    path = attach(collection, store)
    training = run.recall(path) if undo else run.learn(path, force=force)
    if not undo:
        say(text.describe_learning(training))
    if training.model or undo:
        training = run.with_preview(path, training, all_pages=all_pages)
        say(text.describe_preview(training.preview) if training.preview else ())
    if training.preview is None:
        say(["Nothing changes."])
    elif dry_run:
        say(["This was a dry run: the model in force stays."])
    else:
        training = run.adopt(path, training, is_undo=undo)
        say(text.describe_outcome(training, collection, is_undo=undo))
    if as_json:
        click.echo(printable(json.dumps(training.to_dict())))
