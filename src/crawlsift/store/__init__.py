"""A collection's private state. All SQL lives here; `collection` is the way in."""
