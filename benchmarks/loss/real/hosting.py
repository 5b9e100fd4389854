"""What the real sites share: their packages, a server that notes requests, and PHP behind it."""

import re
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.loss.scoring import Truth
from tests.support.server import Request, Site, reply

PHP_PACKAGES = {"php-cli": "/usr/bin/php"}
# Without these, an application cannot look for updates, send mail or ping anyone.
_WAYS_OUT = "fsockopen,pfsockopen,stream_socket_client,curl_exec,curl_multi_exec,mail"
PHP = ("php", "-d", "allow_url_fopen=0", "-d", f"disable_functions={_WAYS_OUT}")

_SPARE_PAGES = 2500


class MissingPackageError(Exception):
    pass


def require(packages: dict[str, str]) -> None:
    """`packages` names a file of each."""
    if not all(Path(file).exists() for file in packages.values()):
        names = " ".join(packages)
        raise MissingPackageError(f"apt-get install --no-install-recommends {names}")


def truth_of(
    site: Site, starts: Iterable[str], real: dict[str, str], identify: Callable[[str], str | None]
) -> Truth:
    return Truth(
        seeds=[site.origin + start for start in starts],
        real=real,
        identify=lambda target: page if (page := identify(target)) in real else None,
        is_needed=lambda _: False,
        requests=lambda: [request.target for request in site.requests],
        spare_pages=_SPARE_PAGES,
        # Real pages link to, and embed, other hosts.
        flags=("--no-assets", f"--exclude=^(?!{re.escape(site.url)})"),
    )


def run(*command: object, **options) -> str:
    done = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", check=False, **options
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stdout[-1000:]}{done.stderr[-1000:]}")
    return done.stdout


@contextmanager
def daemon(command: list[str], log: Path, ready: str, **options) -> Iterator[re.Match]:
    """Run a server, and yield the match of `ready` in its output once that appears."""
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, **options) as process,
    ):
        try:
            deadline = time.monotonic() + 60
            while not (found := re.search(ready, log.read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start: {log.read_text()[-1000:]}")
                time.sleep(0.05)
            yield found
        finally:
            process.terminate()


@contextmanager
def php_site(root: Path, folder: Path, *settings: str, **options) -> Iterator[Site]:
    """PHP's own server, behind one that notes the requests."""
    command = [*PHP, "-d", "opcache.enable_cli=1", *settings, "-S", "127.0.0.1:0", "-t", str(root)]
    with daemon(command, folder / "php.log", r"127\.0\.0\.1:(\d+)\) started", **options) as found:

        def forward(request: Request) -> bytes:
            with closing(HTTPConnection("127.0.0.1", int(found[1]))) as connection:
                connection.request("GET", request.target, headers=request.headers)
                response = connection.getresponse()
                return relayed(response.status, response.getheaders(), response.read())

        with Site({}, default=forward, is_soft=True) as site:
            yield site


def relayed(status: int, headers: Iterable[tuple[str, str]], body: bytes) -> bytes:
    framing = ("connection", "content-length", "transfer-encoding", "status")
    fields = {
        name.title().replace("-", "_"): value
        for name, value in headers
        if name.lower() not in framing
    }
    return reply(body, status, **fields)
