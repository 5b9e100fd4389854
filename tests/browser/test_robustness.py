"""Bad pages cost only themselves, and no process outlives its renderer."""

import gc
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from crawlsift.errors import CrawlsiftError
from tests.support.browser import ARTICLE, Routes, capture_of, new_renderer, render
from tests.support.server import PROSE, reply

WAITING = f'{ARTICLE}<img src="/never">'


def descendants():
    return set(psutil.Process().children(recursive=True))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def survivors(processes):
    for _ in range(300):
        if not any(map(is_alive, processes)):
            break
        time.sleep(0.1)
    return list(filter(is_alive, processes))


def start_waiting(renderer):
    """Return the future of a page that is loaded, and waits for an image."""
    asked = threading.Event()
    future = renderer.submit(capture_of(WAITING), lambda _: asked.set() or Future())
    assert asked.wait(60)
    return future


def kill(processes, mark):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if mark in " ".join(process.cmdline()):
                process.kill()


def test_an_endless_loop_and_an_answer_that_never_comes_cost_only_the_time_limit():
    never = Future()
    with new_renderer(timeout=12) as renderer:
        busy = renderer.submit(capture_of(f"{ARTICLE}<script>for (;;);</script>"), Routes())
        waiting = render(renderer, WAITING, Routes({"/never": never}))
        assert PROSE in busy.result().dom
    assert busy.result().actions == ("stopped the page's scripts, which kept it busy",)
    assert (PROSE in waiting.dom, waiting.layout.unanswered, never.cancelled()) == (True, 1, True)


def test_dialogs_windows_and_downloads_come_to_nothing(renderer):
    page = f"""{ARTICLE}<a id="file" href="/file.zip" download></a><script>
      alert("Hello"); if (confirm("Subscribe?")) fetch("/subscribe"); print();
      open("/window"); onbeforeunload = () => "Stay"; file.click()</script>"""
    network = Routes({"/file.zip": reply(b"PK", media_type="application/zip")})
    rendering = render(renderer, page, network)
    assert PROSE in rendering.dom
    assert {"/subscribe", "/window"}.isdisjoint(network.targets)
    assert "dismissed a script's alert box" in rendering.actions


def test_a_page_that_reloads_for_ever_or_closes_itself_ends_in_a_rendering(renderer):
    restless = f"{ARTICLE}<script>setTimeout(() => location.reload(), 20)</script>"
    reloaded = render(renderer, restless, Routes({"/": reply(restless)}))
    assert (PROSE in reloaded.dom, bool(reloaded.screenshot)) == (True, True)
    assert reloaded.actions == ("held the page still, as it kept reloading or moving on",)
    closed = render(renderer, f"{ARTICLE}<script>close()</script>")
    assert closed.failure or PROSE in closed.dom


def test_the_death_of_tab_browser_or_driver_costs_one_page_and_leaves_no_process(caplog):
    others, started = descendants(), set()
    with new_renderer(timeout=20) as renderer:
        for mark in ("--type=renderer", "--remote-debugging-pipe", "run-driver"):
            future = start_waiting(renderer)
            started |= descendants() - others
            kill(descendants() - others, mark)
            assert future.result().failure, mark
        assert PROSE in render(renderer, ARTICLE).dom
        unfinished = start_waiting(renderer)
        started |= descendants() - others
    assert unfinished.cancelled()
    assert survivors(started) == []
    gc.collect()
    assert "from the driver" not in caplog.text


def test_a_renderer_that_ends_while_its_driver_starts_leaves_no_process():
    others = descendants()
    with new_renderer() as renderer:
        future = renderer.submit(capture_of(WAITING), lambda _: Future())
        while not (started := descendants() - others):
            assert not future.done()
            time.sleep(0.01)
    assert survivors(started) == []


def test_no_process_is_left_after_kill_9():
    program = (
        "from tests.browser.test_robustness import *\n"
        "with new_renderer() as renderer:\n"
        "    future = start_waiting(renderer); print(flush=True); future.result()"
    )
    root = Path(__file__).parents[2]
    with psutil.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, cwd=root) as parent:
        parent.stdout.readline()
        family = parent.children(recursive=True)
        parent.kill()
    assert len(family) > 3
    assert survivors(family) == []


def test_a_network_that_raises_only_blocks_its_request(renderer):
    assert PROSE in render(renderer, WAITING, lambda _: 1 / 0).dom


def test_a_missing_or_broken_browser_is_an_error_that_says_what_to_do(tmp_path, monkeypatch):
    with pytest.raises(CrawlsiftError, match=r"'no-such-browser' is not .* apt install chromium"):
        new_renderer(executable="no-such-browser").check_available()
    with new_renderer(executable="false") as broken, pytest.raises(CrawlsiftError, match="start"):
        render(broken, ARTICLE)
    monkeypatch.setattr("crawlsift.features.browser.installation._USUAL_PLACES", {})
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(CrawlsiftError, match=r"no browser was found.*playwright install"):
        new_renderer().check_available()


def test_a_browser_on_a_selenium_grid_is_refused(monkeypatch):
    monkeypatch.setenv("SELENIUM_REMOTE_URL", "grid.invalid")
    with pytest.raises(CrawlsiftError, match="unset SELENIUM_REMOTE_URL"):
        new_renderer().check_available()
