"""A collection's pages in the formats of other tools. An export starts in :mod:`.run`."""

from crawlsift.outputs.export.json_lines import json_line

__all__ = ["json_line"]
