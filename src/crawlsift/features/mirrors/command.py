from pathlib import Path
from typing import TYPE_CHECKING

import click

from crawlsift.options.flags import attach, declared_flags
from crawlsift.options.help import SectionedCommand
from crawlsift.terminal import printable

if TYPE_CHECKING:
    from crawlsift.features.mirrors.replicas import Replica
    from crawlsift.features.mirrors.run import MirrorReport


@click.command(cls=SectionedCommand)
@click.argument("collection", metavar="DIR", type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print a pair of replicas a line.")
@click.option("--confirm", is_flag=True, help="Ask suspected replicas for each other's pages.")
@click.option(
    "--method",
    type=click.Choice(["agreement", "paper", "learned"]),
    default="agreement",
    help="By agreeing pages; by names, addresses and paths, after Carvalho et al.; or by their"
    " training on paths and agreement.  [default: agreement]",
)
@click.option(
    "--em-threshold",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="SCORE",
    help="One threshold for all training.  [default: for each pair, that of least entropy]",
)
@declared_flags("mirrors")
def mirrors(
    collection: Path,
    store: str | None,
    as_json: bool,
    confirm: bool,
    method: str,
    em_threshold: float | None,
    **options: object,
) -> None:
    """List the sites of a collection that are copies of each other.

    Nothing is requested without --confirm, and the collection is never changed.

    \b
    crawlsift mirrors docs
    crawlsift mirrors docs --confirm --json
    """
    from crawlsift.features.mirrors.detection import Method
    from crawlsift.features.mirrors.run import find_mirrors
    from crawlsift.options.parsing import parse_options
    from crawlsift.writers.json_lines import json_line

    if em_threshold is not None and method == "agreement":
        raise click.UsageError("--em-threshold needs --method paper or --method learned.")
    report = find_mirrors(
        attach(collection, store),
        parse_options(options, "mirrors"),
        method=Method(method),
        threshold=em_threshold,
        confirm=confirm,
    )
    for replica in report.replicas:
        click.echo(json_line(replica.to_dict()) if as_json else _describe(replica), nl=not as_json)
    click.echo(_summarize(report), err=as_json)


def _describe(replica: "Replica") -> str:
    mirror = replica.mirror
    lines = [
        f"{mirror.copy.url} mirrors {mirror.kept.url} (score {replica.score:.2f})",
        *(f"  - {evidence}" for evidence in replica.evidence),
        f"  keep {mirror.kept.url}, because {mirror.reason}",
    ]
    return "\n".join([*map(printable, lines), ""])


def _summarize(report: "MirrorReport") -> str:
    from crawlsift.units import format_count

    pairs, sites = format_count(len(report.replicas), "pair"), format_count(report.sites, "site")
    lines = [f"{pairs} of replicas among {sites}."]
    if report.suspects:
        more = format_count(report.suspects, "more pair")
        lines.append(f"For {more} too few shared pages are known; --confirm asks for some.")
    if report.cleared:
        asked = format_count(report.cleared, "suspected pair")
        lines.append(f"For {asked}, too few pages agree even with those that were asked for.")
    reduction = report.reduction
    if reduction.combined:
        lines.append(
            f"Of {reduction.pages:,} pages, {reduction.duplicates:,} are redundant. Reduction:"
        )
        lines += [
            f"  {name:<14}{count:>10,}  {count / reduction.duplicates:6.1%} of these,"
            f" {count / reduction.pages:6.1%} of all"
            for name, count in (
                ("within sites", reduction.within_sites),
                ("between sites", reduction.between_sites),
                ("combined", reduction.combined),
            )
        ]
    return "\n".join(lines)
