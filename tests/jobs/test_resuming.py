"""Real processes, stopped in the ways that real crawls are."""

import json
import random
import signal
import threading
import time

import pytest

from tests.support.detectors import DyingOnPoison, RaisingOnPoison
from tests.support.running import (
    RESPONSE_TYPES,
    archived,
    exported,
    run_command,
    run_crawl,
    start_command,
)
from tests.support.server import PROSE, page, redirect, reply

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")


def title_of(number):
    """Pages that differ only in figures might be a wall, and some would be asked for twice."""
    return "River " + "".join("klmnopqrst"[int(digit)] for digit in str(number))


def numbered_site(serve, size):
    """Page n links to 2n + 1 and 2n + 2; each tenth link goes through a redirect."""

    def answer(request):
        name = request.target.strip("/") or "0"
        if name.startswith("via"):
            return redirect(f"/{name[3:]}")
        if not name.isdigit():
            return reply(status=404)
        children = [n for n in (2 * int(name) + 1, 2 * int(name) + 2) if n < size]
        links = (f"/{n}" if n % 10 else f"/via{n}" for n in children)
        return page(*links, title=title_of(name), body=f"<!-- {random.randbytes(300).hex()} -->")

    return serve(default=answer)


def wait_for_requests(site, count, process):
    while len(site.requests) < count and process.poll() is None:
        time.sleep(0.001)


def assert_finishes_whole(site, size, collection):
    result = run_command("crawl", site.url, "-c", collection, "--delay=0", "--workers=0", "--json")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["stopped_by"] is None
    records = [r for r in exported(collection, "--latest") if r["outcome"] != "redirect"]
    assert sorted(r["title"] for r in records) == sorted(map(title_of, range(size)))
    assert {record["text"] for record in records} == {PROSE}
    responses = [r for r in archived(collection) if r["WARC-Type"] in RESPONSE_TYPES]
    assert len(exported(collection, "--all")) == len(responses)


def test_kill_9_at_random_moments_repeats_only_what_was_in_flight(serve, tmp_path):
    site, chance, kills = numbered_site(serve, 350), random.Random(9), 5
    for _ in range(kills):
        with start_command("crawl", site.url, "-c", tmp_path, "--delay", 0) as process:
            wait_for_requests(site, len(site.requests) + chance.randrange(1, 70), process)
            time.sleep(chance.random() / 100)
            process.kill()
            process.communicate(timeout=60)  # Returns only when no worker holds the pipes.
    assert_finishes_whole(site, 350, tmp_path)
    assert len(site.targets) - len(set(site.targets)) <= kills


def test_a_record_torn_by_the_kill_is_cut_off(serve, tmp_path):
    site = numbered_site(serve, 80)
    with start_command("crawl", site.url, "-c", tmp_path, "--delay", 0) as process:
        wait_for_requests(site, 30, process)
        process.kill()
    (left_open,) = (tmp_path / "archive").glob("*.open")
    left_open.write_bytes(left_open.read_bytes() + left_open.read_bytes()[:100])
    assert_finishes_whole(site, 80, tmp_path)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_the_run_in_order(serve, tmp_path, number, status):
    site = numbered_site(serve, 80)
    with start_command("crawl", site.url, "-c", tmp_path, "--delay", 0.02, "--json") as process:
        wait_for_requests(site, 20, process)
        process.send_signal(number)
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, json.loads(output)["stopped_by"]) == (status, "interrupt")
    assert "The same command continues" in errors
    assert archived(tmp_path)
    assert_finishes_whole(site, 80, tmp_path)


@pytest.mark.parametrize("room", [20_000, 330_000, 420_000])
def test_a_write_that_fails_for_want_of_space_loses_nothing(serve, tmp_path, room):
    """A limit on file size fails writes midway, as a full disk does, and needs no privileges."""
    site = numbered_site(serve, 150)
    result = run_command(
        *("crawl", site.url, "-c", tmp_path, "--delay", 0),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert result.returncode == 1
    assert "cannot write to the collection" in result.stderr
    assert "Traceback" not in result.stderr
    assert_finishes_whole(site, 150, tmp_path)


def test_a_second_writer_is_refused_while_readers_are_welcome(serve, tmp_path):
    may_answer = threading.Event()
    site = serve({"/": lambda _: may_answer.wait(60) and page()})
    with start_command("crawl", site.url, "-c", tmp_path, "--delay", 0) as first:
        wait_for_requests(site, 2, first)
        for second in (("crawl", site.url, "-c", tmp_path), ("audit", tmp_path)):
            result = run_command(*second)
            assert (result.returncode, "is in use" in result.stderr) == (1, True)
        assert exported(tmp_path) == []
        may_answer.set()
        first.communicate(timeout=60)
    assert (first.returncode, len(exported(tmp_path))) == (0, 1)


@pytest.mark.parametrize(
    ("detector", "cause"), [(RaisingOnPoison, "RecursionError"), (DyingOnPoison, "status -9")]
)
def test_a_page_that_breaks_the_analysis_costs_only_itself(serve, tmp_path, detector, cause):
    site = serve(default=page("/a", "/poison", "/b", "/c"))
    result = run_crawl(site.url, collection=tmp_path, extensions=[detector], workers=1)
    assert (result.summary["ok"], result.summary["failed"]) == (4, {"analysis": 1})
    assert cause in result["/poison"].detail
    assert result["/poison"].warc is not None
