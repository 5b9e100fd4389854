"""cgit over a seeded repository. Every commit is a real page, and every version of every file."""

import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from benchmarks.loss.real.hosting import relayed, require, run, truth_of
from benchmarks.loss.scoring import Truth
from benchmarks.loss.writing import Writer
from tests.support.server import Request, Site

_PROGRAM = "/usr/lib/cgit/cgit.cgi"
# By default cgit asks crawlers to follow no link at all.
_SETTINGS = """virtual-root=/
robots=index, follow
max-commit-count=10
repo.url=notes
repo.path={}/.git
"""

History = dict[str, dict[str, str]]
"""For each commit in order, the name of each file's version in it."""


def _commit_history(repository: Path, chance: random.Random) -> History:
    write = Writer(chance, "en")
    files = [f"{write.slug()}.txt" for _ in range(5)]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    git = partial(run, "git", "-c", "user.name=A", "-c", "user.email=a@example.org", cwd=repository)
    git("init", "--initial-branch=main", env=environment)
    history, versions = {}, {}
    for number in range(24):
        name = files[number] if number < len(files) else chance.choice(files)
        with (repository / name).open("a") as file:
            lines = 3 if name in versions else 20
            file.writelines(f"{write.sentence()}\n" for _ in range(lines))
        moment = f"2021-03-{number + 1:02}T12:00:00Z"
        environment |= {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
        git("add", name, env=environment)
        git("commit", "-m", write.title(), "-m", write.paragraph(), env=environment)
        commit = git("rev-parse", "HEAD", env=environment).strip()
        versions = history[commit] = versions | {name: f"/notes/tree/{name}?id={commit}"}
    return history


def _identify(history: History, target: str) -> str | None:
    path, _, query = target.partition("?")
    commit = dict(parse_qsl(query)).get("id", next(reversed(history)))
    view, _, name = path.removeprefix("/notes/").partition("/")
    # A commit changes one file, so narrowing it to that file shows the same page.
    if view == "commit" and (not name or commit in history.get(commit, {}).get(name, "")):
        return f"/notes/commit/?id={commit}"
    return history.get(commit, {}).get(name) if view == "tree" else None


def _answer(settings: Path, request: Request) -> bytes:
    path, _, query = request.target.partition("?")
    environment = {
        "CGIT_CONFIG": str(settings),
        "HTTP_HOST": request.headers["host"],
        "PATH_INFO": unquote(path),
        "QUERY_STRING": query,
    }
    output = subprocess.run([_PROGRAM], env=environment, capture_output=True, check=False).stdout
    head, _, body = output.partition(b"\n\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return relayed(int(headers.get("Status", "200")[:3]), headers.items(), body)


@contextmanager
def serve(seed: int) -> Iterator[Truth]:
    require({"cgit": _PROGRAM, "git": "/usr/bin/git"})
    with tempfile.TemporaryDirectory() as folder:
        history = _commit_history(Path(folder), random.Random(f"cgit {seed}"))
        settings = Path(folder, "cgitrc")
        settings.write_text(_SETTINGS.format(folder))
        real = {f"/notes/commit/?id={commit}": "" for commit in history}
        real |= {version: "" for files in history.values() for version in files.values()}
        with Site({}, default=partial(_answer, settings), is_soft=True) as site:
            yield truth_of(site, ["/"], real, partial(_identify, history))
