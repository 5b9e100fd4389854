"""The library, and the jobs behind it and the command line: where features meet the engine."""
