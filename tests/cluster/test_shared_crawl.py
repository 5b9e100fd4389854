"""Several processes on one PostgreSQL store, and what can befall them."""

import signal
import time

import pytest

from tests.support.postgres import PASSWORD
from tests.support.running import archived, exported, run_command


@pytest.fixture
def join(start, web, shared_store, tmp_path):
    def joined(seeds=web.seeds, folder="c"):
        return start("crawl", *seeds, "-c", tmp_path / folder, "--store", shared_store, *web.flags)

    return joined


def finish(*processes):
    outputs = [process.communicate(timeout=150) for process in processes]
    assert [process.returncode for process in processes] == [0] * len(processes), outputs
    return "".join(errors for _, errors in outputs)


def archived_urls(collection):
    return {r["WARC-Target-URI"] for r in archived(collection) if r["WARC-Type"] == "response"}


def test_processes_with_their_own_seeds_and_folders_make_one_collection(
    join, web, tmp_path, shared_store
):
    finish(join(web.seeds[:2], "one"), join(web.seeds[2:], "two"))
    # One that learns of new seeds sets up anew, which can cost what it has in flight.
    web.check(tmp_path / "one", most_repeats=6)
    records = exported(tmp_path / "elsewhere", "--store", shared_store)
    urls = {record["url"] for record in records}
    assert len(records) == len(urls) == 100
    # Hosts go to whoever asks first, so either process may have fetched everything.
    assert urls <= archived_urls(tmp_path / "one") | archived_urls(tmp_path / "two")


def test_each_process_archives_in_its_own_folder(join, web, tmp_path):
    first = join(folder="one")
    web.await_requests(20)
    web.freeze(first)  # So that there is work left for the second.
    finish(join(seeds=[], folder="two"))
    first.send_signal(signal.SIGCONT)
    finish(first)
    urls = {record["url"] for record in exported(tmp_path / "one")}
    one, two = (archived_urls(tmp_path / folder) & urls for folder in ("one", "two"))
    assert one | two == urls
    assert one - two
    assert two - one


def test_a_killed_process_costs_only_its_work_in_flight(join, web, tmp_path):
    victim = join()
    web.await_requests(20)
    victim.send_signal(signal.SIGSTOP)  # So that it still has work when the other has started.
    survivor = join(seeds=[])
    time.sleep(2)
    victim.send_signal(signal.SIGCONT)
    web.await_requests(50)
    victim.kill()
    finish(survivor)
    web.check(tmp_path / "c", most_repeats=12)
    responses = [r for r in archived(tmp_path / "c") if r["WARC-Type"] in ("response", "revisit")]
    assert len(responses) == len(exported(tmp_path / "c", "--all"))


def test_a_process_that_is_frozen_past_its_lease_does_no_harm_on_waking(join, web, tmp_path):
    sleeper = join()
    web.await_requests(20)
    web.freeze(sleeper)
    other = join()
    web.await_requests(50)
    sleeper.send_signal(signal.SIGCONT)
    assert "trying again" in finish(sleeper, other)
    web.check(tmp_path / "c", most_repeats=12)
    assert archived(tmp_path / "c")


def test_a_crash_of_the_database_is_outlasted(join, web, tmp_path, postgresql):
    processes = join(), join()
    web.await_requests(50)
    postgresql.crash()
    postgresql.start()
    assert "trying again" in finish(*processes)
    web.check(tmp_path / "c", most_repeats=24)


def test_the_password_is_written_nowhere(web, tmp_path, postgresql):
    store = postgresql.new_store()
    flags = ("-c", tmp_path, "--page-limit", 2, *web.flags)
    results = [
        run_command("crawl", web.seeds[0], "--store", url, *flags) for url in (store, f"{store}x")
    ]
    assert [result.returncode for result in results] == [0, 1]
    assert "process lists" in results[0].stderr
    assert "does not exist" in results[1].stderr
    assert not any(PASSWORD in result.stdout + result.stderr for result in results)
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert not any(PASSWORD.encode() in path.read_bytes() for path in files)
