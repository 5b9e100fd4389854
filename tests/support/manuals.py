"""Two real sites for tests and benchmarks: Debian's Python and PostgreSQL manuals behind nginx."""

from contextlib import contextmanager
from pathlib import Path

from tests.support.nginx import NGINX, free_port, running_nginx

MANUALS = (Path("/usr/share/doc/python3.11/html"), Path("/usr/share/doc/postgresql-doc-15/html"))
HOW_TO_GET_THEM = "needs Debian's nginx-light, python3.11-doc and postgresql-doc-15"


def are_installed():
    return NGINX is not None and all(manual.is_dir() for manual in MANUALS)


@contextmanager
def serve_manuals():
    """Provide a dictionary from each site's URL to its folder."""
    port = free_port()
    roots = {f"127.0.0.{number}": manual for number, manual in enumerate(MANUALS, start=2)}
    servers = (f"server {{ listen {host}:{port}; root {root}; }}" for host, root in roots.items())
    with running_nginx(" ".join(servers), [(host, port) for host in roots]):
        yield {f"http://{address}:{port}/": root for address, root in roots.items()}
