"""The terminal, the report, the review page and the exports that the report prints agree."""

import html
import json
import re
import shlex
from collections import Counter

import pytest

from crawlsift import audit
from crawlsift.labels import LabelFile, PageLabel
from crawlsift.page import Kind
from tests.jobs.test_train import notice
from tests.review.test_server import Client
from tests.support.outputs import audited, captured
from tests.support.prose import article
from tests.support.running import exported, invoke, run_crawl, run_recrawl
from tests.support.server import redirect, reply

GONE = reply("<title>Not found</title>", 404)
# The words before a command say how many pages it writes.
ADVISED_EXPORT = re.compile(r"(\d+) pages?\b[^|]*\|(crawlsift export [^|]*)")


def parked(host):
    offer = f"{host} is for sale. Buy this domain today, or make an offer."
    return reply(f"<title>{host} is for sale</title><h1>{host}</h1><p>{offer}</p>")


def one_of_everything():
    same = reply(article("same").partition(b"\r\n\r\n")[2], ETag='"1"')
    routes = {
        "/same": lambda request: reply(status=304) if "if-none-match" in request.headers else same,
        "/copy": same,
        "/hidden": article("hidden", head='<meta name="robots" content="noindex">'),
        "/pictured": article("pictured", extra='<img src="/gone.png" width="600" height="400">'),
        "/deep/story": redirect("/"),
        **{f"/gone{n}": GONE for n in range(3)},
        **{name: article(name) for name in ("/edited", "/lost", "/blocked", "/racy", "/both")},
    }
    return routes | {"/": article("home", *routes), "/gone.png": GONE}


def correct(collection):
    ids = {r["url"].rpartition("/")[2]: r["id"] for r in exported(collection, "--latest")}
    verdicts = {"racy": {"adult"}, "both": {"adult", "ads", "popup"}, "gone2": {"placeholder"}}
    for name, kinds in verdicts.items():
        LabelFile(collection).add([PageLabel(id=ids[name], problems=frozenset(map(Kind, kinds)))])


def check_agreement(collection, client):
    report = json.loads(invoke("report", collection, "--json").stdout)
    pages, ok, kept, problems = (report[key] for key in ("pages", "ok", "kept", "problems"))
    terminal = invoke("report", collection).stdout
    assert f"{ok} of {pages} ok" in terminal
    assert f"export   {kept} pages" in terminal
    assert report["funnel"]["kept"] == kept == len(exported(collection))

    client.wait_for_counts(all=pages, ok=ok, junk=pages - ok, **problems)
    assert [len(client.find(view=view)) for view in ("all", "ok")] == [pages, ok]
    every = "--latest" if report["seeds"][0]["outcome"] else "--all"
    for kind, count in problems.items():
        listed = exported(collection, every, "--kind", kind)
        assert len(listed) == len(client.find(kind=kind)) == count

    listed = client.ask("pages")["pages"]
    groups = Counter(page["likeness"] for page in listed if set(page["kinds"]) - {"incomplete"})
    assert sorted(groups.values()) == sorted(group["pages"] for group in report["lookalikes"])
    for page in (page for page in listed if page["likeness"] in groups):
        size = client.ask(f"pages/{page['id']}")["lookalikes"]
        assert size == groups[page["likeness"]] == len(client.find(like=page["likeness"]))

    page = (collection / "reports/report.html").read_text("utf-8")
    assert f"{ok} of {pages}" in page
    assert "A page can have several kinds" in page
    words = html.unescape(re.sub("<[^>]*>", "", re.sub("</?code>", "|", page)))
    advised = {command: count for count, command in ADVISED_EXPORT.findall(last_counts(words))}
    assert len(advised) == len(set(re.findall(r"crawlsift export [^|]*", words))) >= 2
    for command, count in advised.items():
        assert f"Wrote {count} record" in invoke(*shlex.split(command)[1:]).stderr, command
    return report


def last_counts(words):
    """Of the counts of pages before a command, leave only the nearest."""
    return re.sub(r"\d+ pages?\b(?=[^|]*\d pages?\b)", "", words)


@pytest.fixture(autouse=True)
def _exports_go_to_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_crawl_its_recrawl_and_an_audit_of_both(serve, review, tmp_path, store):
    site, night = serve(one_of_everything()), tmp_path / "my night"
    run_crawl(site.url, collection=night, store=store, sitemaps=False)
    correct(night)
    client = Client(review(night))
    report = check_agreement(night, client)
    assert [report[key] for key in ("pages", "ok", "kept", "dead_redirects")] == [13, 9, 7, 1]
    assert client.find(view="uncounted") == [f"{site.url}deep/story"]
    assert "1 page of several kinds, counted under each" in invoke("report", night).stdout

    site.routes |= {"/edited": article("news"), "/lost": GONE}
    site.routes["/blocked"] = reply("<title>Access denied</title>", 403)
    summary = run_recrawl(night).summary
    report = check_agreement(night, client)
    assert [report[key] for key in ("pages", "ok", "kept")] == [13, 7, 6]
    again = json.loads(invoke("audit", night, "--json", "--workers=0").stdout)
    for key in ("pages", "ok", "kept", "problems", "duplicates", "noindex"):
        assert summary[key] == report[key] == again[key]

    list(audit(night, collection=tmp_path / "audit", workers=0))
    report = check_agreement(tmp_path / "audit", Client(review(tmp_path / "audit")))
    assert (report["pages"] > 20, report["kept"]) == (True, 6)


def test_parked_domains_are_one_group_to_read_and_to_judge(review, tmp_path):
    hosts = [f"{letter * 3}.test" for letter in "abcdefghijklmno"]
    records = [captured(f"http://{host}/", "2020-01-01", parked(host)) for host in hosts]
    collection = audited(tmp_path, records)
    [group] = json.loads(invoke("report", collection, "--json").stdout)["lookalikes"]
    client = Client(review(collection))
    label = {"type": "page", "id": client.ask("pages")["pages"][0]["id"], "problems": ["ads"]}
    assert len(client.ask("labels", label | {"group": True})["ids"]) == group["pages"] == 15


def test_the_review_page_lists_what_training_changes(tab, review, tmp_path):
    bodies = [*(reply(notice(n)) for n in range(6)), *map(article, range(3))]
    records = [captured(f"http://a.test/{n}", "2020-01-01", body) for n, body in enumerate(bodies)]
    collection = audited(tmp_path, records)
    for record in exported(collection, "--all")[:4]:
        LabelFile(collection).add([PageLabel(id=record["id"], problems=frozenset({Kind.ERROR}))])
    tab.goto(url := review(collection))
    tab.expect("#views [name=all]").to_contain_text("9")
    tab.expect("#views [name=retrained]").to_be_hidden()

    invoke("train", collection)
    tab.expect("#views [name=retrained]").to_have_text("Retrained2")
    tab.click("#views [name=retrained]")
    tab.expect("#list-end").to_have_text("2 pages")
    tab.expect(".findings").to_contain_text("From the next audit on:Verdict: from OK to Error")

    list(audit(collection, collection=collection, workers=0))
    assert sorted(Client(url).find(view="retrained", kind="error")) == ["4", "5"]
    tab.reload()
    tab.expect(".findings").to_contain_text("RetrainedVerdict: from OK to Error")
