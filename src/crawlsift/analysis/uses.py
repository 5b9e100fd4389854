"""What a page or a file needs another for."""

from enum import StrEnum


class Use(StrEnum):
    """Of a URL that is named for several, the earliest here counts."""

    FRAME = "frame"
    STYLE = "style"
    SCRIPT = "script"
    FONT = "font"
    PICTURE = "picture"
    MEDIA = "media"
    SEGMENT = "segment"
    """A piece of a stream."""
    DATA = "data"
    ON_DEMAND = "on_demand"
    """Loaded ahead of need, or only if a script comes to ask for it."""
    CANDIDATE = "candidate"
    """One of several sizes or formats of a picture, of which a browser takes one."""
    ICON = "icon"
    METADATA = "metadata"
    """For other programs, such as the picture in a link's preview. No visitor loads it."""


Named = tuple[str, Use]
"""A reference, as it is written or resolved, and what it is for."""
