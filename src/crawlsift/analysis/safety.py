"""Analysis in which a defect costs one page, and not the run."""

from collections.abc import Callable

from crawlsift.analysis.pipeline import failed_analysis
from crawlsift.analysis.result import Analysis
from crawlsift.capture import Capture, Failure, Reason
from crawlsift.errors import CrawlsiftError

Analyzer = Callable[[Capture], Analysis]


def analyze_safely(analyzer: Analyzer, capture: Capture) -> Analysis:
    try:
        return analyzer(capture)
    except (ImportError, OSError) as error:
        # Analysis is pure, so these are about the installation and would hit every page.
        raise CrawlsiftError(f"crawlsift is not installed completely: {error}") from error
    except Exception as error:  # noqa: BLE001
        return broken_analysis(capture, f"{type(error).__name__}: {error}")


def broken_analysis(capture: Capture, cause: str) -> Analysis:
    return failed_analysis(capture, Failure(Reason.ANALYSIS, f"the analysis broke: {cause}"))
