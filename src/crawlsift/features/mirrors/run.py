"""The replica sites of a collection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crawlsift.engine.corrections import open_corrected
from crawlsift.engine.crawl import Environment, fetch_pages
from crawlsift.errors import UsageError
from crawlsift.features.mirrors.detection import (
    Method,
    ReplicaPair,
    detect,
    questions,
    with_answers,
)
from crawlsift.features.mirrors.keeping import is_named
from crawlsift.features.mirrors.queries import MirrorQueries
from crawlsift.features.mirrors.reduction import Reduction, measure_reduction
from crawlsift.features.mirrors.replicas import Replica, find_replicas
from crawlsift.features.mirrors.sites import Site
from crawlsift.features.mirrors.texts import TextComparison
from crawlsift.fetch.addresses import Resolver, system_resolver
from crawlsift.fetch.secrets import Secrets
from crawlsift.frontier.scope import Scope
from crawlsift.options.declarations import Options
from crawlsift.store.collection import Collection
from crawlsift.urls import split, without_www


@dataclass(frozen=True, slots=True)
class MirrorReport:
    sites: int
    replicas: list[Replica]
    suspects: int
    """Pairs whose known pages agree, but are too few."""
    cleared: int
    """Pairs that have given more pages on request, and proved no replicas by them."""
    reduction: Reduction


def find_mirrors(
    path: Path,
    options: Options,
    *,
    method: Method = Method.AGREEMENT,
    threshold: float | None = None,
    confirm: bool = False,
    resolver: Resolver = system_resolver,
) -> MirrorReport:
    with open_corrected(path) as collection:
        sites = list(MirrorQueries(collection).sites())
        for host in options.keep_site:
            if not any(is_named(site.root(), [host]) for site in sites):
                raise UsageError(f"--keep-site: the collection has no page of {host}")
        findings = detect(sites, method, threshold=threshold)
        findings = list(map(TextComparison(collection).verified, findings))
        findings = [finding for finding in findings if not finding.has_other_texts]
        if confirm:
            # The user named these hosts. Those of an audited archive stay behind the guard.
            trusted = [split(seed.url).hostname for seed in collection.seeds.all()]
            findings = _confirmed(
                collection, findings, options, Environment(resolver=resolver, trusted_hosts=trusted)
            )
        found = [finding for finding in findings if finding.is_replica]
        return MirrorReport(
            len(sites),
            list(find_replicas(collection, found, options.keep_site)),
            sum(not (f.is_replica or f.was_answered) and bool(questions(f)) for f in findings),
            sum(f.was_answered and not f.is_replica for f in findings),
            measure_reduction(sum(map(len, sites)), MirrorQueries(collection).duplicates(), found),
        )


def _confirmed(
    collection: Collection,
    suspects: Sequence[ReplicaPair],
    options: Options,
    environment: Environment,
) -> list[ReplicaPair]:
    asked = [questions(finding) for finding in suspects]
    scope = Scope.of(collection, Secrets())
    retired = {seed.site for seed in scope.seeds.values() if scope.exclusion_of(seed.url, seed)}
    urls = [
        root.url + path
        for finding, paths in zip(suspects, asked, strict=True)
        for site, root in zip(finding.sites, finding.comparison.roots, strict=True)
        for path in sorted(set(paths) - site.pages(root.prefix).keys())
        if without_www(split(root.url).host) not in retired
    ]
    # The URLs must not become seeds of the user's collection.
    with Collection.open_to_write(None) as scratch:
        if urls:
            patterns = scope.exclusions.patterns
            fetch_pages(
                scratch, urls, replace(options, exclude=patterns), environment, reads_tdmrep=False
            )
        answers = {site.host: site for site in MirrorQueries(scratch).sites()}

        def updated(site: Site) -> Site:
            return site.with_pages(answers[site.host].pages()) if site.host in answers else site

        judged = (
            with_answers(finding, paths, (updated(finding.sites[0]), updated(finding.sites[1])))
            for finding, paths in zip(suspects, asked, strict=True)
        )
        verified = map(TextComparison(collection, scratch).verified, judged)
        return sorted(verified, key=lambda finding: -finding.score)
