"""Learning from corrections. docs/methods/training.md describes the method."""
