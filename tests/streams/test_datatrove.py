"""The example, with the real datatrove."""

import gzip
import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from tests.support.archives import warc_record
from tests.support.needs import require
from tests.support.prose import article, prose
from tests.support.server import html, reply

EXAMPLE = Path(__file__).parents[2] / "examples/datatrove_pipeline.py"


def test_datatrove_gets_the_ok_pages_and_the_reasons_for_the_rest(archive, tmp_path):
    require(find_spec("datatrove"), "needs datatrove: pip install '.[test]'")
    (tmp_path / "warcs").mkdir()
    (tmp_path / "warcs/a.warc.gz").write_bytes(archive.data)
    (tmp_path / "warcs/b.warc").write_bytes(
        warc_record("http://b.test/gone", reply(html(title="Not found"), 404))
        + warc_record("http://b.test/page", article("b"))
        + warc_record("http://b.test/copy", article("b"))
    )
    command = [sys.executable, EXAMPLE, tmp_path / "warcs", tmp_path / "out"]
    subprocess.run(command, check=True, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    lines = gzip.decompress((tmp_path / "out/pages/00000.jsonl.gz").read_bytes()).splitlines()
    documents = list(map(json.loads, lines))
    assert [each["metadata"]["url"] for each in documents] == [*archive.urls, "http://b.test/page"]
    assert prose(("b", 0)) in documents[-1]["text"]
    counts = json.loads((tmp_path / "out/logs/stats.json").read_text())[0]["stats"]
    assert (counts["dropped_error"], counts["dropped_duplicate"]) == (1, 1)
