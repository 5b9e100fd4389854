"""The report as one HTML file that loads nothing and runs nothing."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from crawlsift.features.report import charts
from crawlsift.features.report.advice import MEANINGS
from crawlsift.features.report.contact_sheet import Tile
from crawlsift.features.report.contents import Report
from crawlsift.summary.counts import Summary
from crawlsift.summary.text import describe_kept
from crawlsift.summary.veil import Veil
from crawlsift.units import breakdown, format_count
from crawlsift.version import SOFTWARE

_FOLDER = Path(__file__).with_name("templates")
_LONGEST_TEXT = 240
# Control characters, and those that reverse the direction of writing.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def render(report: Report, thumbnails: Mapping[str, str], tiles: Sequence[Tile], veil: Veil) -> str:
    style = (_FOLDER / "report.css").read_text(encoding="utf-8")
    page = _template().render(
        report=report,
        summary=report.summary,
        total=report.summary.total,
        headline=_headline(report.summary),
        kept=describe_kept(report.summary.total),
        thumbnails=thumbnails,
        tiles=tiles,
        veil=veil,
        style=Markup(style),
        style_digest=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        now=datetime.now(UTC),
    )
    return f"{page.strip()}\n"


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # It runs once.
    )
    environment.filters |= {"n": "{:,}".format, "of": format_count, "breakdown": breakdown}
    environment.globals |= {"charts": charts, "meanings": MEANINGS, "software": SOFTWARE}
    return environment.get_template("report.html")


def _shown(value: object) -> object:
    """Long texts are cut, which keeps a page's size in bounds."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    text = value if len(value) <= _LONGEST_TEXT else f"{value[: _LONGEST_TEXT - 1]}…"
    return _CONTROLS.sub("\ufffd", text)


def _headline(summary: Summary) -> str:
    total, seeds = summary.total, len(summary.seeds)
    if summary.failure:
        return summary.failure.capitalize()
    if bad := sum(seed.needs_attention for seed in summary.seeds):
        noun = "seed" if summary.is_of_crawl else "site"
        return f"{bad:,} of {format_count(seeds, noun)} {'needs' if bad == 1 else 'need'} attention"
    pages = format_count(total.pages, "page")
    if junk := total.pages - total.ok:
        return f"{junk:,} of {pages} {'is' if junk == 1 else 'are'} junk"
    return f"No junk in {pages}"
