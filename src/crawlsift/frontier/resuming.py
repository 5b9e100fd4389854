"""Bringing what earlier runs left in line with this command."""

from collections.abc import Callable, Sequence

from crawlsift.capture import GUESSES, Reason
from crawlsift.clock import Clock
from crawlsift.errors import UsageError
from crawlsift.frontier.frontier import Frontier, PluginFactory, StrategyFactory
from crawlsift.frontier.membership import reclaim_from_dead_runs
from crawlsift.options.declarations import Options
from crawlsift.options.settings import scope_rules
from crawlsift.seeds import SeedList
from crawlsift.store.collection import Collection
from crawlsift.store.spellings import Note, rule_name
from crawlsift.urls import EVERY_HOST, duplicate_key, origin_of


def start_frontier(
    collection: Collection,
    seeds: SeedList,
    options: Options,
    clock: Clock,
    *,
    strategy: StrategyFactory | None = None,
    plugins: Sequence[PluginFactory] = (),
    follow: Callable[[str], bool] | None = None,
) -> Frontier:
    if reclaim_from_dead_runs(collection, clock.time()) == 1:
        _retry_deferred_seeds(collection)
        collection.hosts.clear_statuses()
    if not seeds.urls and collection.seeds.last_id() is None:
        raise UsageError("the store has no seeds yet; give at least one http or https URL")
    kept = () if seeds.urls else collection.notes.get(Note.EXCLUDE_FLAGS) or ()
    if seeds.urls or options.exclude:
        collection.notes.put(Note.EXCLUDE_FLAGS, sorted({*kept, *options.exclude}))
    rules = (scope_rules(options, seeds.settings.get(url, {})) for url in seeds.urls)
    has_new_seeds = sum(map(collection.seeds.put, seeds.urls, rules)) > 0
    frontier = Frontier(collection, options, clock, strategy)
    frontier.scope.follow = follow
    if has_new_seeds:
        frontier.requeue("", is_prefix=True)
        frontier.rescoping.apply_scope()
    frontier.rescoping.apply_exclusions()
    frontier.rescoping.apply_follow()
    _lift_restrictions(frontier)
    # In a shared store, whoever brought the seeds may have died before queueing them.
    frontier.starts_seeds = has_new_seeds or collection.is_shared
    frontier.plugins = [make(frontier) for make in plugins] + frontier.strategy.plugins
    if frontier.starts_seeds:
        frontier.add_seeds()
    collection.hosts.wake_all()
    collection.commit()
    return frontier


def _retry_deferred_seeds(collection: Collection) -> None:
    """A seed that was sent to a wall is asked again itself: a login page stays one for good."""
    ends = collection.queue.deferred_seeds()
    for seed in collection.seeds.all() if ends else ():
        chain = collection.records.redirect_chain(seed.url)
        keys = [duplicate_key(page.url or "") for page in chain]
        if len(keys) > 1 and keys[-1] in ends:
            collection.queue.start_over(keys[0], keys[-1])
    for origin in set(filter(None, map(origin_of, ends))):
        collection.hosts.expire_robots(origin)  # It may have been behind the wall, or be fixed.
    collection.queue.requeue_deferred()


def _lift_restrictions(frontier: Frontier) -> None:
    """Queue again what was skipped under other flags than this run's."""
    options, hosts, rules = frontier.options, frontier.collection.hosts, frontier.collection.rules
    if options.allow_private:
        frontier.requeue(rule_name(Reason.PRIVATE_ADDRESS), is_prefix=True)
    if not options.guessing:
        frontier.requeue(rule_name(Reason.JUNK_LINK), is_prefix=True)
        for rule in (rule for kind in GUESSES for rule in rules.of_kind(kind)):
            frontier.requeue(rule.name)
    if not options.skip_mirrors:
        frontier.requeue(rule_name(Reason.MIRROR), is_prefix=True)
    if frontier.scope.secrets:  # Without them, robots.txt may have been refused as well.
        hosts.expire_robots()
    for name in options.ignore_robots:
        host = None if name == EVERY_HOST else name
        frontier.requeue(rule_name(Reason.ROBOTS, host or ""), is_prefix=True)
        hosts.forget_crawl_delay(host)
    frontier.rescoping.apply_ignored_robots()
