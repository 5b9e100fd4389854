"""Getting captures from servers."""
