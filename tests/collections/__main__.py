"""Store a collection of the present format, for later releases to prove that they open it."""

import shutil
import tempfile
from pathlib import Path

from crawlsift import crawl, recrawl
from crawlsift.demo import serve_demo_site
from crawlsift.labels import LabelFile, PageLabel
from crawlsift.page import Kind
from crawlsift.store.schema import FORMAT_VERSION
from tests.support.running import run_command

target = Path(__file__).with_name(f"format-{FORMAT_VERSION}")
if target.with_suffix(".zip").exists():
    raise SystemExit(f"{target}.zip is there already, and must stay as it is")
with tempfile.TemporaryDirectory() as folder, serve_demo_site() as url:
    collection = Path(folder, "collection")
    pages = list(crawl(url, collection=collection, delay=0, retries=1))
    list(recrawl(collection, delay=0, retries=0))
    LabelFile(collection).add([PageLabel(id=pages[0].id, problems=frozenset({Kind.POPUP}))])
    run_command("export", collection, "-o", Path(folder, "kept.jsonl"), check=True)
    run_command("export", collection, "--all", "-o", Path(folder, "all.jsonl"), check=True)
    shutil.rmtree(collection / "reports")  # It names this machine's folders.
    shutil.make_archive(str(target), "zip", folder)
