"""Where a short script sends the browser, as far as reading it can tell. Nothing is run.

This follows the few things that redirects are made of: strings and their sums, variables, calls of
the script's own functions, timers and handlers of the load event. All else is passed over.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from crawlsift.analysis.script_redirects.syntax import (
    BRANCHES,
    Group,
    Items,
    TooIntricateError,
    is_group,
    parse,
    split,
    statements,
    string_in,
)

_GLOBAL = re.compile(r"\A(?:(?:window|self|top|parent|document|this|globalThis)\b\.?)+")
_LOCATION = re.compile(r"location(?:\.href)?")
_NAVIGATES = re.compile(r"(?:.*\.)?location\.(?:replace|assign)")
_NUMBER = re.compile(r"\d{1,9}(?:\.\d{0,9})?(?:e\d)?")
_LISTENERS = frozenset({"addEventListener", "attachEvent", "on"})
_LOAD_EVENTS = frozenset({"load", "onload", "DOMContentLoaded", "pageshow"})
_RUNS_WHEN_READY = frozenset({"$", "jQuery", "ready", "load"})
_OPENINGS = frozenset({"var", "let", "const", "return", "void", "async", "try", "finally", "!"})
_CHOICES = frozenset({"?", "&&", "||"})
_DEEPEST_READING = 40
_MOST_STEPS = 50_000
_LONGEST_STRING = 8000


class Departure(NamedTuple):
    target: str | None
    """None if it is not written out."""
    seconds: float
    is_certain: bool
    is_by_form: bool = False


class _Function(NamedTuple):
    parameters: Items
    body: Items


@dataclass(frozen=True, slots=True)
class _Moment:
    seconds: float = 0
    is_certain: bool = True
    depth: int = 0


def departures(scripts: list[str], known: Mapping[str, str]) -> list[Departure]:
    """Return each way out that is reached without a visitor's doing.

    ``known`` has the values of names such as ``location.pathname``.
    """
    reader = _Reader(dict(known))
    try:
        for script in scripts:
            reader.read(parse(script.removeprefix("javascript:")), _Moment())
    except TooIntricateError:
        return []
    return reader.found


@dataclass(slots=True)
class _Reader:
    values: dict[str, str | None]
    functions: dict[str, _Function] = field(default_factory=dict)
    found: list[Departure] = field(default_factory=list)
    steps: int = 0

    def read(self, items: Items, moment: _Moment) -> None:
        block = list(filter(None, statements(items)))
        for statement in block:
            match statement:
                case ["function", str(name), Group("(", parameters), Group("{", body), *_]:
                    self.functions[name] = _Function(parameters, body)
        for statement in block:
            self._statement(statement, moment)
            if _may_return(statement):
                moment = replace(moment, is_certain=False)

    def _statement(self, items: Items, moment: _Moment) -> None:
        self.steps += len(items) + 1
        if self.steps > _MOST_STEPS or moment.depth > _DEEPEST_READING:
            raise TooIntricateError
        moment = replace(moment, depth=moment.depth + 1)
        match items:
            case [str(word), *rest] if word in BRANCHES:
                rest = rest[1:] if rest and is_group(rest[0], "(") else rest
                self._statement(rest, replace(moment, is_certain=False))
            case [str(word), *rest] if word in _OPENINGS:
                self._statement(rest, moment)
            case [Group("{", body)]:
                self.read(body, moment)
            case _:
                for part in split(items, ","):
                    self._expression(part, moment)

    def _expression(self, items: Items, moment: _Moment) -> None:
        match items:
            case [*_, str(name), "=", _] | [str(name), "=", *_] if "?" not in items[:-3]:
                self._assign(_GLOBAL.sub("", name), items[items.index("=") + 1 :], moment)
            case [str(name), "+=", *value]:
                self._assign(_GLOBAL.sub("", name), [name, "+", *value], moment)
            case [Group("(", inner), *_, Group("(")] if function := self._function(inner):
                self._enter(function, [], moment)
            case [Group("(", [*inner, Group("(")])] | [*inner, Group("(")] if len(inner) > 1 and (
                function := self._function(inner)
            ):
                self._enter(function, [], moment)
            case _ if any(item in _CHOICES for item in items if isinstance(item, str)):
                self._choices(items, replace(moment, is_certain=False))
            case [*_, str(name), Group("(", arguments)]:
                self._call(_GLOBAL.sub("", name), split(arguments, ","), moment)
            case [*_, str(name), "=", "function", Group("("), Group("{")]:
                self._assign(name, items[-3:], moment)
            case [Group("(", inner)]:
                self._statement(inner, moment)

    def _choices(self, items: Items, moment: _Moment) -> None:
        """What one branch assigns does not hold in the other."""
        cut: Items = [":" if isinstance(i, str) and i in _CHOICES else i for i in items]
        before, changed = self.values, set[str]()
        for part in split(cut, ":"):
            self.values = dict(before)
            self.steps += len(before)
            self._statement(part, moment)
            changed |= {name for name, value in self.values.items() if value != before.get(name)}
        self.values = before | dict.fromkeys(changed)

    def _assign(self, name: str, value: Items, moment: _Moment) -> None:
        if function := self._function(value):
            self.functions[name.rpartition(".")[2]] = function
            if name.endswith("onload") and name.count(".") <= name.startswith("body."):
                self._enter(function, [], moment)
        elif _LOCATION.fullmatch(name):
            self.found.append(Departure(self._value(value), moment.seconds, moment.is_certain))
        elif name == "onload":
            self._statement(value, moment)
        elif name == "cookie":
            # The next page may depend on it, as it does in a home-made browser check.
            self.found.append(Departure(None, moment.seconds, is_certain=True))
        else:
            self.values[name] = self._value(value) if moment.is_certain else None

    def _call(self, name: str, arguments: list[Items], moment: _Moment) -> None:
        method, first = name.rpartition(".")[2], arguments[0]
        if _NAVIGATES.fullmatch(name):
            self.found.append(Departure(self._value(first), moment.seconds, moment.is_certain))
        elif method == "submit" and name != method and not first:
            self.found.append(Departure(None, moment.seconds, moment.is_certain, is_by_form=True))
        elif name in ("setTimeout", "setInterval"):
            delay = self._milliseconds(arguments[1]) if len(arguments) > 1 else 0
            self._run(first, replace(moment, seconds=moment.seconds + delay / 1000))
        elif method in _LISTENERS and len(arguments) > 1 and self._value(first) in _LOAD_EVENTS:
            self._run(arguments[1], moment)
        elif method in _RUNS_WHEN_READY and (function := self._function(first)):
            self._enter(function, [], moment)
        elif method in self.functions:
            self._enter(self.functions[method], arguments, moment)

    def _run(self, callback: Items, moment: _Moment) -> None:
        if function := self._function(callback):
            self._enter(function, [], moment)
        elif code := self._value(callback):
            self.steps += len(code)
            self.read(parse(code), moment)
        else:
            self._statement(callback, moment)

    def _enter(self, function: _Function, arguments: list[Items], moment: _Moment) -> None:
        given = iter([self._value(argument) for argument in arguments])
        self.steps += len(function.parameters) + len(function.body)
        for name in function.parameters:
            if isinstance(name, str) and name != ",":
                self.values[name] = next(given, None)
        self.read(function.body, moment)

    def _function(self, items: Items) -> _Function | None:
        match items:
            case ["function", Group("(", names), Group("{", body)]:
                return _Function(names, body)
            case ["function", str(), Group("(", names), Group("{", body)]:
                return _Function(names, body)
            case [Group("(", names), "=>", *body]:
                return _Function(names, body)
            case [str(name), "=>", *body]:
                return _Function([name], body)
            case [str(name)]:
                return self.functions.get(name)
        return None

    def _value(self, items: Items) -> str | None:
        total = ""
        for term in split(items, "+"):
            match term:
                case [str(token)] if _NUMBER.fullmatch(token):
                    value: str | None = token
                case [str(token)] if token[0] in "\"'`":
                    value = string_in(token)
                case [str(token)]:
                    value = self.values.get(_GLOBAL.sub("", token))
                case [Group("(", inner)] | ["encodeURI", Group("(", inner)]:
                    value = self._value(inner)
                case _:
                    value = None
            if value is None or len(total := total + value) > _LONGEST_STRING:
                return None
        return total

    def _milliseconds(self, items: Items) -> float:
        """A delay that cannot be told may be any."""
        product = 1.0
        for factor in split(items, "*"):
            value = self._value(factor) or ""
            product *= float(value) if _NUMBER.fullmatch(value) else float("inf")
        return product


def _may_return(statement: Items) -> bool:
    last = statement[-1]
    return "return" in statement or (
        statement[0] in ("if", "else") and is_group(last, "{") and "return" in last.items
    )
