"""The report on a collection: what is bad, why, and what to do next."""

from crawlsift.outputs.report.contents import Report
from crawlsift.outputs.report.writing import write_report

__all__ = ["Report", "write_report"]
