"""The loss benchmark: real pages lost beside junk requests, on sites whose pages are known."""
