from pathlib import Path

import click

from crawlsift.options.flags import attach, declared_flags
from crawlsift.terminal import printable


@click.command()
@click.argument("collection", metavar="DIR", type=Path)
@click.argument("patterns", nargs=-1, metavar="[RE]...")
@click.option("--seed", "seeds", multiple=True, metavar="URL", help="Retire this seed. Repeatable.")
@click.option("--remove", is_flag=True, help="Lift these exclusions.")
@declared_flags("exclude")
def exclude(
    collection: Path,
    patterns: tuple[str, ...],
    seeds: tuple[str, ...],
    remove: bool,
    store: str | None,
) -> None:
    """Keep every run away from some URLs, also one under way.

    Prints the exclusions that hold. What is archived already stays.

    \b
    crawlsift exclude night '^https?://(www\\.)?example\\.org/'
    crawlsift exclude night --seed https://example.org/
    crawlsift exclude night
    """
    from crawlsift.features.exclude.changes import add_exclusions, remove_exclusions
    from crawlsift.store.collection import Collection

    if remove and not (patterns or seeds):
        raise click.UsageError("--remove needs a pattern or --seed URL.")
    with Collection.open_to_read(attach(collection, store)) as opened:
        if patterns or seeds:
            (remove_exclusions if remove else add_exclusions)(opened, patterns, seeds)
        standing = opened.exclusions.read()
    for kind, entries in (("pattern", standing.patterns), ("seed", standing.seeds)):
        for name, since in entries.items():
            click.echo(printable(f"{since}  {kind:<7}  {name}"))
    if not any(standing):
        click.echo("No standing exclusions.", err=True)
