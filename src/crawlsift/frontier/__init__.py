"""What to fetch next, and what to skip. Start at `frontier`."""
