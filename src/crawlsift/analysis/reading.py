"""A second look at a capture, for what few callers want and so no analysis pays for."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from crawlsift.analysis.corrections import overrule
from crawlsift.analysis.settings import AnalysisSettings, Favor
from crawlsift.analysis.trained import TrainedModel
from crawlsift.capture import Capture
from crawlsift.labels import Correction
from crawlsift.media import may_be_html
from crawlsift.page import MarkdownStyle, Page
from crawlsift.values import changed
from crawlsift.wire.codings import decode_body

if TYPE_CHECKING:
    from crawlsift.analysis.content import Extraction
    from crawlsift.analysis.html import HtmlPage


@dataclass(frozen=True, slots=True)
class Reading:
    capture: Capture
    favor: Favor | None
    correction: Correction = field(default_factory=Correction)
    model: TrainedModel = field(default_factory=TrainedModel)

    def html_page(self) -> "HtmlPage":
        from crawlsift.analysis.html import HtmlPage

        html = decode_body(self.capture.headers, self.capture.body).data
        return HtmlPage(self.capture, html, AnalysisSettings(favor=self.favor, model=self.model))

    def extraction(self) -> "Extraction":
        return overrule(self.html_page().extract(), self.correction)

    def markdown(self, style: MarkdownStyle) -> str:
        return self.extraction().markdown(style)


def with_reading(page: Page, capture: Capture, settings: AnalysisSettings) -> Page:
    if page.text is None or page._reading is not None or not may_be_html(page.media_type):
        return page
    return changed(page, _reading=Reading(capture, settings.favor, model=settings.model))


def extraction_of(page: Page) -> "Extraction | None":
    return page._reading.extraction() if isinstance(page._reading, Reading) else None
