"""A real PostgreSQL server of the tests' own, on the loopback address."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from tests.support.running import unused_port

PASSWORD = "open-s3same"
HOW_TO_GET_IT = "needs PostgreSQL 14 or later (Debian: postgresql) and the cluster extra"
_FOLDERS = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))), os.environ["PATH"]]
_PG_CTL = shutil.which("pg_ctl", path=os.pathsep.join(_FOLDERS))


def is_installed():
    return _PG_CTL is not None and find_spec("psycopg") is not None


class Server:
    def __init__(self, folder):
        self.port = unused_port()
        self._folder = folder
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        (folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(folder, self._user)
        self._control("initdb", "-o", "-U crawler -A scram-sha-256 --pwfile password --no-sync")

    def start(self):
        settings = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync=off -c shared_buffers=32MB"
        self._control("start", "-l", "log", "-o", settings)

    def crash(self):
        self._control("stop", "-m", "immediate")

    def new_store(self, options=""):
        """Return the URL of an empty database, with the password."""
        import psycopg

        name = f"s{uuid.uuid4().hex}"
        server = f"postgresql://crawler:{PASSWORD}@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return f"{server}/{name}"

    def _control(self, *arguments):
        command = [_PG_CTL, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)


@contextmanager
def running_server():
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.crash()
