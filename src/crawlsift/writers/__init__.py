"""A collection's pages in the formats of other tools. An export starts at `run`."""
