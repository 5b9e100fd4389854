import json
import re
import signal
import socket
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest
from click.testing import CliRunner

from crawlsift.cli import main
from crawlsift.features.review import queries as browsing
from crawlsift.page import Kind
from crawlsift.store.collection import Collection
from tests.support.archives import warc_record
from tests.support.prose import article, prose
from tests.support.reviewing import MISSING, Audited, record
from tests.support.running import exported, invoke, start_command
from tests.support.server import reply

SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


class Client:
    def __init__(self, url):
        self.port, self.token = urlsplit(url).port, url.partition("token=")[2]

    def send(self, path, body=None, headers=(), **query):
        target = f"{path}?{urlencode({'token': self.token} | query)}"
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", target, data, dict(headers))
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def ask(self, path, body=None, **query):
        response = self.send(f"/api/{path}", body, **query)
        assert response.status == 200, response.text
        return json.loads(response.text)

    def find(self, **query):
        answer = self.ask("pages", **query)
        paths = [page["url"].removeprefix("http://a.test/") for page in answer["pages"]]
        if answer["after"]:
            paths += self.find(**query | {"after": json.dumps(answer["after"])})
        return paths

    def wait_for_counts(self, **expected):
        for _ in range(600):
            counts = self.ask("status")["counts"]
            if all(counts.get(name, 0) == count for name, count in expected.items()):
                return
            time.sleep(0.05)
        pytest.fail(f"the counts stayed {counts}")


@pytest.fixture
def audited(tmp_path):
    return Audited(
        tmp_path,
        record("b/river", article("river", title="Über den Fluß, 100%")),
        record("short", reply("<title>Hours</title><p>We open at nine on weekdays.</p>")),
        *(record(f"gone/{n}", MISSING.replace(b"200", b"403", 1)) for n in range(3)),
        record("b/empty", reply('<title>Map</title><img src="map.png">')),
        warc_record("urn:view:http://a.test/b/river", SVG, "resource", Content_Type="image/png"),
    )


@pytest.fixture
def client(audited, review):
    return Client(review(audited.path))


def test_only_the_holder_of_the_token_on_this_origin_gets_in(client, audited):
    label = {"type": "page", "id": audited.ids[0], "problems": ["ads"]}
    own = f"127.0.0.1:{client.port}"
    refused = [
        {"token": ""},
        {"token": client.token[:-1]},
        {"token": "é"},
        {"headers": {"Host": f"rebound.test:{client.port}"}},
        {"headers": {"Host": "127.0.0.1.rebound.test"}},
        {"headers": {"Origin": "http://elsewhere.test"}},
        {"headers": {"Origin": "http://127.0.0.1:1"}},
        {"headers": {"Origin": "null"}},
    ]
    for request in refused:
        for path, body in [("/", None), ("/api/pages", None), ("/api/labels", label)]:
            assert client.send(path, body, **request).status == 403, request
    for path in ("/static/../api/pages", "/static/..%2fserver.py", "/static/..%5cserver.py"):
        assert client.send(path, token="").status == 404
    assert not audited.labels.path.exists()
    assert client.send("/api/labels", label, {"Origin": f"http://{own}"}).status == 200
    assert "default-src 'none'" in client.send("/").headers["Content-Security-Policy"]


@pytest.mark.parametrize("stretch", [1, 1000])
def test_lists_are_filtered_searched_and_continued(client, monkeypatch, stretch):
    monkeypatch.setattr(browsing, "_STRETCH", stretch)
    monkeypatch.setattr("crawlsift.features.review.service._PAGES_AT_ONCE", 2)
    gone = ["gone/0", "gone/1", "gone/2"]
    assert client.find() == ["b/river", "short", *gone, "b/empty"]
    assert client.find(view="queue") == ["b/empty", "short"]
    assert client.find(view="junk") == client.find(kind="error") == gone
    assert client.find(q="http://A.test/b/") == ["b/empty", "b/river"]
    assert client.find(view="queue", q="http://a.test/b/") == ["b/empty"]
    assert client.find(q="ÜBER river") == client.find(q="%") == ["b/river"]
    assert client.find(q='"not found" gone/1') == ["gone/1"]
    assert client.find(q="seed") == client.find(q="weekdays") == client.find(q="\0") == []
    assert client.find(q="weekdays", text="1") == ["short"]
    assert client.find(like=client.ask("pages", view="junk")["pages"][0]["likeness"]) == gone


def test_a_group_is_corrected_and_undone_while_another_holds_the_lock(client, audited):
    client.wait_for_counts(all=6, junk=3, queue=2)
    with Collection.open_to_write(audited.path):
        label = {"type": "page", "id": audited.ids[2], "problems": ["captcha"], "group": True}
        assert client.ask("labels", label)["ids"] == audited.ids[2:5]
        client.ask("labels", {"type": "page", "id": audited.ids[1], "problems": []})
        listed = client.ask("listings", {"ids": audited.ids[1:5]})
        assert [page["kinds"] for page in listed] == [[], *[["captcha"]] * 3]
        assert [page["state"] for page in listed] == ["confirmed", *["corrected"] * 3]
        assert client.find(view="queue") == ["b/empty"]
    client.wait_for_counts(captcha=3, error=0, corrected=4, queue=1)
    assert client.find(view="corrected") == ["gone/0", "gone/1", "gone/2", "short"]
    assert [len(client.ask("undo", {})["ids"]) for _ in range(3)] == [1, 3, 0]
    assert client.find(view="corrected") == []
    assert not any("person" in json.dumps(page) for page in exported(audited.path, "--all"))


def test_bad_requests_and_files_are_explained(client, audited):
    page = audited.ids[0]
    for path, body, query, status in [
        ("pages", None, {"view": "best"}, 400),
        ("pages", None, {"kind": "spam"}, 400),
        ("pages", None, {"after": '["x"]'}, 400),
        ("pages", None, {"like": "9" * 30}, 400),
        ("pages/nothing", None, {}, 404),
        (f"pages/{page}/screenshot", None, {"name": "final"}, 404),
        ("labels", b"{", {}, 400),
        ("labels", {"type": "page", "id": page, "problems": ["spam"]}, {}, 400),
        ("labels", {"type": "page", "id": "\ud800", "problems": []}, {}, 404),
        ("listings", {}, {}, 400),
    ]:
        assert client.send(f"/api/{path}", body, **query).status == status, path
    audited.labels.path.write_text("\n{oops")
    assert "labels.jsonl, line 2" in client.send("/api/pages").text
    audited.labels.path.unlink()
    audited.warc.unlink()
    detail = client.ask(f"pages/{page}")
    assert detail["is_capture_gone"]
    assert prose(("river", 0)) in detail["record"]["text"]


@pytest.mark.usefixtures("review")
def test_the_command_serves_until_it_is_interrupted(audited):
    audited.ids[0] = "mistyped"
    audited.judge(0, Kind.ADS)
    with start_command("review", audited.path) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            assert len(Client(url).find()) == 6
        finally:
            process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "1 page that the collection does not hold, such as 'mistyped'" in errors
    assert "Traceback" not in errors


@pytest.mark.usefixtures("review")
def test_the_command_says_why_it_cannot_start(audited, tmp_path, monkeypatch):
    def failure(*arguments):
        result = CliRunner().invoke(main, ["review", *map(str, arguments)])
        assert result.exit_code == 1
        return result.stderr

    assert "is not a collection" in failure(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "try another --port" in failure(audited.path, "--port", taken.getsockname()[1])
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[review]"' in failure(audited.path)


def test_verdicts_for_many_pages_are_checked_and_ask_before_they_overwrite(client, audited):
    first, *others = audited.ids[2:5]
    label = {"type": "page", "id": first, "also": others, "problems": ["ads"]}
    for body, status in [
        ({}, 400),
        ({"labels": [{"type": "link", "id": first, "link": "x", "kept": True}]}, 400),
        ({"labels": [label | {"also": ["nothing"]}]}, 404),
        ({"labels": [label], "earlier": "perhaps"}, 400),
    ]:
        assert client.send("/api/verdicts", body).status == status
    assert client.send("/api/seeds", **{"from": "-1"}).status == 400
    audited.judge(2, Kind.CAPTCHA)
    assert client.ask("verdicts", {"labels": [label]}) == {"ids": [], "at_odds": 1}
    assert client.ask("verdicts", {"labels": [label], "earlier": "keep"}) == {"ids": others}
    client.wait_for_counts(**{"junk ads": 2, "corrected captcha": 1, "queue ads": 0})


def test_pages_and_seeds_are_shown_from_either_store(serve, review, store, tmp_path):
    rating = '<meta name="rating" content="RTA-5042-1996-1400-1577-RTA">'
    look = reply("p { margin: 7px }", media_type="text/css")
    head = f"{rating}<link rel=stylesheet href=look.css>"
    site = serve({"/": article("home", title="Explicit", head=head), "/look.css": look})
    flags = ("--store", store) if store else ()
    invoke("crawl", site.url, "-c", tmp_path, "--delay", "0", "--workers", "0", *flags)
    report = (tmp_path / "reports/report.html").read_text("utf-8")
    assert ("Explicit" in report, f'href="{site.url}' in report) == (False, False)

    client = Client(review(tmp_path))
    sheet = client.ask("seeds")
    [seed] = sheet["seeds"]
    assert (seed["outcome"], seed["is_adult"], seed["title"]) == ("complete", True, "")
    page = client.send(sheet["replay"] + seed["page"]["id"]).text
    assert client.send(re.search('href="([^"]+)', page)[1]).text == "p { margin: 7px }"
    client.wait_for_counts(**{"ok adult": 1})
