"""What the scripts of a page with little text have yet to do."""

import re
from dataclasses import dataclass

import numpy as np

from crawlsift.analysis.document import Document, tag_code, tag_set
from crawlsift.analysis.problems.skim import Skim
from crawlsift.analysis.problems.subject import Subject

IS_MEDIA = tag_set("img video audio canvas object embed")

_MOST_TEXT = 1500
_LONGEST_SCRIPT = 100_000
_LONGEST_LOADING_NOTE = 30
_IS_FILLING = IS_MEDIA | tag_set("iframe input a")
_PLACEHOLDER_SYNTAX = re.compile(r"\{\{.{1,200}?\}\}|\[\[.{1,80}?\]\]")
_MOUNT_POINT = re.compile(
    rb"""<(?:div|main)\ [^>]{0,80}?\bid="(?!fb-|modal|portal|toast|overlay)
        (?:[\w-]*(?:root|app|App|mount)|__next|__nuxt|___gatsby)"[^>]{0,200}>\s*</
    | <(?:app-root|[\w-]+-app)[ >] | \ (?:ng|ui)-view[ =>]""",
    re.VERBOSE,
)
_SETS_COOKIE = re.compile(r"document\.cookie\s*=[^=]")
_RELOADS = re.compile(r"location(?:\.href)?\s*=[^=]|location\.(?:reload|replace|assign)\(")


@dataclass(frozen=True, slots=True, kw_only=True)
class Scripts:
    count: int = 0
    sources: int = 0
    mount_point: str | None = None
    """The empty element that a script is meant to fill."""
    has_empty_main: bool = False
    unfilled_share: float = 0
    """How much of the text is a template's placeholders."""
    reloads_with_cookie: bool = False
    """That is how a home-made browser check lets a browser in."""

    @property
    def is_waiting(self) -> bool:
        return bool(self.mount_point or self.has_empty_main or self.unfilled_share)


def read_scripts(subject: Subject, skim: Skim) -> Scripts:
    """Scripts matter only on a page with little text, and are not worth their time elsewhere."""
    if skim.shown_length > _MOST_TEXT:
        return Scripts()
    document = subject.document
    count = subject.html.count(b"<script") or subject.html.count(b"<SCRIPT")
    count = count or len(document.inline_scripts)  # All in an attribute.
    mount_point = _MOUNT_POINT.search(document.elements.markup.data, 0, 20_000)
    unfilled = _PLACEHOLDER_SYNTAX.findall(" ".join(document.blocks.text)[:5000])
    code = [script[:_LONGEST_SCRIPT] for script in document.inline_scripts]
    return Scripts(
        count=count,
        sources=len(document.script_sources),
        mount_point=_as_start_tag(mount_point[0]) if mount_point else None,
        has_empty_main=count > 0 and _has_empty_main(document, skim),
        unfilled_share=sum(map(len, unfilled)) / (skim.shown_length + 1),
        reloads_with_cookie=any(_SETS_COOKIE.search(c) and _RELOADS.search(c) for c in code),
    )


def _as_start_tag(markup: bytes) -> str:
    return markup.decode(errors="replace").removesuffix("</").strip()


def _has_empty_main(document: Document, skim: Skim) -> bool:
    elements = document.elements
    is_main = elements.tag == tag_code("main")
    if not is_main.any():
        return False
    is_inside = elements.inherit(is_main)
    text = skim.length @ (skim.is_shown & is_inside[document.blocks.element])
    most_text = _LONGEST_LOADING_NOTE if "loading" in skim.cues else 0
    return bool(text <= most_text and not np.any(is_inside & _IS_FILLING[elements.tag]))
