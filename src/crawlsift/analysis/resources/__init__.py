"""What a file names to be loaded with it: one module a format."""
