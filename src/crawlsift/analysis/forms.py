"""The forms of a page that only look something up."""

import html
import re
from collections.abc import Iterator

import numpy as np

from crawlsift.analysis.document import Elements, tag_code, tag_set
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.result import Form, FormField
from crawlsift.analysis.side_effects import names_an_action

_MOST_FORMS = 20
_IS_CONTROL = tag_set("input select textarea button")
# Nobody is asked for these in order to look something up.
_PERSONAL_TYPES = frozenset({"password", "email", "tel", "file"})
_PERSONAL_NAME = re.compile(r"passw|pwd|e-?mail|captcha|card_?n|iban|^(?:qty|quantity)$", re.I)
_BUTTON_TYPES = frozenset({"submit", "image"})


def read_forms(elements: Elements, resolver: LinkResolver, page_url: str) -> tuple[Form, ...]:
    forms = np.flatnonzero(elements.tag == tag_code("form")).tolist()
    controls = np.flatnonzero(_IS_CONTROL[elements.tag])
    found = []
    for row, following in list(zip(forms, [*forms[1:], len(elements)], strict=False))[:_MOST_FORMS]:
        # A form that is opened between the rows of a table is parsed as empty.
        end = elements.end[row] if elements.end[row] > row + 1 else following
        markup = _FormMarkup(elements, row, controls[(controls > row) & (controls < end)].tolist())
        action = resolver.resolve(markup.get(row, "action").partition("#")[0] or page_url)
        if action and markup.is_harmless() and (fields := markup.fields()):
            found.append(Form(action.partition("?")[0], fields, resolver.query_codec or "utf-8"))
    return tuple(found)


class _FormMarkup:
    def __init__(self, elements: Elements, form: int, controls: list[int]) -> None:
        self._elements = elements
        self._form = form
        self._controls = [row for row in controls if not self._has(row, "disabled")]

    def get(self, row: int, name: str) -> str:
        return self._elements.attribute(name).text(row)

    def is_harmless(self) -> bool:
        form, get = self._form, self.get
        if get(form, "method").strip().lower() not in ("", "get"):
            return False
        labels = [get(form, name) for name in ("action", "id", "name", "class", "aria-label")]
        for row in self._controls:
            kind, name = self._type(row), get(row, "name")
            if kind in _PERSONAL_TYPES or kind == "textarea" or _PERSONAL_NAME.search(name):
                return False
            if kind in _BUTTON_TYPES:
                if get(row, "formmethod").lower() not in ("", "get") or get(row, "formaction"):
                    return False
                labels += [name, get(row, "value"), get(row, "alt"), self._text(row)]
            elif kind == "hidden":
                labels += [name, get(row, "value")]
            elif name.lower() in ("action", "do", "op", "cmd", "_method"):
                labels += self._options(row) if kind == "select" else [get(row, "value")]
            else:
                labels.append(name)
        return not any(map(names_an_action, labels))

    def fields(self) -> tuple[FormField, ...]:
        """Return nothing if there is nothing to choose or type."""
        by_name: dict[str, list[int]] = {}
        pressed = next((row for row in self._controls if self._type(row) in _BUTTON_TYPES), None)
        for row in self._controls:
            kind = self._type(row)
            is_idle = kind in ("reset", "button", "image") or (kind == "submit" and row != pressed)
            if (name := self.get(row, "name")) and not is_idle:
                by_name.setdefault(name, []).append(row)
        fields = tuple(self._field(name, rows) for name, rows in by_name.items())
        return fields if any(len(f.choices) > 1 or f.takes_words for f in fields) else ()

    def _field(self, name: str, rows: list[int]) -> FormField:
        kind = self._type(rows[0])
        if kind == "select":
            return FormField(name, tuple(dict.fromkeys(self._options(rows[0]))) or (None,))
        if kind in ("radio", "checkbox"):
            rows = sorted(rows, key=lambda row: not self._has(row, "checked"))
            values = [self.get(row, "value") if self._has(row, "value") else "on" for row in rows]
            if not self._has(rows[0], "checked"):
                return FormField(name, (None, *values))
            return FormField(name, (*values, None) if kind == "checkbox" else tuple(values))
        takes_words = kind in ("text", "search") and not self._has(rows[0], "readonly")
        return FormField(name, (self.get(rows[0], "value"),), takes_words)

    def _options(self, select: int) -> Iterator[str]:
        """The selected one comes first."""
        inside = self._elements.tag[select : self._elements.end[select]]
        rows = (np.flatnonzero(inside == tag_code("option")) + select).tolist()
        for row in sorted(rows, key=lambda row: not self._has(row, "selected")):
            if not self._has(row, "disabled"):
                yield self.get(row, "value") if self._has(row, "value") else self._text(row)

    def _type(self, row: int) -> str:
        stated, tag = self.get(row, "type").strip().lower(), self._elements.tag[row]
        if tag == tag_code("input"):
            return stated or "text"
        if tag == tag_code("button"):
            return stated or "submit"
        return "select" if tag == tag_code("select") else "textarea"

    def _has(self, row: int, name: str) -> bool:
        return bool(self._elements.attribute(name).start[row])

    def _text(self, row: int) -> str:
        markup = self._elements.markup
        tags = markup.start_tags[row : self._elements.end[row]].tolist()
        return " ".join(html.unescape(" ".join(map(markup.text_after, tags))).split())
