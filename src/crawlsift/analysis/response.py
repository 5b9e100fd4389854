"""What was served for a page, for the callers who ask for its HTML or its headers."""

from dataclasses import dataclass

from crawlsift.analysis.mhtml import html_of_mhtml
from crawlsift.capture import Capture
from crawlsift.media import HTML_TYPES, MHTML_TYPE
from crawlsift.page import Page
from crawlsift.values import changed
from crawlsift.wire.codings import decode_body
from crawlsift.wire.head import Headers


@dataclass(frozen=True, slots=True)
class HeldResponse:
    """Holds no body but one that the page's Markdown holds anyway, and nothing decoded."""

    fields: Headers
    capture: Capture | None = None
    is_rendered: bool = False

    def headers(self) -> Headers:
        return self.fields

    def html(self) -> str | None:
        if self.capture and self.is_rendered and self.capture.rendering:
            return self.capture.rendering.dom
        return served_html(self.capture) if self.capture else None


def with_response(page: Page, capture: Capture, headers: Headers | None = None) -> Page:
    held = capture if has_html(page) else None
    return changed(page, _response=HeldResponse(headers or capture.headers, held, page.rendered))


def has_html(page: Page) -> bool:
    return page.has_content and page.media_type in HTML_TYPES


def served_html(capture: Capture) -> str:
    from crawlsift.analysis.document.parsing import decode_html

    headers = capture.headers
    html = decode_body(headers, capture.body).data
    return decode_html(
        html_of_mhtml(html) if headers.media_type == MHTML_TYPE else html,
        charset=headers.charset,
        is_xhtml=headers.media_type == "application/xhtml+xml",
    )
