"""Setting and lifting standing exclusions. All is checked before anything changes."""

from collections.abc import Sequence
from datetime import UTC, datetime
from difflib import get_close_matches

from crawlsift.errors import UsageError
from crawlsift.options.declarations import Options
from crawlsift.options.settings import other_schemes
from crawlsift.seeds import seed_url
from crawlsift.store.collection import Collection
from crawlsift.units import parse_pattern
from crawlsift.urls import duplicate_key

_UNLIKE_URLS = ("http://a.b/", "https://[::1]:8/X?y=%20")


def add_exclusions(collection: Collection, patterns: Sequence[str], seeds: Sequence[str]) -> None:
    for pattern in patterns:
        # An unset variable or a stray "|" would stop the whole crawl without a word.
        if all(map(parse_pattern(pattern).search, _UNLIKE_URLS)):
            raise UsageError(f"{pattern!r} matches every URL; to stop a crawl, press Ctrl-C")
    urls = [_stored_seed(collection, text) for text in seeds]
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    with collection.exclusions.changing() as standing:
        for entries, names in ((standing.patterns, patterns), (standing.seeds, urls)):
            entries.update({name: now for name in names if name not in entries})


def remove_exclusions(
    collection: Collection, patterns: Sequence[str], seeds: Sequence[str]
) -> None:
    urls = [_stored_seed(collection, text) for text in seeds]
    with collection.exclusions.changing() as standing:
        for entries, names in ((standing.patterns, patterns), (standing.seeds, urls)):
            for name in dict.fromkeys(names):
                if entries.pop(name, None) is None:
                    raise UsageError(f"{name!r} is no standing exclusion{_hint(name, [*entries])}")


def _stored_seed(collection: Collection, text: str) -> str:
    try:
        key = duplicate_key(seed_url(text, other_schemes(Options()), keeps_route=True))
    except ValueError as error:
        raise UsageError(f"--seed: {text!r} {error}") from None
    by_key = {duplicate_key(seed.url): seed.url for seed in collection.seeds.all()}
    if key not in by_key:
        hint = _hint(key, [*by_key.values()])
        raise UsageError(f"--seed: {text!r} is no seed of this collection{hint}")
    return by_key[key]


def _hint(name: str, known: list[str]) -> str:
    return "".join(f"; did you mean {close!r}?" for close in get_close_matches(name, known, 1))
