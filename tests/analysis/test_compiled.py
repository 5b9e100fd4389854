import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import crawlsift
from crawlsift.analysis import compiled
from crawlsift.analysis.document.scanner import Scanner
from tests.support.needs import require

PACKAGE = Path(crawlsift.__file__).parent
RESULTS = """
import json, random
from crawlsift import analyze
from crawlsift.analysis.fingerprint import sketch
parts = '''<p>|</p>|<div class="post relatedPosts">|</div>|<h1>|</h1>|<br>|<pre> |</pre>|<ul><li>
|</ul>|<table><tr><th>|<td>|</table>|<a href="//b.test/out/1?utm_x=1" rel=nofollow>
|<a href=/a-b-c-d>|</a>|<img src=a.png width=728 height=90>|<i hidden>|</i>
|<nav>|</nav>|Read more: |&amp;&nbsp;<|川は村の|
The river rises in the hills above the village, and takes three days to reach the sea. '''
choose = random.Random(0).choices
pages = ["".join(choose(parts.split("|"), k=size)) for size in range(0, 300, 6)]
pages = [analyze(page, url="https://a.test/") for page in pages]
print(json.dumps([(str(p.problems), p.text, p.links, p.lang, sketch(p.text)) for p in pages]))
"""


def run(source, *arguments):
    environment = os.environ | {"PYTHONPATH": str(source)}
    command = [sys.executable, "-W", "error", *arguments]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result


def copy(folder, *left_out):
    ignore = shutil.ignore_patterns(*left_out)
    return shutil.copytree(PACKAGE, folder / "crawlsift", ignore=ignore, dirs_exist_ok=True)


@pytest.fixture
def built():
    require(not compiled.uncompiled_notice(), "needs the core built: pip install -e .")


def test_the_source_gives_what_its_build_gives(built, tmp_path):
    copy(tmp_path, "*.so", "*.pyd")
    ours, plain = (json.loads(run(p, "-c", RESULTS).stdout) for p in (PACKAGE.parent, tmp_path))
    assert ours == plain
    assert sum("river" in text for _, text, *_ in ours) > 20


def test_an_edit_is_not_hidden_by_the_earlier_build(built, tmp_path):
    source = copy(tmp_path) / "analysis/fingerprint.py"
    probe = "import crawlsift.analysis.fingerprint as f; print(getattr(f, 'EDITED', f.__file__))"
    assert run(tmp_path, "-c", probe).stdout.strip().endswith((".so", ".pyd"))
    assert "not compiled" not in run(tmp_path, "-m", "crawlsift", "--version").stdout
    source.write_text(source.read_text() + "EDITED = 'edited'\n")
    assert run(tmp_path, "-c", probe).stdout.strip() == "edited"
    assert "\n1 of the " in run(tmp_path, "-m", "crawlsift", "--version").stdout


def test_a_job_says_once_that_the_core_is_not_compiled(tmp_path):
    copy(tmp_path, "*.so", "*.pyd")
    (tmp_path / "a.html").write_text("<p>The river rises in the hills.")
    audit = ("audit", "--workers=0", tmp_path / "a.html", "-c", tmp_path / "collection")
    assert run(tmp_path, "-m", "crawlsift", *audit).stderr.count("not compiled") == 1


@pytest.mark.parametrize("markup", [b"<a", b'<a b="c', b"<p>&", b"<a b></a>", b"<"])
def test_the_scanner_stops_at_the_end_of_what_no_serialiser_wrote(markup):
    with pytest.raises(IndexError):
        Scanner(markup)


def test_every_module_with_machine_types_is_built():
    typed = {p for p in PACKAGE.rglob("*.py") if "import native as c" in p.read_text("utf-8")}
    assert typed == set(map(compiled.source_of, compiled.MODULES))
