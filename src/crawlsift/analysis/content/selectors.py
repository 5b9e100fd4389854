"""How ``--keep-selector`` and ``--drop-selector`` overrule the model."""

from typing import NamedTuple

import numpy as np

from crawlsift.analysis.content.reasons import DropReason
from crawlsift.analysis.document import Document, Indices, Mask
from crawlsift.analysis.document.selecting import DROP_MARK, KEEP_MARK, within_marked
from crawlsift.analysis.selectors import Selectors


class Selection(NamedTuple):
    kept: Mask
    reasons: Indices
    notes: tuple[str, ...]


def apply_selectors(
    document: Document, selectors: Selectors, kept: Mask, reasons: Indices
) -> Selection:
    """Overrule the model's choice in a document that was parsed with these selectors."""
    wanted, unwanted = (
        within_marked(document.elements, mark)[document.blocks.element]
        for mark in (KEEP_MARK, DROP_MARK)
    )
    notes = [
        f"--drop-selector matches nothing: {selector}"
        for selector in selectors.drop
        if selector in document.unmatched
    ]
    if wanted.any():
        shown = wanted & (reasons != DropReason.HIDDEN)
        kept = shown if shown.any() else wanted
        reasons = np.where(wanted, reasons, DropReason.OUTSIDE_THE_KEEP_SELECTOR)
        unmatched = [selector for selector in selectors.keep if selector in document.unmatched]
        notes += [f"--keep-selector matches nothing: {selector}" for selector in unmatched]
    elif selectors.keep:
        listed = ", ".join(selectors.keep)
        notes.append(f"--keep-selector matches no text, so the model chose it: {listed}")
    reasons = np.where(unwanted, DropReason.MATCHES_THE_DROP_SELECTOR, reasons)
    return Selection(kept & ~unwanted, reasons, tuple(notes))
