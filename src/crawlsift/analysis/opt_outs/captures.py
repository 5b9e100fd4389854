"""From a capture to what its record stores of opt-outs."""

from crawlsift.analysis.limits import TooLargeError, fit_for_parsing
from crawlsift.analysis.opt_outs.pages import (
    Stated,
    may_state_in_meta,
    stated_in_headers,
    stated_in_meta,
    stated_in_pdf,
)
from crawlsift.analysis.opt_outs.sites import SitePolicy, excerpt_of
from crawlsift.capture import Capture
from crawlsift.media import HTML_TYPES
from crawlsift.page import Page, Role
from crawlsift.values import changed
from crawlsift.wire.codings import decode_body

_UNKNOWN_SITE = SitePolicy()
_PDF_TYPE = "application/pdf"


def can_object(page: Page) -> bool:
    return page.has_content and page.role not in (Role.ROBOTS, Role.SITEMAP)


def with_statements(page: Page, capture: Capture, content: bytes) -> Page:
    """Complete a page that so far holds what its meta elements state."""
    if page.role is Role.ROBOTS:
        return changed(page, _stated=excerpt_of(capture))
    in_body = stated_in_pdf(content) if page.media_type == _PDF_TYPE else page._stated or ()
    stated = stated_in_headers(capture.headers) + in_body
    opt_out = _UNKNOWN_SITE.opt_out(stated, "") if stated and can_object(page) else None
    return changed(page, opt_out=opt_out, _stated=stated)


def stated_in_archived(page: Page, capture: Capture) -> Stated | None:
    """For a record of format 1, which has stored none of it."""
    stated = stated_in_headers(capture.headers)
    if page.media_type not in (*HTML_TYPES, _PDF_TYPE):
        return stated
    content = decode_body(capture.headers, capture.body).data
    if page.media_type == _PDF_TYPE:
        return stated + stated_in_pdf(content)
    if not may_state_in_meta(content):
        return stated
    from crawlsift.analysis.document import parse_document

    try:
        document = parse_document(fit_for_parsing(content), charset=capture.headers.charset)
    except TooLargeError:
        return stated or None
    return stated + stated_in_meta(document.meta)
