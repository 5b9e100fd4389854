"""The analysis of an HTML page: one parse serves links, text and problems."""

from dataclasses import replace

from crawlsift.analysis import content, problems
from crawlsift.analysis.directives import parse_refresh, robots_directives
from crawlsift.analysis.document import Document, detect_language, parse_document
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.result import Analysis, Outlinks
from crawlsift.capture import Capture
from crawlsift.page import Outcome, Page
from crawlsift.urls import resolve
from crawlsift.version import PRODUCT_TOKEN

# Up to this delay nobody gets to read the page; a longer one is a page with a link.
_LONGEST_REDIRECTING_REFRESH = 5


def analyze_html(capture: Capture, html: bytes, page: Page, *, with_assets: bool) -> Analysis:
    """Complete a page that so far holds what the exchange itself shows."""
    document = parse_document(
        html,
        charset=capture.headers.charset,
        is_xhtml=page.media_type == "application/xhtml+xml",
        with_assets=with_assets,
    )
    references = document.references
    resolver = LinkResolver(_base_url(document, page.url), document.encoding)
    links = references.links
    refresh = parse_refresh(capture.headers.get("refresh") or references.refresh or "")
    if refresh and (target := resolver.resolve(refresh.target.partition("#")[0])):
        if _is_redirect(refresh.seconds, target, page):
            return Analysis(replace(page, outcome=Outcome.REDIRECT, location=target, problems=()))
        links = [*links, target]

    text = content.main_text(document)
    robots = robots_directives(
        [*capture.headers.get_all("x-robots-tag"), *document.meta_contents("robots", PRODUCT_TOKEN)]
    )
    page = replace(
        page,
        title=document.title,
        lang=detect_language(text, declared=document.declared_language),
        text=text,
        noindex=robots.noindex,
        model=f"{problems.model_version()}+{content.model_version()}",
        problems=problems.find_problems(document, text, known=page.problems),
        links=resolver.resolve_all(links),
    )
    outlinks = Outlinks(
        frames=resolver.resolve_all(references.frames),
        assets=resolver.resolve_all(references.assets),
        invalid=resolver.invalid,
        nofollow=robots.nofollow,
    )
    return Analysis(page, outlinks)


def _base_url(document: Document, url: str | None) -> str | None:
    declared = document.references.base
    base = resolve(declared, url) if declared else None
    return base if base and base.startswith(("http:", "https:")) else url


def _is_redirect(seconds: float, target: str, page: Page) -> bool:
    is_success = (page.status or 200) < 400
    return is_success and seconds <= _LONGEST_REDIRECTING_REFRESH and target != page.url
