"""The manual's links lead somewhere, its commands are valid, and its programs run."""

import re
import shlex
from pathlib import Path

import click
import pytest

from crawlsift.cli import main, with_browser_mode
from tests.support.prose import article
from tests.support.running import invoke
from tests.support.server import html

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.replace("\\\n", "").split("\n"))
    words = (shlex.split(line, comments=True) for line in lines if line.startswith("crawlsift "))
    return [w[1 : next((n for n, word in enumerate(w) if word in "|>"), None)] for w in words]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert all(f"docs/{page.name}" in PAGES[0].read_text("utf-8") for page in PAGES[1:])


@each_page
def test_commands_are_valid(page):
    for name, *arguments in commands(page):
        command = main.commands[name]
        arguments = with_browser_mode(arguments)
        _, surplus, _ = command.make_parser(click.Context(command)).parse_args(arguments)
        assert surplus == []


@pytest.fixture
def site(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return serve({"/robots.txt": article("none")}, default=article("the only page"))


def test_the_commands_of_the_readme_run(site):
    Path("seeds.txt").write_text(site.url)
    Path("old-crawls").mkdir()
    Path("old-crawls/page.html").write_text(html())
    for arguments in commands(PAGES[0]):
        arguments = [word.replace("https://example.org/", site.url) for word in arguments]
        if arguments[0] != "review":  # It serves until it is stopped.
            hurry = ["--delay=0", "--workers=0"] * ("crawl" in arguments[0])
            invoke(*arguments, *hurry)
    assert Path("corpus.jsonl.gz").stat().st_size > 200


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_programs_run(page, site):
    names = {"html": html(), "url": site.url}
    for block in blocks(page, "python"):
        exec(block.replace("https://example.org/", site.url), names)
