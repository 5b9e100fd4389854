"""From styled pieces of a line to Markdown's marks, where these will be read as marks."""

import re
import string
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from crawlsift.analysis.content.markdown.escaping import code_span, escaped, formula

_GAP = re.compile(r"(?<![ \n])[ \n]*\n[ \n]*| {2,}")
_WORD = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
_CODE = re.compile(r"(\S(?:[^\n]*\S)?)")
_PARTING = frozenset({"Zs", "Pc", "Pd", "Pe", "Pf", "Pi", "Po", "Ps"})


class Form(Enum):
    TEXT = auto()
    CODE = auto()
    FORMULA = auto()
    DISPLAY = auto()
    PICTURE = auto()
    """Its text is Markdown already."""


class Span(NamedTuple):
    text: str
    form: Form = Form.TEXT
    mark: str = ""
    """Of emphasis."""
    target: str | None = None


def spelled(spans: list[Span], *, in_table: bool) -> str:
    pieces = []
    for target, linked in groupby(_merged(_safely_linked(spans)), lambda span: span.target):
        text = _emphasised(list(linked), in_table=in_table)
        core = text.strip()
        pieces.append(text.replace(core, f"[{core}]({target})", 1) if target and core else text)
    return _GAP.sub(lambda gap: "\n" if "\n" in gap[0] else " ", "".join(pieces)).strip()


def _safely_linked(spans: list[Span]) -> Iterator[Span]:
    """Code and TeX have no escapes, and a line like "[`a]: b`](c)" would define a link's label."""
    for target, same in groupby(spans, lambda span: span.target):
        linked = list(same)
        is_verbatim = any(span.form is not Form.TEXT for span in linked)
        is_label = target and is_verbatim and "]:" in "".join(span.text for span in linked)
        yield from (span._replace(target=None) for span in linked) if is_label else linked


def _merged(spans: Iterator[Span]) -> Iterator[Span]:
    """The marks of two code spans or two formulas must not touch."""

    def style(span: Span) -> tuple[Form, str | None, str]:
        return span.form, span.target, span.mark if span.form is Form.TEXT else ""

    for (form, _, _), same in groupby((span for span in spans if span.text), style):
        first, *others = same
        text = (" " if form is Form.FORMULA else "").join(span.text for span in (first, *others))
        if form is not Form.CODE:
            yield first._replace(text=text)
            continue
        for number, part in enumerate(_CODE.split(text)):
            if part:
                yield first._replace(text=part, form=Form.CODE if number % 2 else Form.TEXT)


def _emphasised(spans: list[Span], *, in_table: bool) -> str:
    groups = [(mark, list(same)) for mark, same in groupby(spans, lambda span: span.mark)]
    texts = ["".join(_written(span, in_table=in_table) for span in same) for _, same in groups]
    for number, (mark, same) in enumerate(groups):
        if mark:
            before = texts[number - 1][-1:] if number else ""
            after = texts[number + 1][:1] if number + 1 < len(texts) else ""
            marked = _marked(same, mark, before, after, in_table=in_table)
            texts[number] = marked or texts[number]
    return "".join(texts)


def _marked(spans: list[Span], mark: str, before: str, after: str, *, in_table: bool) -> str | None:
    """Between punctuation and a letter, a mark does not count (CommonMark, section 6.2).

    So it moves inwards, to the first or last letter. Where it cannot, the emphasis is given up.
    """
    opening = closing = ""
    spans = list(spans)
    if spans[0].form is Form.TEXT:
        text = spans[0].text
        start = len(text) - len(text.lstrip())
        if not (start or _parts(before)):
            start = word.start() if (word := _WORD.search(text)) else len(text)
        opening, spans[0] = escaped(text[:start]), spans[0]._replace(text=text[start:])
    if spans[-1].form is Form.TEXT:
        text = spans[-1].text
        stop = len(text.rstrip())
        if stop == len(text) and not _parts(after):
            stop = word.end() if (word := _WORD.search(text)) else 0
        closing, spans[-1] = escaped(text[stop:]), spans[-1]._replace(text=text[:stop])
    core = "".join(_written(span, in_table=in_table) for span in spans)
    edges = (((before + opening)[-1:], core[:1]), ((closing + after)[:1], core[-1:]))
    counts = all(
        outer not in ("*", "~") and not inner.isspace() and (inner.isalnum() or _parts(outer))
        for outer, inner in edges
    )
    return f"{opening}{mark}{core}{mark}{closing}" if counts and _WORD.search(core) else None


def _parts(sign: str) -> bool:
    """Whether a mark beside this sign counts, whatever is on its other side."""
    return sign in f"{string.punctuation}\n" or unicodedata.category(sign) in _PARTING


def _written(span: Span, *, in_table: bool) -> str:
    match span.form:
        case Form.TEXT:
            return escaped(span.text)
        case Form.CODE:
            return code_span(span.text, in_table=in_table)
        case Form.PICTURE:
            return span.text
    return formula(span.text, is_display=span.form is Form.DISPLAY, in_table=in_table)
