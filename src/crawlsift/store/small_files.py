"""Files of a collection that are rewritten as a whole while others may be reading them."""

import os
import uuid
from pathlib import Path


def replace_file(path: Path, text: str) -> None:
    """A reader finds the old text or the new, also after a power cut."""
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("w", encoding="utf-8", errors="replace") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
