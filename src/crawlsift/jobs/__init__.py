"""The jobs, which wire the parts together."""
