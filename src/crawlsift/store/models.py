"""A collection's ``models/``: the trained model in force, those before it, and each that has judged
a record."""

import json
from functools import lru_cache
from pathlib import Path

from crawlsift.analysis.trained import TrainedModel
from crawlsift.analysis.trained.model import NAME_PREFIX
from crawlsift.errors import CollectionError, UsageError
from crawlsift.store.small_files import replace_file
from crawlsift.store.spellings import MODELS

SHIPPED = "shipped"
"""The name of no trained model."""

_CURRENT, _EARLIER = "current.json", "earlier.json"

_parse = lru_cache(maxsize=4)(TrainedModel.from_json)


def read_model(path: Path) -> TrainedModel:
    """Read a model's file, or the model in force in a collection or its ``models`` folder."""
    candidates = (path / MODELS / _CURRENT, path / _CURRENT) if path.is_dir() else (path,)
    file = next(filter(Path.exists, candidates), None)
    if file is None:
        raise UsageError(f"there is no model at {path}; `crawlsift train` makes one")
    try:
        return _parse(file.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
    except UsageError as error:
        raise UsageError(f"{file} {error}") from None


def model_in_force(collection: Path | None) -> TrainedModel:
    file = collection and collection / MODELS / _CURRENT
    return read_model(file) if file and file.is_file() else TrainedModel()


def trained_name_in(versions: str | None) -> str:
    """``versions`` is a record's ``model``."""
    name = (versions or "").rpartition("+")[2]
    return name if name.startswith(NAME_PREFIX) else SHIPPED


def model_that_judged(collection: Path, versions: str | None) -> TrainedModel | None:
    """Return None if the model's file has gone."""
    if (name := trained_name_in(versions)) == SHIPPED:
        return TrainedModel()
    try:
        return read_model(collection / MODELS / f"{name}.json")
    except UsageError:
        return None


def keep_model(collection: Path, model: TrainedModel) -> Path:
    """Markdown and blocks are worked out when they are asked for, and take the same model."""
    file = collection / MODELS / f"{model.name}.json"
    write_model_file(file, model.to_json().decode())
    return file


def name_of(model: TrainedModel) -> str:
    return model.name if model else SHIPPED


def name_in_force(collection: Path) -> str | None:
    """Return None if its file is damaged, which training anew must be able to mend."""
    try:
        return name_of(model_in_force(collection))
    except UsageError:
        return None


def put_in_force(collection: Path, model: TrainedModel) -> None:
    """The model that it replaces is remembered first, so a crash cannot lose the way back."""
    if (name := name_in_force(collection)) not in (None, model.name):
        if name != SHIPPED:
            keep_model(collection, model_in_force(collection))
        names = [*_earlier_names(collection), name]
        write_model_file(collection / MODELS / _EARLIER, json.dumps(names))
    write_model_file(collection / MODELS / _CURRENT, model.to_json().decode())


def earlier_model(collection: Path) -> TrainedModel:
    """Return the model that was in force before. The first of all are the shipped ones."""
    if name_in_force(collection) == SHIPPED:
        raise UsageError(f"{collection} has no trained model in force, so there is none to undo")
    *_, name = SHIPPED, *_earlier_names(collection)
    return TrainedModel() if name == SHIPPED else read_model(collection / MODELS / f"{name}.json")


def go_back(collection: Path) -> None:
    """Put :func:`earlier_model` in force. The later one's file stays, for what it has judged."""
    current, names = collection / MODELS / _CURRENT, _earlier_names(collection)
    model = earlier_model(collection)
    write_model_file(current, model.to_json().decode() if model else None)
    write_model_file(collection / MODELS / _EARLIER, json.dumps(names[:-1]))


def write_model_file(file: Path, text: str | None) -> None:
    """None deletes it."""
    try:
        file.parent.mkdir(exist_ok=True)
        file.unlink() if text is None else replace_file(file, text)
    except OSError as error:
        raise CollectionError(f"cannot write {file}: {error.strerror}") from error


def _earlier_names(collection: Path) -> list[str]:
    """After a crash between two writes, the last of them may be that in force."""
    file = collection / MODELS / _EARLIER
    try:
        names = list(map(str, json.loads(file.read_bytes())))
    except FileNotFoundError:
        return []
    except (OSError, ValueError, TypeError) as error:
        raise CollectionError(f"cannot read {file} ({error}); delete it to go on") from None
    return names[:-1] if names[-1:] == [name_in_force(collection)] else names
