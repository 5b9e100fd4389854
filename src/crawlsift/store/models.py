"""A collection's ``models/``: the trained model in force, and each that has judged a record."""

from functools import lru_cache
from pathlib import Path

from crawlsift.analysis.trained import TrainedModel
from crawlsift.analysis.trained.model import NAME_PREFIX
from crawlsift.errors import CollectionError, UsageError
from crawlsift.store.spellings import MODELS

_CURRENT = "current.json"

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


def model_that_judged(collection: Path, versions: str | None) -> TrainedModel | None:
    """``versions`` is a record's ``model``. Return None if the model's file has gone."""
    name = (versions or "").rpartition("+")[2]
    if not name.startswith(NAME_PREFIX):
        return TrainedModel()
    try:
        return read_model(collection / MODELS / f"{name}.json")
    except UsageError:
        return None


def keep_model(collection: Path, model: TrainedModel) -> Path:
    """Markdown and blocks are worked out when they are asked for, and take the same model."""
    return _write(collection / MODELS / f"{model.name}.json", model)


def put_in_force(collection: Path, model: TrainedModel) -> None:
    _write(collection / MODELS / _CURRENT, model)


def _write(file: Path, model: TrainedModel) -> Path:
    unfinished = file.with_suffix(".part")
    try:
        file.parent.mkdir(exist_ok=True)
        unfinished.write_bytes(model.to_json())
        return unfinished.replace(file)
    except OSError as error:
        raise CollectionError(f"cannot write {file}: {error.strerror}") from error
