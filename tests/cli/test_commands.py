import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from tests.support.running import COMMAND, exported, invoke, run_command, run_crawl, unused_port
from tests.support.server import PROSE, html, page, redirect, reply, silence


def test_the_demo_finds_its_sites_problems_and_shows_the_report(tmp_path):
    result = run_command("demo", env=os.environ | {"TMPDIR": str(tmp_path)})
    assert (result.returncode, "Warning: captcha: " in result.stderr) == (0, True)
    assert "7 of 11 ok (not exported: 1 noindex)" in result.stdout
    assert "problems 2 error, 1 captcha, 1 truncated" in result.stdout
    assert "/shop (HTTP 404), on http" in result.stdout
    [report] = tmp_path.glob("crawlsift-demo-*/reports/report.html")
    assert f"Report: {report}" in result.stderr
    assert len(exported(report.parent.parent)) == 6


def test_a_bad_seed_line_costs_only_itself(serve, tmp_path):
    site = serve({"/": page()})
    result = run_command(
        *("crawl", "--seed-file", "-", "-c", tmp_path, "--delay", 0),
        input=f"# seeds\nnot a url\n{site.url}\n",
    )
    assert result.returncode == 4
    assert "line 2: 'not a url' is not a URL" in result.stdout
    assert f"{site.url}  complete" in result.stdout


def test_a_seed_that_never_answers_is_given_up_with_a_reason(serve, tmp_path):
    site = serve(default=silence)
    result = run_command("crawl", site.url, "-c", tmp_path, "--timeout", 0.5, "--retries", 1)
    assert (result.returncode, len(site.requests)) == (1, 2)
    assert "unreachable\n  timeout: " in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["crawl"], "no usable seed"),
        (["crawl", "ftp://a.test/"], "not an http or https URL"),
        (["crawl", "a.test", "--size-limit", "much"], "--size-limit: 'much' is not a size"),
        (["crawl", "--seed-file", "absent.txt"], "cannot read the seed file absent.txt"),
        (["crawl", "a.test", "--config", "typo.toml"], "did you mean 'page-limit'"),
    ],
)
def test_bad_usage_does_nothing(tmp_path, arguments, message):
    (tmp_path / "typo.toml").write_text("page-limt = 3")
    result = run_command(*arguments, "-c", "c", cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "c").exists()


def test_flags_win_over_the_config_file(serve, tmp_path):
    site = serve(default=page("/a", "/b", "/c"))
    config = f'seeds = ["{site.url}"]\ndelay = 0\npage-limit = 1\nexclude = "/a"\nno_sitemaps=true'
    (tmp_path / "crawl.toml").write_text(config)
    run_command("crawl", "--config", "crawl.toml", "-c", "c", "--page-limit", 2, cwd=tmp_path)
    assert (site.targets, site.requests_for("/sitemap.xml")) == (["/", "/b"], [])


def test_warnings_are_grouped(serve, tmp_path):
    site = serve({"/": page(*(f"/{n}" for n in range(150)))}, default=reply(html(), 404))
    result = run_command("crawl", site.url, "-c", tmp_path, "--delay", 0)
    warnings = [line for line in result.stderr.splitlines() if line.startswith("Warning")]
    assert len(warnings) == 5
    assert warnings[-1] == f"Warning: error: 100 pages so far on {site.host}"
    assert "\x1b" not in result.stderr


def test_a_terminal_gets_a_live_display(serve, tmp_path):
    pty = pytest.importorskip("pty")
    site = serve(default=page("/a", "/b"))
    screen, terminal = pty.openpty()
    command = [COMMAND, "crawl", site.url, "-c", tmp_path, "--delay", "0.4"]
    environment = os.environ | {"TERM": "xterm"}
    shown = b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        with suppress(OSError):
            while data := os.read(screen, 4096):
                shown += data
    os.close(screen)
    assert shown.count(b"\x1b[2K") > 2
    assert all(word in shown for word in (b"pages", b"/s", b"queued", b"problems"))


def test_check_takes_urls_and_files_in_order(serve, tmp_path):
    site = serve({"/old": redirect("/new"), "/new": page("/never", body='<img src="/a.png">')})
    (tmp_path / "gone.html").write_text("<title>404 Not Found</title><h1>Not Found</h1>")
    result = run_command("check", "gone.html", f"{site.url}old", "--json", cwd=tmp_path)
    gone, moved = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, gone["ok"], gone["problems"][0]["kind"]) == (0, False, "error")
    assert (moved["url"], moved["text"]) == (f"{site.url}new", PROSE)
    assert [request.target for request in site.requests] == [
        "/robots.txt",
        "/.well-known/tdmrep.json",
        "/old",
        "/new",
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["gone.html"]


def test_check_fails_when_there_is_nothing_to_judge(tmp_path):
    missing = run_command("check", "typo.html", cwd=tmp_path)
    assert (missing.returncode, "No such file" in missing.stderr) == (1, True)
    dead = run_command("check", f"http://127.0.0.1:{unused_port()}/", "--retries", 0)
    assert (dead.returncode, "failed: connect" in dead.stdout) == (1, True)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_page_cannot_give_orders_to_the_terminal(tmp_path, flags):
    orders = "\x1b]0;owned\x07\x9b2J"
    (tmp_path / "a.html").write_text(html(title=orders, body=f"<p>{PROSE}{orders}</p>"), "utf-8")
    output = run_command("check", tmp_path / "a.html", *flags).stdout
    assert "owned" in output
    assert not set(output) & set("\x1b\x07\x9b")


def test_export_to_a_missing_folder_says_so(serve, tmp_path):
    run_crawl(serve(default=page()).url, collection=tmp_path)
    result = run_command("export", tmp_path, "-o", tmp_path / "no/such/folder.jsonl")
    assert (result.returncode, "cannot write" in result.stderr) == (1, True)


def test_export_ends_quietly_when_its_reader_does(serve, tmp_path):
    run_crawl(serve(default=page(*(f"/{n}" for n in range(300)))).url, collection=tmp_path)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([COMMAND, "export", tmp_path], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_what_is_no_collection_or_a_newer_one_is_refused(serve, tmp_path):
    assert "is not a collection" in run_command("export", tmp_path).stderr
    site = serve({"/": page()})
    run_crawl(site.url, collection=tmp_path)
    with closing(sqlite3.connect(tmp_path / "state/collection.sqlite")) as database:
        database.execute("PRAGMA user_version = 999")
    for arguments in (["export", tmp_path], ["crawl", site.url, "-c", tmp_path]):
        result = run_command(*arguments)
        assert (result.returncode, "upgrade crawlsift" in result.stderr) == (1, True)


def test_the_shell_completes_flags_choices_and_paths():
    def completions(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        environment = os.environ | words | {"_CRAWLSIFT_COMPLETE": "bash_complete"}
        return run_command(env=environment).stdout.split()

    assert completions("crawlsift recrawl --pol") == ["plain,--policy"]
    assert completions("crawlsift recrawl --policy a") == ["plain,age"]
    assert completions("crawlsift crawl --seed-file se") == ["file,se"]


def test_help_has_sections_and_knows_the_flags_of_other_crawlers():
    politeness = invoke("crawl", "--help").stdout.partition("Politeness:")[2].split("\n\n")[0]
    assert "--delay" in politeness
    assert "--depth" not in politeness
    assert "--delay" in invoke("crawl", "--wait=2", status=2).stderr


def test_the_summary_counts_seeds_by_outcome_and_each_page_once(serve, tmp_path):
    copy = page(head='<meta name="robots" content="noindex">')
    site = serve({"/": page("/reply"), "/reply": copy})
    seeds = site.url, f"{site.url}nothing/"
    text = invoke("crawl", *seeds, "-c", tmp_path, "--delay=0", "--workers=0").stdout
    assert "seeds    1 gone, 1 complete" in text
    assert "2 of 2 ok (not exported: 1 noindex)" in text
    assert ",1 error," in (tmp_path / "reports/seeds.csv").read_text("utf-8")


def test_help_loads_none_of_the_machinery():
    program = "import sys, crawlsift.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert "crawlsift.options.flags" in loaded
    heavy = {"crawlsift.engine", "crawlsift.store", "crawlsift.analysis", "crawlsift.urls"}
    assert heavy.isdisjoint(loaded.split())
