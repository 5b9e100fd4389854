"""What a report says, whether in a terminal, as JSON or as a page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crawlsift.features.report.advice import Adviser
from crawlsift.features.report.broken_links import BrokenLink
from crawlsift.features.report.funnel import Funnel
from crawlsift.features.report.lookalikes import Lookalikes
from crawlsift.features.report.mirrors import MirrorPair
from crawlsift.features.report.missing import Missing
from crawlsift.features.report.repeated_blocks import RepeatedBlock
from crawlsift.features.report.timeline import Column, Downturn
from crawlsift.summary.counts import Outlook, Summary


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    name: str
    file: Path
    summary: Summary
    adviser: Adviser
    funnel: Funnel
    timeline: Sequence[Column]
    downturns: Sequence[Downturn]
    lookalikes: Sequence[Lookalikes]
    broken_links: Sequence[BrokenLink]
    missing: Missing
    mirrors: Sequence[MirrorPair]
    repeated_blocks: Sequence[RepeatedBlock]
    outlook: Outlook | None

    def seeds(self) -> Iterator[dict[str, Any]]:
        for seed in self.summary.worst_first():
            step = self.adviser.on_seed(seed)
            yield seed.to_dict() | {"next_step": step and str(step)}

    def to_dict(self) -> dict[str, Any]:
        return self.summary.to_dict() | {
            "seeds": list(self.seeds()),
            "funnel": self.funnel.to_dict(),
            "timeline": [column.to_dict() for column in self.timeline],
            "went_bad": [downturn.to_dict() for downturn in self.downturns],
            "lookalikes": [group.to_dict() for group in self.lookalikes],
            "broken_links": [link.to_dict() for link in self.broken_links],
            "missing": self.missing.to_dict(),
            "mirrors": [pair._asdict() for pair in self.mirrors],
            "repeated_blocks": [block._asdict() for block in self.repeated_blocks],
            "outlook": self.outlook and self.outlook.to_dict(),
            "report": str(self.file),
        }
