"""Records as the review page wants them."""

from collections import defaultdict
from typing import Any

from crawlsift.analysis.content import Extraction
from crawlsift.analysis.corrections import major_kinds
from crawlsift.analysis.reading import Reading
from crawlsift.labels import Correction, name_blocks
from crawlsift.page import Kind, Page
from crawlsift.rendering import Rendering
from crawlsift.store.lookalikes import group_of
from crawlsift.store.model_changes import ModelChanges
from crawlsift.store.models import trained_name_in
from crawlsift.store.rows import Row

# What an archive calls a screenshot may be anything, and an SVG picture can hold a script.
_IMAGE_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"RIFF": "image/webp"}


def listing(row: Row) -> dict[str, Any]:
    page, said = row.page, row.correction
    state = "edited" if said else None
    if said.problems is not None:
        differences = (said.problems ^ major_kinds(row.uncorrected)) - {Kind.INCOMPLETE}
        state = "corrected" if differences else "confirmed"
    return {
        "id": page.id,
        "url": page.url,
        "title": page.title,
        "ok": page.ok,
        "kinds": [kind for kind in Kind if kind in major_kinds(page)],
        "certainty": row.certainty,
        "state": state,
        "noindex": page.noindex,
        "is_duplicate": page.duplicate_of is not None,
        # As a number it would lose digits in JavaScript.
        "likeness": None if (group := group_of(row)) is None else str(group),
    }


def retraining(row: Row, changes: ModelChanges | None) -> dict[str, Any] | None:
    """Return what the last change of model does to a page."""
    if changes is None or (change := changes.pages.get(row.page.id)) is None:
        return None
    return change._asdict() | {
        "is_applied": trained_name_in(row.page.model) == changes.model,
        "is_sample": changes.is_sample,
    }


def blocks(extraction: Extraction, said: Correction) -> list[dict[str, Any]]:
    verdicts = extraction.blocks()
    names = name_blocks(verdict.text for verdict in verdicts)
    links = defaultdict(list)
    for link in extraction.links():
        links[link.block].append(
            {"text": link.text, "url": link.url, "kept": said.links.get(link.url)}
        )
    return [
        {
            "text": verdict.text,
            "occurrence": name[1],
            "kept": verdict.kept,
            "score": round(verdict.score, 2),
            "reason": verdict.reason,
            "is_corrected": name in said.blocks,
            "links": links[number],
        }
        for number, (verdict, name) in enumerate(zip(verdicts, names, strict=True))
    ]


def screenshots(reading: Reading | None) -> dict[str, tuple[bytes, str]]:
    """Return each picture and its media type, by name."""
    rendering = (reading.capture.rendering if reading else None) or Rendering()
    final = rendering.screenshot_whole or rendering.screenshot
    pictures = {"before": as_picture(rendering.screenshot_before), "final": as_picture(final)}
    return {name: picture for name, picture in pictures.items() if picture}


def as_picture(image: bytes | None) -> tuple[bytes, str] | None:
    for signature, media_type in _IMAGE_TYPES.items():
        if image and image.startswith(signature):
            return image, media_type
    return None


def missing(page: Page) -> list[dict[str, Any]] | None:
    if page.missing is None:
        return None
    return [resource.to_dict() | {"is_major": resource.is_major} for resource in page.missing]


def capture(row: Row) -> dict[str, Any]:
    """One of a URL's captures, to be chosen for a comparison."""
    record = row.page.to_dict()
    facts = {name: record[name] for name in ("fetched_at", "status")}
    return listing(row) | facts | {"missing": missing(row.page)}
