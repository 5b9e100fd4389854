"""``--topic``: the most promising URL first."""
