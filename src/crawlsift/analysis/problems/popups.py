"""Pop-ups that the markup itself declares open. All others take a browser to see."""

from collections.abc import Iterator

import numpy as np

from crawlsift.analysis.document import Elements, tag_code
from crawlsift.analysis.problems.observation import Observation
from crawlsift.analysis.problems.skim import quote
from crawlsift.page import Kind, Problem, Severity

_LENGTH_OF_THE_OUTER_TAGS = 3000


def open_dialogs(observation: Observation) -> Iterator[Problem]:
    document, skim = observation.subject.document, observation.skim
    elements, blocks = document.elements, document.blocks
    for row, label in (*_open_native(elements), *_open_bootstrap(elements)):
        is_inside = (blocks.element >= row) & (blocks.element < elements.end[row])
        shown = np.flatnonzero(is_inside & skim.is_shown)
        if len(shown):
            text = " ".join(blocks.text[block] for block in shown[:5])
            yield Problem(Kind.POPUP, Severity.MAJOR, 0.8, (quote(label, text),))
            return


def _open_native(elements: Elements) -> Iterator[tuple[int, str]]:
    for row in elements.attribute("open").rows.tolist():
        if elements.tag[row] == tag_code("dialog"):
            yield row, "open <dialog>"


def _open_bootstrap(elements: Elements) -> Iterator[tuple[int, str]]:
    """Bootstrap, and the many that copy it, mark both the body and the dialog while it shows."""
    if b"modal-open" not in elements.markup.data[:_LENGTH_OF_THE_OUTER_TAGS]:
        return
    classes = elements.attribute("class")
    for row, value in zip(classes.rows.tolist(), classes.values(classes.rows), strict=True):
        names = value.split()
        if b"modal" in names and (b"show" in names or b"in" in names):
            yield row, "open modal"
