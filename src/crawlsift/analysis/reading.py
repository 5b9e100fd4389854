"""A second look at a capture, for what few callers want and so no analysis pays for."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from crawlsift.analysis.settings import AnalysisSettings, Favor
from crawlsift.capture import Capture
from crawlsift.page import Page
from crawlsift.wire.codings import decode_body

if TYPE_CHECKING:
    from crawlsift.analysis.content import Extraction


@dataclass(frozen=True, slots=True)
class Reading:
    capture: Capture
    favor: Favor | None

    def extraction(self) -> "Extraction":
        from crawlsift.analysis.html import HtmlPage

        html = decode_body(self.capture.headers, self.capture.body).data
        return HtmlPage(self.capture, html, AnalysisSettings(favor=self.favor)).extract()

    def markdown(self) -> str:
        return self.extraction().markdown()


def with_reading(page: Page, capture: Capture, favor: Favor | None) -> Page:
    return replace(page, _reading=Reading(capture, favor)) if page.text is not None else page


def extraction_of(page: Page) -> "Extraction | None":
    return page._reading.extraction() if isinstance(page._reading, Reading) else None
