"""Warnings of flags that do not fit the collection, where the harm would else go unseen."""

import shlex
from collections.abc import Iterator

from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.events import Notice
from crawlsift.options.declarations import Options
from crawlsift.options.settings import scope_rules, secrets_of
from crawlsift.seeds import SeedList
from crawlsift.store.collection import Collection
from crawlsift.store.model_changes import read_changes
from crawlsift.store.models import SHIPPED
from crawlsift.store.spellings import Note
from crawlsift.units import format_count
from crawlsift.urls import duplicate_key, is_on, split

_STRONGEST_TERMS = 5


def misfits_of_crawl(
    collection: Collection, options: Options, settings: AnalysisSettings
) -> Iterator[Notice]:
    yield from changed_judging(collection, settings)
    yield from _lesser_access(collection, options)
    yield from _changed_forms(collection, options)
    yield from _idle_secrets(collection, options)


def changes_from_last_run(
    collection: Collection, seeds: SeedList, options: Options
) -> Iterator[Notice]:
    """To be asked before the seeds are stored."""
    if lifted := sorted(_lifted_patterns(collection, seeds, options)):
        flags = " ".join(f"--exclude {shlex.quote(pattern)}" for pattern in lifted)
        step = "`crawlsift exclude` sets exclusions that no run lifts"
        yield Notice("flags", f"this run lifts {flags}, and fetches what that kept out; {step}")
    earlier, now = collection.notes.get(Note.USER_AGENT_SUFFIX), options.user_agent_suffix
    collection.notes.put(Note.USER_AGENT_SUFFIX, now)
    if earlier not in (None, now):
        change = f"was {earlier or 'none'} in the last run, and is {now or 'none'} now"
        yield Notice("flags", f"the User-Agent changes: --user-agent-suffix {change}")


def _lifted_patterns(collection: Collection, seeds: SeedList, options: Options) -> set[str]:
    named = {duplicate_key(url): url for url in seeds.urls}
    for_all = collection.notes.get(Note.EXCLUDE_FLAGS) or ()
    lifted: set[str] = set()
    for seed in collection.seeds.all() if named else ():
        if before := {*for_all, *seed.rules.exclude}:
            url = named.get(duplicate_key(seed.url))
            now = scope_rules(options, seeds.settings.get(url, {})) if url else seed.rules
            lifted |= before - {*now.exclude}
    return lifted - {*options.exclude, *collection.exclusions.read().patterns}


def changed_judging(
    collection: Collection, settings: AnalysisSettings, *, judges_anew: bool = False
) -> Iterator[Notice]:
    """A crawl leaves earlier verdicts as they are. An audit is only told of a flag left out."""
    earlier, now = collection.notes.get(Note.JUDGING_FLAGS), _judging_flags(settings)
    if earlier is None or judges_anew:
        collection.notes.put(Note.JUDGING_FLAGS, now)
    step = "give it again to keep its effect" if judges_anew else "`audit` judges all pages alike"
    if judges_anew and earlier and earlier.get("--model") and _has_gone_back(collection):
        earlier["--model"] = ""
    for flag, value in now.items():
        if (old := (earlier or now).get(flag, value)) != value and not (judges_anew and value):
            change = f"was {old or 'none'} for earlier pages, and is {value or 'none'} now"
            yield Notice("flags", f"{flag} {change}; {step}")


def _has_gone_back(collection: Collection) -> bool:
    changes = read_changes(collection.path)
    return changes is not None and changes.model == SHIPPED


def _lesser_access(collection: Collection, options: Options) -> Iterator[Notice]:
    """A teaser or a page without its scripts may be ok, and then displaces the full text."""
    means = {"--browser": options.browser != "never", "a login": bool(secrets_of(options))}
    earlier = set(collection.notes.get(Note.ACCESS_FLAGS) or ())
    now = {name for name, is_used in means.items() if is_used}
    if now - earlier:
        collection.notes.put(Note.ACCESS_FLAGS, sorted(earlier | now))
    for name in sorted(earlier - now):
        yield Notice("flags", f"an earlier run had {name}; without it, pages may get poorer texts")


def _changed_forms(collection: Collection, options: Options) -> Iterator[Notice]:
    now = [list(options.form_words), options.form_limit]
    if options.submits_forms and collection.notes.get(Note.FORM_FLAGS) != now:
        collection.notes.put(Note.FORM_FLAGS, now)
        if any(collection.seeds.pages().values()):
            step = "for those on the pages that it holds, crawl into a new collection"
            yield Notice("flags", f"forms are submitted only from pages still to come; {step}")


def _idle_secrets(collection: Collection, options: Options) -> Iterator[Notice]:
    """A login for example.org is not sent to www.example.org."""
    seeds = collection.seeds.all() if secrets_of(options) else []
    if seeds and not any(secrets_of(options).name_host_of(seed.url) for seed in seeds):
        host = split(seeds[0].url).hostname
        yield Notice("flags", f"--cookies, --auth and --header name no seed's host, such as {host}")
    for host in secrets_of(options).withheld_from:
        urls = [f"https://{host}/", *(seed.url for seed in seeds if is_on(seed.url, [host]))]
        if any(map(secrets_of(options).name_host_of, urls)):
            step = "--insecure-logins sends it all the same"
            yield Notice("flags", f"the login is not sent to {host}, which is --insecure; {step}")


def _judging_flags(settings: AnalysisSettings) -> dict[str, str]:
    domains, logos = len(settings.adult_domains), len(settings.captcha_logos)
    weights = settings.topic.weights if settings.topic else {}
    terms = sorted(weights, key=lambda term: (-weights[term], term))[:_STRONGEST_TERMS]
    return {
        "--threshold": " ".join(f"{kind}={score}" for kind, score in settings.thresholds.items()),
        "--adult-domains": format_count(domains, "domain") if domains else "",
        "--captcha-logo": format_count(logos, "image") if logos else "",
        "--favor": settings.favor or "",
        "--keep-selector": ", ".join(settings.selectors.keep),
        "--drop-selector": ", ".join(settings.selectors.drop),
        "--model": settings.model.name if settings.model else "",
        "--topic": " ".join(terms),
    }
