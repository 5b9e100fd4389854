"""What a crawl is asked to do: its seeds and options, be they given or kept from the last one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from crawlsift.errors import UsageError
from crawlsift.options import values
from crawlsift.options.declarations import Options
from crawlsift.options.last_crawl import read_last_crawl, spelled_options
from crawlsift.options.parsing import parse_options, positive_name
from crawlsift.options.seed_files import gather_seeds
from crawlsift.options.settings import other_schemes
from crawlsift.seeds import ScopeRules, SeedList
from crawlsift.store.collection import is_collection
from crawlsift.store.spellings import LAST_CRAWL_FILE

NO_SEEDS = SeedList((), ())
_OF_NAMED_SEEDS = {rule.name for rule in fields(ScopeRules)} - {"exclude"}


@dataclass(frozen=True, slots=True)
class CrawlOrder:
    seeds: SeedList
    options: Options
    to_keep: Mapping[str, Any] | None = None
    """The options as the collection is to keep them for the next run."""
    warnings: list[str] = field(default_factory=list)


def order_with_seeds(
    given: Mapping[str, Any],
    urls: Iterable[str],
    seed_files: Iterable[Path] = (),
    seed_settings: Mapping[str, Mapping[str, object]] | None = None,
) -> CrawlOrder:
    given = {name: list(v) if isinstance(v, Iterator) else v for name, v in given.items()}
    options = parse_options(given, "crawl")
    return _order(given, options, urls, seed_files, seed_settings)


def _order(
    given: Mapping[str, Any],
    options: Options,
    urls: Iterable[str],
    seed_files: Iterable[Path],
    seed_settings: Mapping[str, Mapping[str, object]] | None,
) -> CrawlOrder:
    schemes, has_browser = other_schemes(options), options.browser != "never"
    seeds = gather_seeds(urls, seed_files, schemes, seed_settings, keeps_routes=has_browser)
    if not seeds.urls and (seeds.bad or not options.store):
        causes = "".join(f"\n  {bad}" for bad in seeds.bad[:20])
        raise UsageError(f"no usable seed; give at least one http or https URL{causes}")
    return CrawlOrder(seeds, options, spelled_options(given, options))


def order_to_continue(given: Mapping[str, Any]) -> CrawlOrder:
    """What is given wins over what the last crawl had."""
    given = {name: list(v) if isinstance(v, Iterator) else v for name, v in given.items()}
    folder = values.path(given["collection"]) if given.get("collection") else None
    if folder is None or not (is_collection(folder) or (folder / LAST_CRAWL_FILE).exists()):
        return order_with_seeds(given, ())
    last = read_last_crawl(folder)
    kept, overridden = dict(last.options if last else {}), set(map(positive_name, given))
    urls = values.several(kept.pop("seeds", ()))
    merged = {name: value for name, value in kept.items() if name not in overridden} | given
    try:
        options = parse_options(merged, "crawl")
    except UsageError as error:
        if any(str(error).startswith(f"--{name.replace('_', '-')}:") for name in given):
            raise
        raise UsageError(
            f"{error} (the last crawl's options are in {folder / LAST_CRAWL_FILE})"
        ) from None
    if last and urls:
        return _order(merged, options, urls, (), last.seed_settings)
    if options.store:  # It joins a shared crawl.
        return CrawlOrder(NO_SEEDS, options, spelled_options(merged, options))
    return _without_known_seeds(merged, options, is_first=last is None)


def _without_known_seeds(
    given: Mapping[str, Any], options: Options, *, is_first: bool
) -> CrawlOrder:
    """A collection of format 1 knows all its seeds and their scope, but not its last command."""
    to_keep = spelled_options(given, options)
    if names := _OF_NAMED_SEEDS & to_keep.keys():
        flag = min(names).replace("_", "-")
        raise UsageError(
            f"{flag!r} is set for seeds, and the last crawl's are not known; name them"
        )
    warning = (
        "the last crawl's options were not kept; its seeds keep their scope, but flags such as"
        " --delay and --user-agent-suffix must be given once more"
    )
    return CrawlOrder(NO_SEEDS, options, to_keep, [warning] * is_first)
