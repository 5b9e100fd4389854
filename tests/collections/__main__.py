"""Store collections of the present format, for later releases to prove that they open them."""

import shutil
import tempfile
import time
from pathlib import Path

from crawlsift import crawl, recrawl
from crawlsift.demo import serve_demo_site
from crawlsift.labels import BlockLabel, LabelFile, PageLabel
from crawlsift.page import Kind
from crawlsift.store.schema import FORMAT_VERSION
from tests.support import town
from tests.support.running import run_command, start_command
from tests.support.server import HANG_UP, Site


def finished(collection):
    """The demo site, crawled, recrawled and corrected."""
    with serve_demo_site() as url:
        pages = list(crawl(url, collection=collection, delay=0, retries=1))
        list(recrawl(collection, delay=0, retries=0))
    LabelFile(collection).add([PageLabel(id=pages[0].id, problems=frozenset({Kind.POPUP}))])
    export(collection, "kept")
    export(collection, "all", "--all")


def killed(collection):
    """Corrected and trained, then killed with a closed trap, resting hosts and an open WARC."""
    web, crawls = town.Town(), []

    def answer(request):
        if request.target.endswith("/chapter/40"):
            time.sleep(12)  # For the other hosts to be rested, and for that to be committed.
        if request.target.endswith("/chapter/45"):
            crawls[0].kill()
            return [HANG_UP]
        return web(request)

    with Site({}, default=answer) as proxy:
        pages = crawl(town.LIBRARY, collection=collection, proxy=proxy.url, delay=0, page_limit=18)
        ids = {page.url.removeprefix(town.LIBRARY): page.id for page in pages}
        for n in range(4):
            verdict = PageLabel(id=ids[f"notice/{n}"], problems=frozenset({Kind.ERROR}))
            text = BlockLabel(id=ids[f"story/{n}"], text=town.pitch(n), kept=False)
            LabelFile(collection).add([verdict, text])
        run_command("train", collection, check=True)
        flags = ("-c", collection, "--proxy", proxy.url, "--delay=0", "--workers=0")
        crawls.append(start_command("crawl", town.LIBRARY, town.WALLED, town.BUSY, *flags))
        crawls[0].communicate()
    # Reading would fold the database's log into it, which is for the later release to do.
    copy = shutil.copytree(collection, collection.with_name("copy"))
    export(copy, "all", "--all")
    shutil.rmtree(copy)


def export(collection, name, *flags):
    run_command(
        "export", collection, *flags, "-o", collection.with_name(f"{name}.jsonl"), check=True
    )


for suffix, make in {"": finished, "-killed": killed}.items():
    target = Path(__file__).with_name(f"format-{FORMAT_VERSION}{suffix}")
    if target.with_suffix(".zip").exists():
        print(f"{target}.zip is there already, and must stay as it is")
        continue
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder, "collection"))
        shutil.rmtree(Path(folder, "collection", "reports"))  # It names this machine's folders.
        shutil.make_archive(str(target), "zip", folder)
