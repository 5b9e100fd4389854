"""pywb's server, from the environment in which it lives apart."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from socket import create_connection


@contextmanager
def wayback(commands: Path, folder: Path | str, port: int) -> Iterator[None]:
    command = [commands / "wayback", "--bind", "127.0.0.1", "--port", str(port)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as server:
        try:
            for _ in range(600):
                with suppress(ConnectionRefusedError), create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield
        finally:
            server.kill()
