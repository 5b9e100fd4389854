import asyncio
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import crawlsift
from crawlsift import UsageError, crawl
from tests.support.prose import article
from tests.support.running import archived
from tests.support.server import page


@pytest.fixture
def long_site(serve):
    def answer(request):
        number = int(request.target.strip("/") or 0)
        return article(number, *(f"/{n}" for n in range(number + 1, min(number + 9, 400))))

    return serve({"/robots.txt": page(), "/sitemap.xml": page()}, default=answer)


def own_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("crawlsift")]


def test_every_public_name_exists():
    assert all(getattr(crawlsift, name) for name in crawlsift.__all__)


@pytest.mark.parametrize("module", ["crawlsift", "crawlsift.cli"])
def test_importing_loads_nothing_heavy(module):
    heavy = "{'numpy', 'pycurl', 'turbohtml', 'rich', 'sqlite3'}"
    code = f"import sys, {module}; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_script_needs_no_main_guard_and_leaves_no_files(long_site, tmp_path):
    (tmp_path / "script.py").write_text(
        "from crawlsift import crawl\n"
        "for _ in range(2):\n"
        f"    print(len(list(crawl({long_site.url!r}, page_limit=3, delay=0))))\n"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=environment)
    assert output.split() == [b"3", b"3"]
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


def test_a_script_may_change_its_paths_and_leave_the_crawl_to_a_thread(long_site, tmp_path):
    (tmp_path / "script.py").write_text(
        "import os, pathlib, sys, threading\n"
        "from crawlsift import crawl\n"
        "sys.path.append(pathlib.Path('lib'))\n"
        f"pages = crawl({long_site.url!r}, collection='kept', page_limit=3, delay=0)\n"
        "os.mkdir('elsewhere'), os.chdir('elsewhere')\n"
        "threading.Thread(target=lambda: print(len(list(pages)))).start()\n"
    )
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path).split() == [b"3"]
    assert archived(tmp_path / "kept")


def test_leaving_the_loop_stops_the_crawl_and_the_next_one_misses_nothing(long_site, tmp_path):
    pages = crawl(long_site.url, collection=tmp_path, delay=0)
    seen = []
    for found in pages:
        seen.append(found.url)
        if len(seen) == 20:
            break
    assert own_threads() == []
    assert archived(tmp_path)
    seen += [found.url for found in crawl(long_site.url, collection=tmp_path, delay=0)]
    assert len(seen) == len(set(seen)) == 400


def test_a_slow_loop_slows_the_crawl_and_times_nothing_out(long_site):
    pages = crawl(long_site.url, delay=0, timeout=2, page_limit=30)
    for number, found in enumerate(pages):
        assert found.ok
        if number == 10:
            time.sleep(0.5)
            requests = len(long_site.requests)
            time.sleep(2.5)
            assert len(long_site.requests) == requests
    assert pages.summary["pages"] == 30


def test_async_loops_and_plain_ones_work_inside_a_running_event_loop(long_site):
    async def as_in_a_notebook():
        plain = list(crawl(long_site.url, page_limit=3, delay=0))
        return plain, [found async for found in crawl([long_site.url], page_limit=3, delay=0)]

    plain, awaited = asyncio.run(as_in_a_notebook())
    assert [found.url for found in plain] == [found.url for found in awaited]


def test_cancelling_an_async_loop_stops_the_crawl(long_site):
    async def give_up():
        async with asyncio.timeout(0.5):
            async for _ in crawl(long_site.url, delay=600):
                pass

    with pytest.raises(TimeoutError):
        asyncio.run(give_up())
    assert own_threads() == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"page_limt": 1}, "did you mean 'page_limit'"),
        ({"page_limit": -1}, "--page-limit: -1 is not a whole number"),
        ({"exclude": "("}, "not a regular expression"),
        ({"scope_type": "site"}, "not one of page, prefix"),
        ({"user_agent_suffix": "a\r\nX-Evil: 1"}, "control characters"),
        ({"ignore_robots": "*"}, "needs a contact"),
        ({"ignore_robots": "*", "user_agent_suffix": "City Archive 2.0"}, "needs a contact"),
        ({"ignore_robots": "*.a.test"}, "each host must be named"),
        ({"insecure": "*"}, "each host must be named"),
        ({"header": "*=X-Key: 1"}, "only From can go to every host"),
        ({"warc_prefix": "../night"}, "cannot begin a file"),
        ({"warc_info": "operator=Ann\r\nrobots: obey"}, "all on one line"),
        ({"warc_info": {"robots": "obey"}}, "written by crawlsift"),
    ],
)
def test_misuse_raises_at_the_call(options, message):
    with pytest.raises(UsageError, match=message):
        crawl("http://a.test/", **options)


SEED = "https://example.test/"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: crawl(SEED, 500), "options go by name"),
        (lambda: crawl(SEED.encode()), "must be str, not bytes"),
        (lambda: crawl(Path("seeds")), "seed_file="),
        (lambda: crawl("lists/seeds.csv"), "--seed-file"),
        (lambda: crawl(SEED, max_pages=5), "did you mean 'page_limit'"),
        (lambda: crawl(SEED, no_assets="yes"), "neither true nor false"),
        (lambda: crawl(SEED, ignore_robots=True), "takes text, not bool"),
        (lambda: crawl(SEED, cookies={"id": "secret"}), "file or folder, not dict$"),
        (lambda: crawl(SEED, threshold={"x_paywall": 0.9}), "its detector says"),
        (lambda: crawlsift.recrawl(None), "needs the folder"),
        (lambda: crawl(SEED, exclude="*.pdf"), "for [*].pdf"),
        (lambda: crawlsift.recrawl("docs", exclude="/tag/"), "keeps the crawl's scope"),
        (lambda: crawlsift.analyze("<p>Hello", status="404"), "status must be int"),
        (lambda: crawlsift.analyze("<p>Hello", url=SEED.encode()), "url must be str"),
    ],
)
def test_a_mistaken_argument_is_named_at_once(call, message):
    with pytest.raises((UsageError, TypeError), match=message):
        call()


@pytest.mark.parametrize("seed", ["example.test/robots.txt", "https://example.test/a.csv"])
def test_a_url_may_end_like_a_list_of_seeds(seed):
    assert isinstance(crawl(seed), crawlsift.Pages)


def test_options_take_the_values_that_programs_have_at_hand(serve):
    site = serve({"/": page("/a", "/b"), "/a": page(), "/b": page()})
    pages = crawl(
        site.url,
        exclude=(pattern for pattern in ["/b$"]),
        auth={site.host: ("ann", "secret")},
        header={site.host: {"X-Token": "123"}},
        delay=0,
        workers=0,
    )
    assert len(list(pages)) == 2
    sent = site.requests_for("/a")[0].raw.lower()
    assert b"x-token: 123" in sent
    assert b"authorization: basic yw5uonnly3jlda==" in sent


def test_the_process_that_schedules_a_crawl_starts_without_numpy():
    program = "import sys, crawlsift.api.crawl; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
