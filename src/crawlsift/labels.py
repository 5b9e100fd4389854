"""What people say about pages, and the file that keeps it: a collection's ``labels.jsonl``.

The file is public, and docs/review.md describes it. Lines are only ever added: a later label
outranks an earlier one of the same subject, and an undo is a line too.
"""

import codecs
import json
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from crawlsift.errors import CollectionError, UsageError
from crawlsift.page import Kind

LABELS_FILE = "labels.jsonl"


@dataclass(frozen=True, slots=True, kw_only=True)
class _Label:
    id: str
    """Of the page record."""
    url: str | None = field(default=None, compare=False)
    """For those who read the file. Only the id counts."""
    step: str | None = field(default=None, compare=False)
    """Shared by the labels that were given with one key, such as those of a group."""

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id,)


@dataclass(frozen=True, slots=True, kw_only=True)
class PageLabel(_Label):
    problems: frozenset[Kind]
    """All of the page's major problems. Minor ones are left to the model."""
    also: tuple[str, ...] = ()
    """Further pages of which the same is said. A line for each would make a large group slow."""

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id, *self.also)


@dataclass(frozen=True, slots=True, kw_only=True)
class BlockLabel(_Label):
    text: str
    """As :func:`name_blocks` spells it."""
    occurrence: int = 1
    """Which of the page's blocks with this text is meant."""
    kept: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class LinkLabel(_Label):
    link: str
    """The URL that it leads to."""
    kept: bool
    """Whether it belongs to the content, as opposed to advertising or navigation."""


Label = PageLabel | BlockLabel | LinkLabel


@dataclass(frozen=True, slots=True)
class _Undo:
    step: str


@dataclass(frozen=True, slots=True)
class Correction:
    """The labels that are in force for one page."""

    problems: frozenset[Kind] | None = None
    """None if nobody has judged the page as a whole."""
    blocks: Mapping[tuple[str, int], bool] = field(default_factory=dict)
    """Whether a block is kept, by the name that :func:`name_blocks` gives it."""
    links: Mapping[str, bool] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.problems is not None or self.changes_text

    @property
    def changes_text(self) -> bool:
        return bool(self.blocks or self.links)

    def then(self, labels: Iterable[Label]) -> "Correction":
        """Return what holds once these labels are given as well."""
        problems, blocks, links = self.problems, dict(self.blocks), dict(self.links)
        for label in labels:
            match label:
                case PageLabel():
                    problems = label.problems
                case BlockLabel():
                    blocks[label.text, label.occurrence] = label.kept
                case LinkLabel():
                    links[label.link] = label.kept
        return Correction(problems, blocks, links)


def name_blocks(texts: Iterable[str]) -> list[tuple[str, int]]:
    """Name a page's blocks by text and occurrence, which no model has a say in."""
    counts: dict[str, int] = {}
    names = []
    for text in map(_single_spaced, texts):
        counts[text] = counts.get(text, 0) + 1
        names.append((text, counts[text]))
    return names


def read_labels(collection: Path) -> list[Label]:
    """Return the labels that are in force: of each page, block and link the last not undone."""
    file = LabelFile(collection)
    file.refresh()
    labels = (_of_one_page(label, page) for page in file.ids() for label in file.of(page))
    return list({_subject(label): label for label in labels}.values())


class LabelFile:
    """Follows a file that other processes, and people, may add to or edit at any time."""

    def __init__(self, collection: Path) -> None:
        self.path = collection / LABELS_FILE
        self._state: tuple[int, ...] | None = ()
        self._content = b""
        self._by_page: dict[str, list[Label]] = {}
        self._by_step: dict[str, list[Label]] = {}

    def __contains__(self, record_id: str) -> bool:
        return bool(self.of(record_id))

    def ids(self) -> list[str]:
        return list(filter(self.of, self._by_page))

    def of(self, record_id: str) -> Sequence[Label]:
        """Return a page's labels that are not undone, oldest first."""
        return self._by_page.get(record_id, ())

    def last_step(self) -> Sequence[Label]:
        """Return the labels that an undo would take back."""
        return next(reversed(self._by_step.values()), ())

    def refresh(self) -> set[str]:
        """Read what is new, and return the ids of the pages that it may bear on.

        After an error, the labels of the last good reading still hold.
        """
        if (state := self._file_state()) == self._state:
            return set()
        content = self._read()
        ends_a_line = self._content.endswith(b"\n") and _encoding_of(content) == "utf-8"
        is_addition = ends_a_line and content.startswith(self._content)
        known = self._content if is_addition else b""
        try:
            entries = list(_parse(content[len(known) :], first_line=known.count(b"\n") + 1))
        except ValueError as error:
            if self._file_state() != state:  # Somebody was still writing.
                return self.refresh()
            raise CollectionError(f"{self.path}, {error}. Fix or delete that line.") from None
        changed = set() if is_addition else set(self._by_page)
        if not is_addition:
            self._by_page, self._by_step = {}, {}
        for entry in entries:
            changed.update(self._take(entry))
        self._state, self._content = state, content
        return changed

    def add(self, labels: Iterable[Label]) -> None:
        """Write labels as one step. They are on disk on return, and seen at the next refresh."""
        step = secrets.token_hex(4)
        self._append(_to_dict(label) | {"step": step} for label in labels)

    def adopt(self, collection: Path) -> None:
        """Add another collection's labels, of the pages that this file has never spoken of."""
        self.refresh()
        if new := [label for label in read_labels(collection) if label.id not in self._by_page]:
            self._append(map(_to_dict, new))

    def undo(self, step: str) -> None:
        self._append([{"type": "undo", "step": step}])

    def _take(self, entry: Label | _Undo) -> Iterable[str]:
        if not isinstance(entry, _Undo):
            for page in entry.ids:
                self._by_page.setdefault(page, []).append(entry)
            if entry.step is not None:
                self._by_step.setdefault(entry.step, []).append(entry)
            return entry.ids
        ids = {page for label in self._by_step.pop(entry.step, ()) for page in label.ids}
        for page in ids:
            self._by_page[page] = [old for old in self._by_page[page] if old.step != entry.step]
        return ids

    def _file_state(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _read(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise CollectionError(f"cannot read {self.path}: {error.strerror}") from error

    def _append(self, entries: Iterable[dict[str, Any]]) -> None:
        at = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        # Escaped to ASCII, the lines come through any editor's choice of encoding.
        lines = "".join(f"{json.dumps(entry | {'at': at})}\n" for entry in entries)
        content = self._read()
        encoding = _encoding_of(content)
        if content and not content.endswith("\n".encode(encoding)):
            lines = f"\n{lines}"
        try:
            with self.path.open("ab", buffering=0) as file:
                data = lines.encode(encoding)
                if (written := file.write(data)) < len(data):
                    file.truncate(file.tell() - written)  # Half a line would spoil the file.
                    raise CollectionError(f"cannot write to {self.path}: the disk is full")
                os.fsync(file.fileno())
        except OSError as error:
            raise CollectionError(f"cannot write to {self.path}: {error.strerror}") from error


def _of_one_page(label: Label, page: str) -> Label:
    if not (isinstance(label, PageLabel) and label.also):
        return label
    return replace(label, id=page, url=label.url if page == label.id else None, also=())


def _subject(label: Label) -> tuple[object, ...]:
    match label:
        case PageLabel():
            return (label.id,)
        case BlockLabel():
            return label.id, label.text, label.occurrence
        case LinkLabel():
            return label.id, label.link


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _to_dict(label: Label) -> dict[str, Any]:
    said: dict[str, Any]
    match label:
        case PageLabel():
            name, said = "page", {"problems": sorted(label.problems)}
            said |= {"also": label.also} if label.also else {}
        case BlockLabel():
            name, said = "block", {"text": label.text, "occurrence": label.occurrence}
        case LinkLabel():
            name, said = "link", {"link": label.link}
    if not isinstance(label, PageLabel):
        said["kept"] = label.kept
    return {"type": name, "id": label.id, "url": label.url, **said, "step": label.step}


def _encoding_of(content: bytes) -> str:
    """Windows' editors and shells like to save UTF-16."""
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    return marks.get(content[:2], "utf-8")


def _parse(content: bytes, first_line: int) -> Iterator[Label | _Undo]:
    if (encoding := _encoding_of(content)) != "utf-8":
        content = content.decode(encoding, "replace").encode()
    for number, line in enumerate(content.splitlines(), first_line):
        try:
            if text := line.decode().lstrip("\ufeff").strip():
                yield _parse_entry(json.loads(text))
        except UnicodeDecodeError:
            raise ValueError(f"line {number}: it is not UTF-8") from None
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
            raise ValueError(f"line {number}: it is not one JSON object ({cause})") from None
        except (ValueError, RecursionError) as error:
            raise ValueError(f"line {number}: {error}") from None


def _parse_entry(entry: object) -> Label | _Undo:
    if isinstance(entry, dict) and _type_of(entry) == "undo":
        return _Undo(_string(entry, "step"))
    return parse_label(entry)


def parse_label(entry: object) -> Label:
    """Read one line's object. Fields that it does not know are for later releases."""
    if not isinstance(entry, dict):
        raise UsageError("it is not a JSON object")
    name = _type_of(entry)
    if name not in ("page", "block", "link"):
        raise UsageError('"type" must be "page", "block", "link" or "undo"')
    common: dict[str, Any] = {
        "id": _string(entry, "id").lower(),
        "url": _string(entry, "url") if entry.get("url") else None,
        "step": _string(entry, "step") if entry.get("step") else None,
    }
    if name == "page":
        return PageLabel(
            problems=_kinds(entry.get("problems")), also=_ids(entry.get("also")), **common
        )
    if not isinstance(kept := entry.get("kept"), bool):
        raise UsageError('"kept" must be true or false')
    if name == "link":
        return LinkLabel(link=_string(entry, "link"), kept=kept, **common)
    # A table that was saved as JSON has null in its empty cells, and 2.0 for 2 beside them.
    occurrence = 1 if entry.get("occurrence") is None else entry["occurrence"]
    if type(occurrence) not in (int, float) or occurrence % 1 or occurrence < 1:
        raise UsageError('"occurrence" must be a whole number from 1')
    text = _single_spaced(_string(entry, "text"))
    return BlockLabel(text=text, occurrence=int(occurrence), kept=kept, **common)


def _type_of(entry: Mapping[str, object]) -> str:
    return str(entry.get("type")).strip().lower()


def _string(entry: Mapping[str, object], name: str) -> str:
    if not isinstance(value := entry.get(name), str) or not value.strip():
        raise UsageError(f'"{name}" must be a string that is not empty')
    return value.strip()


def _ids(names: object) -> tuple[str, ...]:
    if names is None:
        return ()
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise UsageError('"also" must be a list of ids')
    return tuple(name.strip().lower() for name in names)


def _kinds(names: object) -> frozenset[Kind]:
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise UsageError('"problems" must be a list of kinds, such as ["error"], or [] for none')
    return frozenset(map(Kind.parse, names))
