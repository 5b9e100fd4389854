"""What a user can change about the analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from crawlsift.analysis.selectors import NO_SELECTORS, Selectors
from crawlsift.analysis.topic import Topic
from crawlsift.analysis.trained import TrainedModel
from crawlsift.extensions import Detector, Reader
from crawlsift.page import Kind

Favor = Literal["precision", "recall"]


@dataclass(frozen=True, slots=True, kw_only=True)
class AnalysisSettings:
    thresholds: Mapping[Kind, float] = field(default_factory=dict)
    """The score from which a kind counts as major, where it is not the model's own."""
    adult_domains: frozenset[str] = frozenset()
    favor: Favor | None = None
    selectors: Selectors = NO_SELECTORS
    model: TrainedModel = field(default_factory=TrainedModel)
    captcha_logos: tuple[bytes, ...] = ()
    has_browser: bool = False
    """Whether to judge what rendering would gain."""
    with_assets: bool = False
    """Whether to list what a page needs to replay, which only a crawl asks."""
    with_needs: bool = False
    """Whether to weigh what a page loads, for a collection that can tell what it lacks."""
    with_sketch: bool = True
    """Whether to sum up text and pictures, which is of use only beside other pages."""
    with_anchors: bool = False
    with_forms: bool = False
    topic: Topic | None = None
    readers: tuple[Reader, ...] = ()
    detectors: tuple[Detector, ...] = ()
    schemes: tuple[str, ...] = ()
    """Besides those of HTTP, the ones whose links can be followed."""
