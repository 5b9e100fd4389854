"""Shell completion for the values that are paths. Commands, flags and choices are click's work."""

from typing import Any

import click
from click.shell_completion import CompletionItem

_KINDS = {"FILE": "file", "PATH": "file", "DIR": "dir", "FOLDER": "dir"}


class _CompletedAsPath(click.types.StringParamType):
    def __init__(self, original: Any, kind: str) -> None:
        self.name = original.name
        self._original, self._kind = original, kind

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return self._original.convert(value, param, ctx)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type=self._kind)]


def complete_paths(group: click.Group) -> None:
    """Values stay text until ``jobs.options`` reads them, so only their metavars tell of paths."""
    for parameter in (each for command in group.commands.values() for each in command.params):
        kinds = (kind for word, kind in _KINDS.items() if word in (parameter.metavar or ""))
        if kind := next(kinds, None):
            parameter.type = _CompletedAsPath(parameter.type, kind)
