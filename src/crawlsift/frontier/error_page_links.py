"""The URLs that an error page makes up, by having the same relative link at every address."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from crawlsift.page import Page, Sign, signs_of
from crawlsift.urls import split

_MOST_HOSTS = 10_000


class ErrorPageLinks:
    def __init__(self) -> None:
        self._of_host: Callable[[str], dict[str, set[str]]] = lru_cache(_MOST_HOSTS)(lambda _: {})

    def learn(self, answer_to_made_up_url: Page) -> None:
        url = answer_to_made_up_url.url or ""
        for link, relative in _inside_folder(url, answer_to_made_up_url.links):
            self._of_host(split(url).host).setdefault(relative, set()).add(link)

    def made_up_by(self, missing: Page) -> set[str]:
        """A link that the answer to a made-up URL has too, letter for letter, may be a real one."""
        url = missing.url or ""
        known = self._of_host(split(url).host)
        if not known and Sign.TEXT_OF_MADE_UP_URL in signs_of(missing):
            self.learn(missing)  # The probe was an earlier run's, and records keep no links.
        return {
            link
            for link, relative in _inside_folder(url, missing.links)
            if known.get(relative, {link}) != {link}
        }


def _inside_folder(url: str, links: Iterable[str]) -> list[tuple[str, str]]:
    folder = f"{split(url).origin}{split(url).path.rpartition('/')[0]}/"
    return [(link, link.removeprefix(folder)) for link in links if link.startswith(folder)]
