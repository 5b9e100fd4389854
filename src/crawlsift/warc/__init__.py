"""Web archives: writing WARC 1.1, and reading what any tool wrote."""
