"""The report as one HTML file that loads nothing and runs nothing."""

import base64
import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from crawlsift.features.report.contents import Report
from crawlsift.features.report.markup import Markup, tag
from crawlsift.features.report.sections import sections
from crawlsift.units import format_count
from crawlsift.version import SOFTWARE


def render(report: Report, thumbnails: Mapping[str, str]) -> str:
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:;"
        " base-uri 'none'; form-action 'none'"
    )
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", http_equiv="X-DNS-Prefetch-Control", content="off"),
        tag("meta", name="referrer", content="no-referrer"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{report.name}: crawlsift report"),
        tag("style", Markup(style)),
    )
    parts = list(sections(report, thumbnails))
    header = tag(
        "header",
        tag("p", f"{report.name} · {datetime.now(UTC):%Y-%m-%d %H:%M} UTC", class_="note"),
        tag("h1", _headline(report)),
        tag("dl", _figures(report), class_="figures"),
        tag("nav", (tag("a", part.title, href=f"#{part.anchor}") for part in parts)),
    )
    main = tag("main", (tag("section", tag("h2", p.title), p.body, id=p.anchor) for p in parts))
    footer = tag("footer", f"Made by {SOFTWARE}. Times are in UTC.", class_="note")
    return f"<!doctype html>\n{tag('html', head, tag('body', header, main, footer), lang='en')}\n"


def _headline(report: Report) -> str:
    summary = report.summary
    total, seeds = summary.total, len(summary.seeds)
    if summary.failure:
        return summary.failure.capitalize()
    if bad := sum(seed.needs_attention for seed in summary.seeds):
        noun = "seed" if summary.is_of_crawl else "site"
        return f"{bad:,} of {format_count(seeds, noun)} {'needs' if bad == 1 else 'need'} attention"
    if junk := total.pages - total.ok:
        return (
            f"{junk:,} of {format_count(total.pages, 'page')} {'is' if junk == 1 else 'are'} junk"
        )
    return f"No junk in {format_count(total.pages, 'page')}"


def _figures(report: Report) -> list[Markup]:
    total, outlook = report.summary.total, report.outlook
    # Rounding must not turn some junk into 100%.
    share = f"{1000 * total.ok // total.pages / 10:g}%" if total.pages else "0"
    figures = [
        ("Good pages", share, f"{total.ok:,} of {total.pages:,}"),
        ("Worth keeping", f"{report.funnel.kept:,}", f"of {report.funnel.seen:,} URLs seen"),
        ("Broken links", f"{len(report.broken_links):,}", "among the URLs fetched"),
        ("Failed", f"{total.failed.total():,}", f"and {total.queued:,} still queued"),
    ]
    if outlook:
        age = f"mean age {outlook.age / 86400:,.2f} days"
        figures.append(("Expected fresh", f"{outlook.freshness:.1%}", age))
    return [
        tag("div", tag("dt", name), tag("dd", value), tag("dd", remark, class_="note"))
        for name, value, remark in figures
    ]
