import signal
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from functools import partial
from itertools import pairwise

import psutil
import pytest

from tests.support.prose import article
from tests.support.running import exported, start_command

DELAY = 0.1


class Web:
    """Sites that link to each other, each a tree of pages."""

    def __init__(self, serve, sites=4, pages=25):
        self.sites = [serve() for _ in range(sites)]
        self._may_answer = threading.Event()
        self._may_answer.set()
        self._held = set()
        for site, neighbour in zip(self.sites, [*self.sites[1:], self.sites[0]], strict=True):
            for n in range(pages):
                below = [f"/{child}" for child in (2 * n + 1, 2 * n + 2) if child < pages]
                answer = article((site.url, n), *below, f"{neighbour.url}{n}")
                site.routes[f"/{n}"] = partial(self._answer, site, answer)
        self.seeds = [f"{site.url}0" for site in self.sites]
        self.flags = ["--delay", DELAY, "--workers", 0, "--no-probes", "--no-sitemaps"]

    def await_requests(self, count):
        _await(lambda: sum(len(site.requests) for site in self.sites) >= count)

    def freeze(self, process):
        """Stop the only process while it waits for every site.

        At a moment left to chance, it might be past its last check and in the act of sending.
        """
        self._may_answer.clear()
        _await(lambda: len(self._held) == len(self.sites))
        process.send_signal(signal.SIGSTOP)
        _await(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
        self._may_answer.set()

    def check(self, collection, most_repeats):
        """No page is lost, no gap is short, and little was asked for twice."""
        expected = {site.origin + path for site in self.sites for path in site.routes}
        assert {record["url"] for record in exported(collection)} == expected
        for site in self.sites:
            gaps = (b.received_at - a.received_at for a, b in pairwise(site.requests))
            assert min(gaps) >= DELAY
        asked = Counter(site.origin + target for site in self.sites for target in site.targets)
        assert asked.total() - len(asked) <= most_repeats

    def _answer(self, site, answer, _):
        if not self._may_answer.is_set():
            self._held.add(site)
            self._may_answer.wait()
        return answer


def _await(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("the crawl does not get on")


@pytest.fixture
def web(serve):
    return Web(serve)


@pytest.fixture
def start():
    """Start commands that end with the test."""

    def end(process):
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()

    with ExitStack() as stack:

        def started(*arguments, **options):
            process = stack.enter_context(start_command(*arguments, **options))
            stack.callback(end, process)
            return process

        yield started
