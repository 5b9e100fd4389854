import gc
import os
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import postgres
from tests.support.clock import FastForward
from tests.support.needs import require
from tests.support.server import Site

settings.register_profile(
    "quick",
    max_examples=150,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")
# A run in the background inherits a deaf ear to Ctrl-C, and would pass that on to the commands.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """The longest tests go first, or one process would end the run alone."""
    items.sort(key=lambda item: item.path.name != "test_judge.py")
    gc.freeze()  # Or each collection of garbage would walk through all that has been imported.


def pytest_make_parametrize_id(val, argname):
    """Gzip holds the time, and all processes must give a test the same name."""
    return argname if isinstance(val, bytes) and val.startswith(b"\x1f\x8b") else None


@pytest.fixture(autouse=True)
def _no_proxy_or_certificates_from_the_environment(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith(("_proxy", "_ca_bundle", "ssl_cert_file")):
            monkeypatch.delenv(name)


@pytest.fixture
def clock():
    """For a crawl that would sleep. Give it to the sites too, to see its gaps."""
    return FastForward()


@pytest.fixture
def serve():
    """Start sites on the loopback address that end with the test."""
    with ExitStack() as stack:
        yield lambda routes=(), **options: stack.enter_context(Site(routes, **options))


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("CRAWLSIFT_DATA")
    require(folder and Path(folder).is_dir(), "CRAWLSIFT_DATA does not name the data folder")
    return Path(folder)


@pytest.fixture(scope="session")
def conformance(data):
    return data / "conformance"


@pytest.fixture(scope="session")
def postgresql():
    require(postgres.is_installed(), postgres.HOW_TO_GET_IT)
    with postgres.running_server() as server:
        yield server


@pytest.fixture
def shared_store(postgresql, monkeypatch):
    """The URL of an empty PostgreSQL database, whose password is in the environment."""
    monkeypatch.setenv("PGPASSWORD", postgres.PASSWORD)
    return postgresql.new_store().replace(f":{postgres.PASSWORD}", "")


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request):
    """Each value of the option ``store`` in turn."""
    return None if request.param == "sqlite" else request.getfixturevalue("shared_store")
