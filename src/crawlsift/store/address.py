"""Where a shared store is."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from crawlsift.errors import UsageError
from crawlsift.store.small_files import replace_file

_URL = re.compile(r"(postgres(?:ql)?://)(?:([^:@/]*)(?::(.*))?@)?([^@?\s]*)(?:\?(\S*))?")
_POINTER = "state/store"


@dataclass(frozen=True, slots=True)
class StoreAddress:
    url: str
    """Without the password, and so fit for messages and files."""
    password: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, value: object) -> Self:
        match = _URL.fullmatch(str(value).strip())
        if match is None:
            raise UsageError("write it like postgresql://user@db.example:5432/crawl")
        scheme, user, password, place, query = match.groups()
        parameters = []
        for parameter in query.split("&") if query else ():
            if parameter.startswith("password="):
                password = parameter.removeprefix("password=")
            elif parameter.startswith(("sslpassword=", "oauth_client_secret=")):
                name = parameter.partition("=")[0]
                raise UsageError(f"the folder would remember {name}; put it in ~/.pg_service.conf")
            else:
                parameters.append(parameter)
        url = f"{scheme}{f'{user}@' if user else ''}{place}?{'&'.join(parameters)}"
        return cls(url.removesuffix("?"), unquote(password) if password else None)

    @classmethod
    def noted_in(cls, folder: Path) -> Self | None:
        pointer = folder / _POINTER
        return cls.parse(pointer.read_text("utf-8")) if pointer.is_file() else None

    def note_in(self, folder: Path) -> None:
        """Let later commands on a folder find its store. Other processes may be reading."""
        if (noted := self.noted_in(folder)) is None or noted.url != self.url:
            (folder / _POINTER).parent.mkdir(parents=True, exist_ok=True)
            replace_file(folder / _POINTER, f"{self.url}\n")
