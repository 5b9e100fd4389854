"""Crawl a site through the command, and hold its requests and its export against the truth."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

SPARE_PAGES = 600
"""How far past a site's own size a crawl may run before the page limit ends it."""

_ROUTINE = ("/robots.txt", "/sitemap.xml", "/favicon.ico")


@dataclass
class Truth:
    """What is known of a running site. A target is a decoded path with its query."""

    seeds: list[str]
    real: dict[str, str]
    """For each real page, the sentence that its text must hold; empty if any text will do."""
    identify: Callable[[str], str | None]
    """The real page that a target shows, if any."""
    is_needed: Callable[[str], bool]
    """Whether a target is worth a request in its own right, as a picture or a listing is."""
    requests: Callable[[], Iterable[str]]
    """What the server was asked for so far."""
    unwanted: list[str] = field(default_factory=list)
    """Sentences that no exported text should hold."""
    is_endless: bool = False
    spare_pages: int = SPARE_PAGES
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Score:
    real: int
    lost: dict[str, list[str]]
    """The lost pages, by the way in which they went."""
    junk: list[str]
    surplus: int
    outcome: str
    is_endless: bool
    seconds: float

    @property
    def lost_count(self) -> int:
        return sum(map(len, self.lost.values()))


class CommandError(Exception):
    pass


@dataclass(frozen=True)
class Command:
    """One version's command line."""

    source: Path | None
    workers: int

    def run(self, *arguments: object) -> str:
        source = {"PYTHONPATH": str(self.source)} if self.source else {}
        done = subprocess.run(
            [sys.executable, "-m", "crawlsift", *map(str, arguments)],
            env=os.environ | source | {"no_proxy": "*"},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        # 4 says that nothing was ok, which is a result like any other.
        if done.returncode not in (0, 4):
            raise CommandError(
                f"{arguments[0]} exited with {done.returncode}: {done.stderr[-600:]}"
            )
        return done.stdout


def score(truth: Truth, command: Command) -> Score:
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        collection, rejects = Path(folder, "collection"), Path(folder, "rejects.jsonl")
        limit = len(truth.real) + truth.spare_pages
        flags = ("--delay=0", "--json", f"--workers={command.workers}", f"--page-limit={limit}")
        summary = command.run("crawl", *truth.seeds, "-c", collection, *flags, *truth.flags)
        exported = _records(command.run("export", collection, "--rejects", rejects))
        rejected = _records(rejects.read_text("utf-8")) if rejects.exists() else []
    requests = [unquote(target) for target in truth.requests()]
    outcomes = {seed["outcome"] for seed in json.loads(summary)["seeds"]}
    return Score(
        real=len(truth.real),
        lost=_lost(truth, requests, exported, rejected),
        junk=_junk(truth, requests),
        surplus=_surplus(truth, exported),
        outcome="+".join(sorted(outcomes)),
        is_endless=truth.is_endless,
        seconds=time.monotonic() - started,
    )


def target_of(url: str) -> str:
    return unquote("/" + url.split("/", 3)[3])


def _records(lines: str) -> list[dict]:
    return [json.loads(line) for line in lines.split("\n") if line]


def _text(record: dict) -> str:
    return " ".join((record["text"] or "").split())


def _lost(
    truth: Truth, requests: list[str], exported: list[dict], rejected: list[dict]
) -> dict[str, list[str]]:
    texts: dict[str | None, list[str]] = {}
    for record in exported:
        texts.setdefault(truth.identify(target_of(record["url"])), []).append(_text(record))
    reasons = {truth.identify(target_of(each["url"])): each["rejected"] for each in rejected}
    requested = set(map(truth.identify, requests))
    lost: dict[str, list[str]] = {}
    for page, sentence in truth.real.items():
        if any(sentence in text for text in texts.get(page, [])):
            continue
        if page in texts:
            way = "exported without the telling sentence"
        elif page in requested:
            way = f"requested and dropped ({reasons.get(page, 'no record')})"
        else:
            way = "never requested"
        lost.setdefault(way, []).append(page)
    return lost


def _junk(truth: Truth, requests: list[str]) -> list[str]:
    """A real page is free under the first URL by which it is asked for, however many times."""
    first_spelling: dict[str, str] = {}
    junk = []
    for target in requests:
        page = truth.identify(target)
        is_first = page is not None and first_spelling.setdefault(page, target) == target
        is_routine = target in _ROUTINE or "no-such-page" in target
        if not (is_first or is_routine or truth.is_needed(target)):
            junk.append(target)
    return junk


def _surplus(truth: Truth, exported: list[dict]) -> int:
    """Exported records that are junk, repeat a real page, or hold an unwanted sentence."""
    seen = set()
    surplus = 0
    for record in exported:
        target = target_of(record["url"])
        page = truth.identify(target)
        is_spare = page in seen if page else not truth.is_needed(target)
        surplus += is_spare or any(sentence in _text(record) for sentence in truth.unwanted)
        seen.add(page)
    return surplus
