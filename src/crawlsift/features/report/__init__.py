"""The report on a collection: what is bad, why, and what to do next. Start at `writing`."""
