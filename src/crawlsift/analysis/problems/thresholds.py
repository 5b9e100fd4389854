"""The scores from which a major problem is reported, unless the user names others."""

from crawlsift.analysis.problems.notices import WORDINGS
from crawlsift.page import Kind

# The model's scores are probabilities in a crawl, where junk is rare. Junk that passes as ok is
# taken to be three times as bad as a good page that is set aside, and listed, and still archived.
_OF_THE_MODEL, _OF_RULES = 0.25, 0.5


def default_threshold(kind: Kind) -> float:
    return _OF_THE_MODEL if kind in WORDINGS else _OF_RULES
