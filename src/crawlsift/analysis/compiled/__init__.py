"""The modules that are built with Cython, and how their builds are found.

Each is a plain ``.py`` file, which also runs as it is. Its build lies in this folder under a name
that holds a checksum of the source, so the build of an earlier text is never loaded.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from zlib import crc32

FOLDER = Path(__file__).parent
MODULES = tuple(
    f"crawlsift.analysis.{name}"
    for name in (
        *("document.scanner", "document.columns", "fingerprint", "content.words", "content.links"),
        *("content.outline", "content.features", "content.placing", "content.pooling"),
        *("content.selection", "content.authorship", "content.text", "content.cues"),
        *("links", "volatile", "problems.forest", "problems.skim", "problems.lexicon.search"),
        *("literals", "content.clutter", "content.adverts", "problems.lexicon.words"),
        *("completeness.placement", "completeness.shown", "metadata.layout", "content.exhibits"),
        *("problems.meaning.pieces", "problems.meaning.windows"),
    )
)
# A view that was never set is empty, so the check of bounds covers that case too.
DIRECTIVES = {
    "boundscheck": True,
    "wraparound": False,
    "infer_types": True,
    "initializedcheck": False,
    "auto_pickle": False,
}


def source_of(module: str) -> Path:
    return FOLDER.parents[2].joinpath(*module.split(".")).with_suffix(".py")


def build_of(module: str) -> Path:
    """Return where the build of the module's present text is, or would be."""
    text = source_of(module).read_bytes() + (FOLDER / "native.pxd").read_bytes()
    checksum = crc32(text + repr(DIRECTIVES).encode())
    return FOLDER / f"{module.split('.', 2)[2]}-{checksum:08x}{EXTENSION_SUFFIXES[0]}"


def uncompiled_notice() -> str | None:
    """Return what to tell the user, if any module runs from its source."""
    missing = sum(not build_of(module).exists() for module in MODULES)
    if not missing:
        return None
    return (
        f"{missing} of the {len(MODULES)} modules of the core are not compiled, so pages take many"
        " times as long. Install crawlsift again, with a C compiler and Python's headers at hand."
    )


class _BuildFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MODULES and (build := build_of(name)).exists():
            return spec_from_file_location(name, build)
        return None


def prefer_builds() -> None:
    sys.meta_path.insert(0, _BuildFinder())
