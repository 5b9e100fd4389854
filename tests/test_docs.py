"""The manual's links lead somewhere, and its commands and programs run."""

import json
import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import click
import pytest

from crawlsift.cli import main, with_browser_mode
from crawlsift.demo import serve_demo_site
from tests.support.needs import require
from tests.support.prose import article
from tests.support.running import exported, invoke
from tests.support.server import html

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
HURRY = ["--delay=0", "--workers=0", "--retries=0"]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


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


def test_the_tour_names_real_files():
    tour = (ROOT / "docs/architecture.md").read_text("utf-8")
    names = re.findall(r"`([\w/]+(?:\.py|/))`", tour)
    places = (ROOT, ROOT / "src/crawlsift", ROOT / "src/crawlsift/features")
    assert [name for name in names if not any((place / name).exists() for place in places)] == []
    assert len(names) > 40


def test_the_readme_lists_every_page():
    assert all(
        f"({page.relative_to(ROOT).as_posix()})" in PAGES[0].read_text("utf-8")
        for page in PAGES[1:]
    )


@each_page
def test_commands_are_valid(page):
    for name, *arguments in commands(page):
        command = main.commands[name]
        arguments = with_browser_mode(arguments)
        _, surplus, _ = command.make_parser(click.Context(command)).parse_args(arguments)
        assert surplus == []


@pytest.fixture(scope="module")
def demo_site():
    with serve_demo_site() as url:
        yield url


@pytest.fixture(scope="module")
def workplace(demo_site, tmp_path_factory):
    """The files and collections that the manual takes its reader to have."""
    folder = tmp_path_factory.mktemp("manual")
    invoke("crawl", demo_site, "-c", folder / "night", *HURRY, "--retries=1")
    shutil.copytree(folder / "night", folder / "docs")
    shutil.copytree(folder / "night", folder / "findings")
    errors = exported(folder / "findings", "--all", "--kind=error")
    labels = ({"type": "page", "id": error["id"], "problems": ["placeholder"]} for error in errors)
    (folder / "findings/labels.jsonl").write_text("\n".join(map(json.dumps, labels)))
    shutil.copytree(folder / "night/archive", folder / "old")
    shutil.copytree(folder / "night/archive", folder / "old-crawls")
    invoke("export", folder / "night", "-o", folder / "extra.wacz")
    files = {
        "seeds.txt": demo_site,
        "saved.html": html(),
        "notes.txt": "Tides and ferries",
        "blocklist.txt": "adult.example",
        "cookies.txt": "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t1",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def cheap_commands(page):
    """The tests of the review, the browser and clusters run what needs those."""
    is_elsewhere = re.compile(r"^review|--browser|--store|--dask|report big|/mnt/").search
    return [words for words in commands(page) if not is_elsewhere(" ".join(words))]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if cheap_commands(p)], ids=lambda page: page.name
)
def test_commands_run(page, demo_site, workplace, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(workplace, tmp_path / "here"))
    for words in cheap_commands(page):
        if any(word.endswith(".parquet") for word in words):
            require(find_spec("pyarrow"), "needs pyarrow: pip install '.[parquet]'")
        words = [re.sub(r"^https?://.*", demo_site, word) for word in words]
        words += HURRY * ("crawl" in words[0]) + ["--workers=0"] * (words[0] == "audit")
        words += ["--time-limit=0.2"] * ("--continuous" in words)
        # The demo site has a CAPTCHA, which breaks the manual's gates.
        result = invoke(*words, status=3 if "--fail-on" in words else 0)
        assert result.output or "--since" in words
        assert "-o" not in words or Path(words[words.index("-o") + 1]).stat().st_size


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_programs_run(page, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site = serve({"/robots.txt": article("none")}, default=article("the only page"))
    names = {"html": html(), "url": site.url}
    for block in blocks(page, "python"):
        exec(block.replace("https://example.org/", site.url), names)
