"""Rebuilding and judging the block model. docs/methods/main-text.md names the data."""
