"""Rebuilding and judging the block model. docs/main-text.md names the data."""
