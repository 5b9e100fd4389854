"""JavaScript as statements of tokens, with what stands in brackets kept together."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

BRANCHES = frozenset({"if", "else", "switch", "case", "catch", "while", "for"})

_TOKEN = re.compile(
    r"""(?://|<!--)[^\n]*+ | /\*.*?(?:\*/|\Z)
    | ( "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? | `(?:[^`\\]|\\.)*+`?
        | (?<=[=(,:!&|])\ ?/(?![/*])(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,99}+\]){1,200}+/
        | [\w$.]++ | => | [=!<>+*/-]?={1,3} | && | \|\| | \S | \n )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|(.))", re.DOTALL)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_AWAITS_MORE = frozenset({"=", "+", ",", ":", "=>", "?", "&&", "||", "try", *BRANCHES})
_DEEPEST_BRACKETS = 20


class TooIntricateError(Exception):
    """No redirect needs such a script."""


class Group(NamedTuple):
    bracket: str
    items: "Items"


Items = list[str | Group]


def parse(script: str) -> Items:
    open_groups = [Group("{", [])]
    for token in filter(None, _TOKEN.findall(script)):
        innermost = open_groups[-1]
        if token in _CLOSERS:
            open_groups.append(Group(token, []))
            innermost.items.append(open_groups[-1])
        elif token == _CLOSERS[innermost.bracket] and len(open_groups) > 1:
            open_groups.pop()
        elif token != "\n" or innermost.bracket == "{":
            innermost.items.append(token)
        if len(open_groups) > _DEEPEST_BRACKETS:
            raise TooIntricateError
    return open_groups[0].items


def statements(items: Items) -> Iterator[Items]:
    """Semicolons may be left out, so a line ends a statement unless that evidently goes on."""
    statement: Items = []
    for item in items:
        if item == "\n" and _is_unfinished(statement):
            continue
        is_word = isinstance(item, str) and (item[0].isalpha() or item[0] in "$_")
        if item in (";", "\n") or (is_word and statement and is_group(statement[-1], "{")):
            yield statement
            statement = []
        if item not in (";", "\n"):
            statement.append(item)
    yield statement


def split(items: Items, separator: str) -> list[Items]:
    parts: list[Items] = [[]]
    for item in items:
        if item == separator:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def is_group(item: str | Group, bracket: str) -> TypeGuard[Group]:
    return isinstance(item, Group) and item.bracket == bracket


def string_in(token: str) -> str | None:
    """Return what a string literal stands for."""
    is_closed = len(token) > 1 and token[0] == token[-1] and token[0] in "\"'`"
    if not is_closed or (token[0] == "`" and "${" in token):
        return None
    return _ESCAPE.sub(lambda found: found[3] or chr(int(found[1] or found[2], 16)), token[1:-1])


def _is_unfinished(statement: Items) -> bool:
    if not statement or (isinstance(statement[-1], str) and statement[-1] in _AWAITS_MORE):
        return True
    heads = (item for item in statement[-3:] if isinstance(item, str))
    return is_group(statement[-1], "(") and not {"function", *BRANCHES}.isdisjoint(heads)
