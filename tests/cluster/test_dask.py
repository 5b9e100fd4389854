"""A real Dask scheduler and workers, each a process on the loopback address."""

import json
from importlib.util import find_spec

import pytest

from crawlsift import UsageError, audit, crawl
from crawlsift.engine.archive_source import EndOfFile, position_after
from crawlsift.features.cluster import audit as cluster_audit
from crawlsift.options.declarations import Options
from crawlsift.options.settings import analysis_settings
from crawlsift.warc.sources import InputFile
from tests.support.archives import warc_record
from tests.support.downloads import serving_files
from tests.support.needs import require
from tests.support.prose import article
from tests.support.running import exported, run_command, unused_port


@pytest.fixture
def cluster(start, tmp_path):
    require(find_spec("distributed"), "needs the cluster extra")
    port = unused_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    scheduler = start("scheduler", "--port", port, *local, program="dask")
    assert any("Scheduler at" in line for line in scheduler.stderr)
    worker = ("worker", address, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path)
    return address, lambda: start(*worker, *local, program="dask")


def test_a_crawl_outlasts_a_worker_and_an_audit_agrees(shared_store, cluster, start, web, tmp_path):
    address, add_worker = cluster
    victim = add_worker()
    flags = ("-c", tmp_path / "c", "--store", shared_store, "--dask", address, "--json")
    command = start("crawl", *web.seeds, *flags, *web.flags)
    web.await_requests(40)
    victim.kill()
    add_worker()
    output, errors = command.communicate(timeout=150)
    assert (command.returncode, json.loads(output)["ok"]) == (0, 100), errors
    web.check(tmp_path / "c", most_repeats=12)

    first, *others = (tmp_path / "c/archive").iterdir()
    with serving_files() as server:
        server.files["/a.warc.gz"] = first.read_bytes()
        sources = (f"{server.origin}/a.warc.gz", *others)
        result = run_command("audit", *sources, "-c", tmp_path / "a", "--dask", address)
    assert result.returncode == 0, result.stderr
    texts = [{r["id"]: r["text"] for r in exported(tmp_path / name)} for name in "ac"]
    assert texts[0] == texts[1]


def test_the_stretches_of_a_file_add_up_to_it(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_audit, "_STRETCH_CAPTURES", 30)
    path = tmp_path / "a.warc"
    path.write_bytes(b"".join(warc_record(f"http://a.test/{n}", article(n)) for n in range(40)))
    task, settings = (InputFile(path), "a.warc"), analysis_settings(Options())
    first = cluster_audit.analyse_stretch(*task, 0, settings)
    *second, end = cluster_audit.analyse_stretch(*task, position_after(first[-1].capture), settings)
    assert (len(first), end) == (31, EndOfFile("a.warc"))
    pages = [item.analysis.page for item in first + second]
    assert [(p.id, p.text) for p in pages] == [(p.id, p.text) for p in audit(path, workers=0)]


def test_a_crawl_on_dask_needs_a_store(tmp_path):
    with pytest.raises(UsageError, match="needs --store"):
        crawl("https://a.test/", collection=tmp_path, dask="tcp://127.0.0.1:1")
