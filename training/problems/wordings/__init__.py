"""Notices, and lines that only look like notices, in 35 languages.

They are model-written, and are trained on but never measured on. A file is a language, and a line
in square brackets names the meaning of those that follow.
"""

from collections.abc import Iterator
from pathlib import Path
from zlib import crc32


def wordings() -> Iterator[tuple[str, str | None, str]]:
    """Yield each passage's language, meaning and text."""
    for path in sorted(Path(__file__).parent.glob("*.txt")):
        for line in filter(None, path.read_text(encoding="utf-8").splitlines()):
            if line.startswith("[") and line.endswith("]"):
                meaning = None if line == "[none]" else line[1:-1]
            else:
                yield path.stem, meaning, line


def is_spared(text: str) -> bool:
    """Pages are composed of these, and the model of meanings does not learn them. So the trees
    see how that model errs on words that are new to it.
    """
    return crc32(text.encode()) % 4 == 0
