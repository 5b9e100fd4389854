"""Training and measuring the problem detectors. docs/problems.md has the model card."""
