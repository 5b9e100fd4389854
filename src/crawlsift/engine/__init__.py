"""The one run loop, its two sources, its scheduler and its workers. Start at `loop`."""
