import threading
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from tests.support.needs import require


@pytest.fixture
def review():
    """Serve collections until the test ends. Returns each one's address, with its token."""
    require(find_spec("starlette") and find_spec("uvicorn"), "pip install '.[review]'")
    from crawlsift.features.review.server import ReviewServer

    def start(collection):
        server = stack.enter_context(ReviewServer(collection))
        thread = threading.Thread(target=server.run)
        thread.start()
        stack.callback(thread.join)
        stack.callback(server.stop)
        return server.url

    with ExitStack() as stack:
        yield start
