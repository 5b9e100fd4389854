"""Learning from corrections. docs/training.md describes the method."""
