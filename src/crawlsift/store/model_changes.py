"""What the last change of a collection's model does to its pages: ``models/changes.json``."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from crawlsift.errors import CollectionError
from crawlsift.store.models import write_model_file
from crawlsift.store.spellings import MODELS

_FILE = "changes.json"


class PageChange(NamedTuple):
    id: str
    url: str | None
    site: str
    before: Sequence[str]
    """The kinds of its major problems."""
    after: Sequence[str]
    added: Sequence[str]
    """The openings of the blocks that its text gains."""
    dropped: Sequence[str]

    @property
    def changes_verdict(self) -> bool:
        return self.before != self.after

    @property
    def changes_text(self) -> bool:
        return bool(self.added or self.dropped)

    @property
    def turn(self) -> str:
        return f"{', '.join(self.before) or 'ok'} to {', '.join(self.after) or 'ok'}"


@dataclass(frozen=True, slots=True)
class ModelChanges:
    model: str
    replaces: str
    is_sample: bool
    pages: Mapping[str, PageChange]
    """By id."""


def write_changes(collection: Path, changes: ModelChanges) -> None:
    content = {
        "model": changes.model,
        "replaces": changes.replaces,
        "is_sample": changes.is_sample,
        "pages": [page._asdict() for page in changes.pages.values()],
    }
    write_model_file(collection / MODELS / _FILE, json.dumps(content))


def read_changes(collection: Path) -> ModelChanges | None:
    file = collection / MODELS / _FILE
    try:
        status = file.stat()
        return _read(file, (status.st_ino, status.st_mtime_ns, status.st_size))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise CollectionError(f"cannot read {file} ({error}); it is safe to delete") from None


@lru_cache(maxsize=1)  # The review page asks for each page that it shows.
def _read(file: Path, _version: object) -> ModelChanges:
    content = json.loads(file.read_bytes())
    pages = {page["id"]: PageChange(**page) for page in content["pages"]}
    return ModelChanges(content["model"], content["replaces"], content["is_sample"], pages)
