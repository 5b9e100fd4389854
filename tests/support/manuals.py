"""Two real sites for tests and benchmarks: Debian's Python and PostgreSQL manuals behind nginx."""

import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

MANUALS = (Path("/usr/share/doc/python3.11/html"), Path("/usr/share/doc/postgresql-doc-15/html"))
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
HOW_TO_GET_THEM = "needs Debian's nginx-light, python3.11-doc and postgresql-doc-15"


def are_installed():
    return NGINX is not None and all(manual.is_dir() for manual in MANUALS)


@contextmanager
def serve_manuals():
    """Provide a dictionary from each site's URL to its folder."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    roots = {f"127.0.0.{number}": manual for number, manual in enumerate(MANUALS, start=2)}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(_configuration(roots, port))
        with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                for address in roots:
                    _await_listener(address, port)
                yield {f"http://{address}:{port}/": root for address, root in roots.items()}
            finally:
                nginx.terminate()


def _configuration(roots, port):
    servers = (f"server {{ listen {host}:{port}; root {root}; }}" for host, root in roots.items())
    scratch = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    return f"""
        daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {{}}
        http {{
            include /etc/nginx/mime.types; access_log off;
            {" ".join(f"{name}_temp_path .;" for name in scratch)}
            {" ".join(servers)}
        }}"""


def _await_listener(address, port):
    for _ in range(200):
        try:
            return socket.create_connection((address, port)).close()
        except ConnectionRefusedError:
            time.sleep(0.05)
    raise TimeoutError("nginx did not start")
