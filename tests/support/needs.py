import os

import pytest


def require(condition, why):
    """Skip a test that needs what this machine lacks. Where all must be there, fail instead."""
    if condition:
        return
    if os.environ.get("CRAWLSIFT_NO_SKIPS"):
        pytest.fail(why)
    pytest.skip(why)
