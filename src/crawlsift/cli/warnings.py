"""A warning as soon as a problem is met, without a flood when it is met a thousand times."""

from collections import Counter
from collections.abc import Callable
from urllib.parse import urlsplit

from crawlsift.events import Event
from crawlsift.page import Outcome, Page
from crawlsift.terminal import printable

_SHOWN_PER_GROUP = 3
_SHOWN_PER_TOPIC = 30
_MOST_GROUPS = 10_000


class Warnings:
    """Shows the first few of a kind on a host, and then only the 10th, the 100th and so on."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._in_group: Counter[tuple[str, str]] = Counter()
        self._in_topic: Counter[str] = Counter()
        self._shown: Counter[str] = Counter()

    def consider(self, event: Event) -> None:
        if not isinstance(event, Page):
            self._warn(event.topic, event.message, event.message)
        elif not event.ok and event.outcome is not Outcome.SKIPPED:
            topic, cause = _cause(event)
            self._warn(topic, _host(event.url or ""), f"{event.url}  {cause}")

    def _warn(self, topic: str, group: str, message: str) -> None:
        self._in_topic[topic] += 1
        if len(self._in_group) >= _MOST_GROUPS:
            self._in_group.clear()
        self._in_group[topic, group] += 1
        count, total = self._in_group[topic, group], self._in_topic[topic]
        if self._shown[topic] >= _SHOWN_PER_TOPIC:
            if _is_power_of_ten(total):
                self._say(f"Warning: {topic}: {total:,} so far; the summary has them all")
        elif count <= _SHOWN_PER_GROUP:
            self._shown[topic] += 1
            self._say(printable(f"Warning: {topic}: {message}"))
        elif _is_power_of_ten(count):
            self._say(printable(f"Warning: {topic}: {count:,} pages so far on {group}"))


def _cause(page: Page) -> tuple[str, str]:
    junk = [problem for problem in page.problems if problem.makes_junk]
    if not junk:
        return page.reason or page.outcome.value, page.detail or ""
    return junk[0].kind.value, next(iter(junk[0].evidence), "")


def _host(url: str) -> str:
    try:
        return urlsplit(url).netloc or "this machine"
    except ValueError:
        return url


def _is_power_of_ten(count: int) -> bool:
    return str(count).rstrip("0") == "1"
