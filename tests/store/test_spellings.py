"""What format 1 stores under names and numbers of the code. A rename must not reach these."""

import sqlite3
from contextlib import closing
from dataclasses import asdict

from crawlsift.analysis.needs import Weight
from crawlsift.analysis.soft_errors import without_site_findings
from crawlsift.discovery import Hop
from crawlsift.frontier.plugins.url_rewrites import UrlPart
from crawlsift.frontier.politeness import Throttle
from crawlsift.frontier.walls import may_be_wall
from crawlsift.page import Sign, signs_of
from crawlsift.request import FilterReason, Priority
from crawlsift.seeds import ScopeRules
from crawlsift.store import spellings
from crawlsift.store.collection import Collection
from crawlsift.store.history import LastStatus
from crawlsift.store.needs import NeedState
from crawlsift.store.spellings import HostStatus, Note, UrlState
from tests.support.prose import article
from tests.support.running import run_crawl


def test_the_words_and_numbers_of_format_1():
    assert [state.value for state in UrlState] == list(range(7))
    assert [state.name for state in UrlState] == [
        "FILTERED",
        "QUEUED",
        "LEASED",
        "DEFERRED",
        "REDIRECTED",
        "DONE",
        "SUSPENDED",
    ]
    assert " ".join(spellings.ROLES) == "asset file sitemap page probe"
    assert " ".join(HostStatus) == "SILENCE WALLS LOGIN"
    assert " ".join(FilterReason).startswith("out_of_scope excluded too_deep off_topic unsafe ")
    assert " ".join(LastStatus) == "ok junk gone moved failed"
    assert " ".join(UrlPart) == "parameter prefix suffix token"
    assert ",".join(Note).startswith(
        "topic,unfinished recrawl,judged with,fetched with,form flags,"
    )
    starts = (band.start for band in (Priority.RECRAWL, Priority.FOCUSED, Priority.BREADTH_FIRST))
    assert (Priority.ASSET, Priority.URGENT, *starts) == (0, 1, 2, 10**9, 10**9 + 1000)


def test_the_words_that_format_2_adds():
    assert " ".join([*FilterReason][5:]) == (
        "stream_limit nofollow captcha_link invalid wall_target declined"
    )
    assert [*Note][5:] == [
        *("user agent suffix", "warc info", "exclude flags", "standing exclusions"),
        *("applied exclusions", "had follow", "gaps checked", "import maps", "wall looks"),
    ]
    assert [*Weight] == [0, 1, 2]
    assert [state.name for state in NeedState] == [
        *("UNCHECKED", "COMPLETE", "HAS_GAPS", "WITHOUT_ASSETS", "OF_A_FILE", "NOT_WANTED")
    ]
    assert "".join(Hop) == "LERPI"


def test_stored_keys_stand_in_the_order_of_their_fields():
    assert asdict(Throttle()) == spellings.THROTTLE
    assert list(asdict(Throttle())) == list(spellings.THROTTLE)
    assert tuple(asdict(ScopeRules())) == spellings.SCOPE_KEYS


def test_a_record_without_the_key_signs_has_them_by_its_lines(serve, tmp_path):
    site = serve({"/": article("home", "/a")}, default=article("nothing"), is_soft=True)
    run_crawl(site.url, collection=tmp_path, probes=True)
    with closing(sqlite3.connect(tmp_path / "state/collection.sqlite")) as database, database:
        database.execute("UPDATE records SET record = json_remove(record, '$.signs')")
    with Collection.open_to_read(tmp_path) as collection:
        page = collection.records.latest(f"{site.url}a")
    assert set(signs_of(page)) == {Sign.TEXT_OF_MADE_UP_URL}


def test_no_decision_hangs_on_the_wording_of_evidence(serve, tmp_path):
    site = serve({"/": article("home", "/a")}, default=article("nothing"), is_soft=True)
    run_crawl(site.url, collection=tmp_path, probes=True)
    with closing(sqlite3.connect(tmp_path / "state/collection.sqlite")) as database, database:
        database.execute("UPDATE records SET record = replace(record, 'same text as', 'gleicht')")
    with Collection.open_to_read(tmp_path) as collection:
        page = collection.records.latest(f"{site.url}a")
    assert page.problems[0].evidence[0].startswith("gleicht")
    assert (may_be_wall(page), without_site_findings(page).ok) == (False, True)
