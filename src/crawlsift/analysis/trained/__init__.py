"""What ``crawlsift train`` learns from corrections. docs/methods/training.md describes the method.

The shipped models stay as they are. A trained model holds residuals to their scores, which apply
only to pages like those that were corrected, so nothing else can be forgotten.
"""

from crawlsift.analysis.trained.model import Profile, ResidualModel, TrainedModel

__all__ = ["Profile", "ResidualModel", "TrainedModel"]
