"""What reaches a terminal, and what happens when its reader has seen enough."""

import re
import subprocess

import pytest

import crawlsift
from tests.support.running import COMMAND, run_command
from tests.support.server import PROSE, Site, page, reply

ORDERS = "MARK\x1b]0;owned\x07\x9b2J\u202e\x08"
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e]")


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("terminal")
    head = f'<meta name="author" content="{ORDERS}"><meta name="description" content="{ORDERS}">'
    routes = {
        "/": page("/gone", "/away", "/odd", f"/{ORDERS}", title=ORDERS, head=head, body=ORDERS),
        "/gone": reply(f"<title>Not found {ORDERS}</title><h1>Page not found {ORDERS}</h1>"),
        "/away": reply(status=302, Location=f"x:{ORDERS}"),
        "/odd": reply("?", media_type=f"a/{ORDERS}"),
    }
    with Site(routes) as site:
        flags = ("--delay", 0, "--workers", 0)
        result = run_command("crawl", site.url, f"x:{ORDERS}", "-c", folder / "c", *flags)
    return folder / "c", result


def test_no_command_passes_on_control_characters(crawled):
    collection, result = crawled
    archives = list((collection / "archive").iterdir())
    results = [
        result,
        run_command("check", *archives, "--blocks"),
        run_command("export", collection, "--all"),
        run_command("export", collection, "--all", "--format", "csv"),
    ]
    for each in results:
        assert "MARK" in each.stdout, each.args
        assert UNSAFE.findall(each.stdout + each.stderr) == [], each.args


def test_nor_does_the_log(tmp_path, caplog):
    (tmp_path / f"{ORDERS}.warc").write_bytes(b"")
    (tmp_path / "a.html").write_text(PROSE)
    list(crawlsift.audit(tmp_path, workers=0))
    assert ("MARK" in caplog.text, UNSAFE.findall("".join(caplog.messages))) == (True, [])


@pytest.mark.parametrize("command", ["export", "check"])
def test_a_reader_that_leaves_ends_the_command_quietly(crawled, command):
    collection, _ = crawled
    target = collection if command == "export" else next((collection / "archive").iterdir())
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([COMMAND, command, target], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
