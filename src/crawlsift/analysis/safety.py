"""Analysis in which a defect costs one page, and not the run."""

from crawlsift.analysis.pipeline import analyze_capture, failed_analysis
from crawlsift.analysis.result import Analysis
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.capture import Capture, Failure, Reason
from crawlsift.errors import CrawlsiftError


def analyze_safely(capture: Capture, settings: AnalysisSettings) -> Analysis:
    try:
        return analyze_capture(capture, settings)
    except (ImportError, OSError) as error:
        # Analysis is pure, so these are about the installation and would hit every page.
        raise CrawlsiftError(f"crawlsift is not installed completely: {error}") from error
    except Exception as error:  # noqa: BLE001
        return broken_analysis(capture, f"{type(error).__name__}: {error}")


def broken_analysis(capture: Capture, cause: str) -> Analysis:
    return failed_analysis(capture, Failure(Reason.ANALYSIS, f"the analysis broke: {cause}"))
