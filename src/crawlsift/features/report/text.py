"""The report in a terminal."""

from crawlsift.features.report.contents import Report
from crawlsift.summary.text import describe_summary, listed
from crawlsift.units import breakdown

_MOST_LOOKALIKES = 10


def describe_report(report: Report) -> str:
    funnel, problems = report.funnel, report.summary.total.problems
    lines = [describe_summary(report.summary)]
    lines += listed("Sites that went bad", report.downturns)
    lines += listed("Look-alikes", report.lookalikes[:_MOST_LOOKALIKES])
    lines += listed("Broken links", report.broken_links)
    lines += listed("Missing resources", report.missing.resources[:_MOST_LOOKALIKES])
    lines += listed("Hosts of missing resources", report.missing.hosts[:_MOST_LOOKALIKES])
    lines += filter(None, [report.missing.sentence])
    lines += listed("Mirrors", report.mirrors)
    lines += listed("Repeated blocks, left out of exports", report.repeated_blocks)
    lines += listed("Expected", [report.outlook] if report.outlook else [])
    steps = [f"{kind:<14}{report.adviser.on_kind(kind)}" for kind, _ in problems.most_common()]
    lines += listed("Next steps", steps)
    losses = [
        f"{-reasons.total():>10,} {stage.replace('_', ' ')}: {breakdown(reasons)}"
        for stage, reasons in funnel.losses.items()
        if reasons
    ]
    lines += listed("URLs", [f"{funnel.seen:>10,} seen", *losses, f"{funnel.kept:>10,} kept"])
    return "\n".join(lines)
