"""A collection that a released version left killed in mid-crawl resumes, recrawls and exports.

It holds corrections, a trained model, a closed trap, a URL rule, a host that was rested for its
walls, one that asked for a rest, and captures that are archived but not committed.
"""

import json
import shutil
import time
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from crawlsift.store.schema import FORMAT_VERSION
from tests.support import town
from tests.support.clock import FastForward
from tests.support.running import (
    RESPONSE_TYPES,
    archived,
    exported,
    invoke,
    printed,
    run_crawl,
    run_recrawl,
)

CHAPTERS = [f"{town.LIBRARY}chapter/{n}" for n in range(1, town.CHAPTERS + 1)]


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def version(request):
    return request.param


@pytest.fixture
def collection(version, tmp_path):
    archive = Path(__file__).parent / "collections" / f"format-{version}-killed.zip"
    shutil.unpack_archive(archive, tmp_path)
    return tmp_path / "collection"


@pytest.fixture
def web():
    return town.Town()


@pytest.fixture
def proxy(serve, web):
    web.is_hostile = False
    return serve(default=web)


def resume(collection, proxy, clock):
    crawled = run_crawl(
        town.LIBRARY, collection=collection, proxy=proxy.url, probes=True, clock=clock
    )
    return crawled.pages, crawled.summary


def test_it_exports_what_it_did_then(collection):
    lines = collection.with_name("all.jsonl").read_text("utf-8").splitlines()
    then = list(map(json.loads, lines))
    assert [
        {field: new[field] for field in then[0]} for new in exported(collection, "--all")
    ] == then
    outcomes = {
        seed["seed"]: seed["outcome"]
        for seed in printed("report", collection, "--json")[0]["seeds"]
    }
    assert outcomes == {town.LIBRARY: "limited", town.WALLED: "blocked", town.BUSY: "limited"}


def test_it_resumes_where_it_was_killed(version, collection, proxy, clock):
    pages, summary = resume(collection, proxy, clock)
    assert [seed["outcome"] for seed in summary["seeds"]] == ["partial", "complete", "complete"]
    # Chapters 43 and 44 are read back from the open WARC.
    asked = [url for url in proxy.targets if url.startswith(town.LIBRARY) and "robots" not in url]
    assert [url for url in asked if "chapter" in url] == CHAPTERS[44:]
    assert [page.url for page in pages if "chapter" in page.url][-len(CHAPTERS[42:]) :] == CHAPTERS[
        42:
    ]
    assert [trap["rule"] for trap in summary["traps"]] == ["library.test/events?date=*"]
    if version == 1:  # Its trap was closed already. Since then, such URLs wait behind the chapters.
        assert asked == [f"{town.LIBRARY}.well-known/tdmrep.json", *CHAPTERS[44:]]
        assert [rule["skipped"] for rule in (*summary["traps"], *summary["url_rules"])] == [8, 114]
    assert all("+trained-" in page.model for page in pages if page.status)

    kept = {record["url"]: record for record in exported(collection, "--markdown")}
    others = [f"{town.WALLED}{n}" for n in range(20)] + [f"{town.BUSY}a", f"{town.BUSY}b"]
    assert kept.keys() >= {*CHAPTERS, *others}
    assert all(record["markdown"] for record in kept.values())
    assert f"{town.LIBRARY}notice/0" not in kept
    assert town.pitch(0) not in kept[f"{town.LIBRARY}story/0"]["text"]
    responses = [r for r in archived(collection) if r["WARC-Type"] in RESPONSE_TYPES]
    assert len(responses) == sum(bool(r["warc"]) for r in exported(collection, "--all"))


def test_it_is_recrawled_and_exported_for_replay(collection, proxy, web, clock, tmp_path):
    resume(collection, proxy, clock)
    web.rewritten = {3, 50}
    again = run_recrawl(collection, proxy=proxy.url, clock=clock)
    by_url = {page.url: page for page in again.pages}
    assert again.summary["recrawl"]["changed"] == 2
    assert "if-none-match" in proxy.requests_for(f"{town.LIBRARY}story/5")[0].headers
    assert not by_url[f"{town.LIBRARY}notice/0"].ok
    assert town.pitch(0) not in by_url[f"{town.LIBRARY}story/0"].text

    invoke("export", collection, "-o", tmp_path / "all.wacz")
    with zipfile.ZipFile(tmp_path / "all.wacz") as wacz:
        listed = [json.loads(line) for line in wacz.read("pages/pages.jsonl").splitlines()[1:]]
    assert {page["url"] for page in listed} == {record["url"] for record in exported(collection)}


def test_the_rest_that_a_host_had_asked_for_still_holds(collection, serve, web):
    lines = collection.with_name("all.jsonl").read_text("utf-8").splitlines()
    (refusal,) = (record for record in map(json.loads, lines) if record["status"] == 429)
    refused_at = datetime.fromisoformat(refusal["fetched_at"]).timestamp()
    clock, web.is_hostile = FastForward(refused_at + 15 - time.time()), False
    proxy = serve(default=web, clock=clock)
    resume(collection, proxy, clock)
    assert proxy.requests_for(refusal["url"])[0].received_at >= refused_at + 45
