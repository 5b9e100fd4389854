"""A real nginx on loopback."""

import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


@contextmanager
def running_nginx(servers, listeners):
    """``servers`` is its server blocks, and ``listeners`` the addresses that they listen on."""
    scratch = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(
            f"""daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {{}}
            http {{
                include /etc/nginx/mime.types; access_log off;
                {" ".join(f"{name}_temp_path .;" for name in scratch)}
                {servers}
            }}"""
        )
        with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                for listener in listeners:
                    _await(listener)
                yield
            finally:
                nginx.terminate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return placeholder.getsockname()[1]


def _await(listener):
    for _ in range(200):
        try:
            return socket.create_connection(listener).close()
        except ConnectionRefusedError:
            time.sleep(0.05)
    raise TimeoutError("nginx did not start")
