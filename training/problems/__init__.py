"""Training and measuring the problem detectors. docs/methods has the model card."""
