"""What a page's forms ask for."""

import re
from dataclasses import dataclass

import numpy as np

from crawlsift.analysis.document import Elements, tag_code, tag_set
from crawlsift.analysis.literals import Literals
from crawlsift.analysis.problems.skim import (
    IS_PAGE_FRAME,
    PROSE_OF_A_LONG_PAGE,
    Skim,
    quote,
)
from crawlsift.analysis.problems.subject import Subject

_IS_WIDGET_PART = tag_set("div span p img input iframe canvas label fieldset td li")
_TEXT_TYPES = frozenset({b"", b"text", b"email", b"tel", b"number", b"url", b"date"})
_LINKS_OF_A_MENU = 8
_SIDE = re.compile(r"side-?(?:bar|col|box)|aside|\b(?:header|footer)\b", re.IGNORECASE)
_VENDOR_WIDGET = re.compile(
    rb"(?:^| )(?:g-recaptcha|h-captcha|cf-turnstile|frc-captcha|smart-captcha)(?: |$)"
)
_SIGNS_OF_A_WIDGET = Literals((b"aptcha", b"altcha", b"turnstile"))
_HOME_MADE_WIDGET = re.compile(rb"captcha|turnstile", re.IGNORECASE)
# Scores are computed behind these, but nothing is asked of the visitor.
_NOT_A_WIDGET = re.compile(
    rb"invisible|badge|v3|token|response|disclaimer|terms|notice|policy|branding|error|no-?captcha",
    re.IGNORECASE,
)
_WIDGET_FRAME = re.compile(
    r"recaptcha/(?:api2|enterprise)/anchor(?!.*size=invisible)|recaptcha/api/(?:image|noscript)"
    r"|hcaptcha\.com/.*frame=checkbox(?!-invisible)"
)


@dataclass(frozen=True, slots=True)
class Forms:
    password_fields: int
    """Leaving out those in the navigation, header, footer and side bars."""
    text_fields: int
    text_areas: int
    captcha: str | None
    """Evidence of a CAPTCHA that a visitor would see. A script that is merely loaded is none."""


def survey_forms(subject: Subject, skim: Skim) -> Forms:
    elements = subject.document.elements
    captcha = _widget(elements) or _widget_frame(subject)
    if skim.prose_length >= PROSE_OF_A_LONG_PAGE:  # No form there stands in the content's way.
        return Forms(0, 0, 0, captcha)
    inputs = np.flatnonzero(elements.tag == tag_code("input"))
    values = elements.attribute("type").values(inputs[:200]) if len(inputs) else []
    types = [value.lower() for value in values]
    passwords = inputs[[index for index, kind in enumerate(types) if kind == b"password"]]
    if len(passwords):
        passwords = passwords[~elements.inherit(IS_PAGE_FRAME[elements.tag])[passwords]]
    return Forms(
        password_fields=sum(not _is_beside(row, subject, skim) for row in passwords.tolist()),
        text_fields=sum(kind in _TEXT_TYPES for kind in types),
        text_areas=int(np.count_nonzero(elements.tag == tag_code("textarea"))),
        captcha=captcha,
    )


def _is_beside(field: int, subject: Subject, skim: Skim) -> bool:
    """Whether it stands in another column than the headline, in a layout without ``<aside>``."""
    heading = next(iter(skim.headlines()), None)
    if heading is None or skim.saying("members_only") or "sign_in" in heading.cues:
        return False
    elements, headline = subject.document.elements, subject.document.blocks.container[heading.row]
    column = field
    while not (parent := elements.parent[column]) <= headline < elements.end[parent]:
        column = parent
    names = (elements.attribute(name).text(column) for name in ("class", "id"))
    has_menu = len(subject.document.references.links) >= _LINKS_OF_A_MENU
    return has_menu and (elements.tag[column] == tag_code("td") or any(map(_SIDE.search, names)))


def _widget(elements: Elements) -> str | None:
    markup = elements.markup.data
    hints = [position for position, _ in _SIGNS_OF_A_WIDGET.find_all(markup)]
    if not hints:
        return None
    if any(markup.startswith(b"<altcha-widget", hint - 1) for hint in hints):
        return "CAPTCHA widget: <altcha-widget>"
    is_in_form = elements.inherit(elements.tag == tag_code("form"))
    is_seen = _IS_WIDGET_PART[elements.tag]
    for name, unseen in (("type", b"hidden"), ("data-size", b"invisible")):
        column = elements.attribute(name)
        for row, value in zip(column.rows, column.values(column.rows), strict=True):
            if value == unseen:
                is_seen[row] = False
                # Its wrapper is often named for it.
                is_seen[elements.parent[row]] &= name == "type"
    for name in ("class", "src", "name", "id", "alt"):
        column = elements.attribute(name)
        rows = column.rows_at(hints)
        rows = rows[is_seen[rows]]
        rows = rows if name == "class" else rows[is_in_form[rows]]
        for row, value in zip(rows.tolist(), column.values(rows), strict=True):
            if _is_widget(value, is_in_form=is_in_form[row]):
                return quote(f"CAPTCHA widget with {name}", value.decode(errors="replace"))
    return None


def _is_widget(value: bytes, *, is_in_form: bool) -> bool:
    if is_in_form and _HOME_MADE_WIDGET.search(value) and not _NOT_A_WIDGET.search(value):
        return True
    return (b"captcha" in value or b"turnstile" in value) and bool(_VENDOR_WIDGET.search(value))


def _widget_frame(subject: Subject) -> str | None:
    for label, urls in (
        ("frame", subject.document.references.frames),
        ("loaded", subject.resources),
    ):
        for url in urls:
            if "captcha" in url and _WIDGET_FRAME.search(url):
                return quote(label, url)
    return None
