"""The closing summary of a crawl or an audit."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from crawlsift.capture import Reason
from crawlsift.events import DamagedInput, Signature, Stop, Unfinished
from crawlsift.fetch.secrets import Secrets
from crawlsift.frontier.exclusions import Exclusions
from crawlsift.frontier.politeness import LONG_REST
from crawlsift.frontier.scope import Scope, Seed
from crawlsift.options.gates import BAD_SEEDS, JUNK, Gate
from crawlsift.page import Kind, Outcome, Page, junk_kinds
from crawlsift.request import FilterReason
from crawlsift.seeds import BadSeed
from crawlsift.store import opt_out_counts
from crawlsift.store.collection import Collection
from crawlsift.store.counting import counted
from crawlsift.store.spellings import BLOCKED_POST
from crawlsift.summary.left_out import LeftOut, failures_by_seed
from crawlsift.summary.missing_archives import missing_archives
from crawlsift.summary.seed_outcome import SeedOutcome, SeedVerdict, judge_seed, with_advice_on_post
from crawlsift.summary.tally import Tally
from crawlsift.urls import split

_VERDICT_KEYS = ("outcome", "reason", "next_step")
_USUAL_FINDINGS = ("unchanged", "changed", "new", "gone", "now_junk")


@dataclass(frozen=True, slots=True)
class SeedSummary:
    """One seed; or, for archives of other tools, one site."""

    seed: str
    tally: Tally
    verdict: SeedVerdict | None = None
    landing: Page | None = None
    """The seed's own page, after its redirects."""

    @property
    def is_bad(self) -> bool:
        return self.verdict is not None and self.verdict.is_bad

    @property
    def is_excluded(self) -> bool:
        return self.verdict is not None and self.verdict.outcome is SeedOutcome.EXCLUDED

    @property
    def loss(self) -> float:
        """The share of its pages that are junk or failed, damped: one of two is no disaster."""
        lost = self.tally.pages - self.tally.ok + self.tally.failed.total()
        return lost / (self.tally.ok + lost + 10)

    @property
    def needs_attention(self) -> bool:
        return self.is_bad or self.loss > 0.2

    def to_dict(self) -> dict[str, Any]:
        verdict = {name: getattr(self.verdict, name, None) for name in _VERDICT_KEYS}
        return {"seed": self.seed, **verdict, **self.tally.to_dict()}


@dataclass(frozen=True, slots=True)
class LearntRule:
    rule: str
    skipped: int
    examples: list[str]

    def __str__(self) -> str:
        return f"{self.rule} ({self.skipped:,} skipped), as at {' and '.join(self.examples[:2])}"


@dataclass(frozen=True, slots=True)
class Outlook:
    freshness: float
    """The share of pages that are expected to be unchanged."""
    age: float
    """For how many seconds a page is expected to have been out of date, on average."""

    def __str__(self) -> str:
        return f"{self.freshness:.1%} fresh, mean age {self.age / 86400:,.2f} days"

    def to_dict(self) -> dict[str, float]:
        return {"freshness": round(self.freshness, 4), "age_days": round(self.age / 86400, 4)}


@dataclass(frozen=True, slots=True)
class RecrawlSummary:
    findings: Mapping[str, int]
    """The URLs of this run, by what it found."""
    outlook: Outlook
    assets: Mapping[str, int] = field(default_factory=dict)
    """Likewise those that its pages load, and that had been archived before."""

    def __str__(self) -> str:
        return ", ".join(
            f"{count:,} {name.replace('_', ' ')}"
            for name, count in self.findings.items()
            if count or name in _USUAL_FINDINGS
        )

    def to_dict(self) -> dict[str, Any]:
        assets = {f"assets_{name}": count for name, count in self.assets.items()}
        return {**self.findings, **self.outlook.to_dict(), **assets}


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    """Counts are those of the whole collection, not of the last run."""

    total: Tally
    seeds: Sequence[SeedSummary]
    stopped_by: Stop | None
    bad_seeds: Sequence[BadSeed] = ()
    damage: Sequence[DamagedInput] = ()
    signatures: Sequence[Signature] = ()
    failure: str | None = None
    """Why the job could not be done at all."""
    gates: Sequence[Gate] = ()
    traps: Sequence[LearntRule] = ()
    url_rules: Sequence[LearntRule] = ()
    recrawl: RecrawlSummary | None = None
    unfinished: Sequence[Unfinished] = ()
    written: int | None = None
    """The pages that an audit without a collection has written."""

    @property
    def is_of_crawl(self) -> bool:
        return any(seed.verdict for seed in self.seeds)

    def worst_first(self) -> list[SeedSummary]:
        return sorted(self.seeds, key=lambda s: (s.is_bad, s.loss, s.tally.pages), reverse=True)

    @property
    def broken_gates(self) -> list[str]:
        breaches = (gate.breach(*self._measure(gate.subject)) for gate in self.gates)
        return list(filter(None, breaches))

    def _measure(self, subject: str) -> tuple[int, int]:
        """Return how many there are of what a gate is about, and of how many."""
        total = self.total
        if subject == BAD_SEEDS:
            verdicts = [seed.verdict for seed in self.seeds if seed.verdict]
            bad = sum(verdict.is_bad for verdict in verdicts) + len(self.bad_seeds)
            return bad, len(verdicts) + len(self.bad_seeds)
        return total.pages - total.ok if subject == JUNK else total.problems[subject], total.pages

    def to_dict(self) -> dict[str, Any]:
        return {
            "stopped_by": self.stopped_by,
            "failure": self.failure,
            "broken_gates": self.broken_gates,
            **self.total.to_dict(),
            "recrawl": self.recrawl and self.recrawl.to_dict(),
            "seeds": [seed.to_dict() for seed in self.seeds],
            "traps": [asdict(rule) for rule in self.traps],
            "url_rules": [asdict(rule) for rule in self.url_rules],
            "bad_seeds": [
                {"where": bad.where, "text": bad.text, "cause": bad.cause} for bad in self.bad_seeds
            ],
            "damage": [
                {"file": damage.file, "offset": damage.offset, "message": damage.message}
                for damage in self.damage
            ],
            "signatures": [asdict(signature) for signature in self.signatures],
            "unfinished": [asdict(source) for source in self.unfinished],
            "written": self.written,
        }


def summarize_crawl(
    collection: Collection,
    stopped_by: Stop | None,
    bad_seeds: Sequence[BadSeed],
    gates: Sequence[Gate],
    now: float,
) -> Summary:
    total, by_seed = _tally(collection)
    queued, filtered = collection.queue.count_by_seed(), collection.omissions.filtered_by_seed()
    invalid_links = collection.seeds.invalid_links()
    statuses = collection.hosts.statuses()
    rests = collection.hosts.resting_past(now + LONG_REST)
    failures, lost_archives = failures_by_seed(collection), missing_archives(collection)
    posting = {r.definition[0]: r.examples[0] for r in collection.rules.of_kind(BLOCKED_POST)}
    seeds = []
    scope = Scope(
        (Seed(*seed) for seed in collection.seeds.all()),
        Secrets(),
        Exclusions.last_applied(collection),
    )
    for seed in scope.seeds.values():
        tally = by_seed[seed.url]
        for counts in (tally, total):
            counts.queued += queued[seed.id]
            counts.skipped += filtered[seed.id] + Counter(invalid=invalid_links[seed.id])
        chain = collection.records.redirect_chain(seed.url)
        landing = chain[-1] if chain else None
        way = [seed.url, *(page.location for page in chain if page.location)]
        host = split(landing.url if landing and landing.url else seed.url).host
        verdict = judge_seed(
            seed,
            chain,
            exclusion=next(filter(None, (scope.exclusion_of(url, seed) for url in way)), None),
            out_of_scope=tally.skipped[FilterReason.OUT_OF_SCOPE],
            good_pages=tally.ok,
            problems=tally.problems,
            queued=tally.queued,
            status=statuses.get(host),
            rests_until=rests.get(host),
            left_out=LeftOut.of(tally.skipped, failures[seed.id]),
            lacks_archives=bool(lost_archives),
        )
        if seed.url in posting:
            verdict = with_advice_on_post(verdict, posting[seed.url])
        seeds.append(SeedSummary(seed.url, tally, verdict, landing))
    return Summary(
        total=total,
        seeds=seeds,
        stopped_by=stopped_by if total.queued else None,
        bad_seeds=bad_seeds,
        damage=lost_archives,
        gates=gates,
        traps=_learnt(collection, Reason.TRAP),
        url_rules=_learnt(collection, Reason.URL_RULE),
        failure=None if total.ok else _failure_of_all(seeds),
    )


def summarize_audit(
    collection: Collection,
    stopped_by: Stop | None,
    sources: Sequence[str],
    gates: Sequence[Gate],
    *,
    most_sites: int | None = None,
) -> Summary:
    """Of more than ``most_sites`` it lists none, since each takes memory."""
    is_broad = most_sites is not None and _count_sites(collection) > most_sites
    total, by_site = (_total(collection), {}) if is_broad else _tally(collection)
    damage = _damage(collection, sources)
    damaged = {entry.file for entry in damage}
    signatures = collection.sources.signatures(sources)
    readable = any(
        name not in damaged or collection.sources.progress(name).has_records
        for name in set(sources) - {package.file for package in signatures}
    )
    return Summary(
        total=total,
        seeds=[SeedSummary(site, tally) for site, tally in sorted(by_site.items())],
        stopped_by=stopped_by,
        damage=damage,
        signatures=signatures,
        gates=gates,
        traps=_learnt(collection, Reason.TRAP),
        url_rules=_learnt(collection, Reason.URL_RULE),
        failure=None if readable or (stopped_by and not sources) else "no input could be read",
    )


def summarize_collection(collection: Collection) -> Summary:
    """Return what is known when no job has just run."""
    if collection.seeds.all():
        summary = summarize_crawl(collection, None, (), (), time.time())
        names = collection.sources.names()
        signatures = collection.sources.signatures(names)
        return replace(summary, damage=_damage(collection, names), signatures=signatures)
    return summarize_audit(collection, None, collection.sources.names(), ())


def _failure_of_all(seeds: Sequence[SeedSummary]) -> str | None:
    """A wall, a 404 or a parked domain is a result. A server that cannot serve is none."""
    landings = [seed.landing for seed in seeds if not seed.is_excluded]
    if not landings:
        return "every seed is excluded"
    if not all(page and _is_out_of_service(page) for page in landings):
        return None
    has_answers = any(page and page.status for page in landings)
    return "no seed gave a page that could be read" if has_answers else "no seed could be reached"


def _is_out_of_service(page: Page) -> bool:
    status = page.status or 0
    is_error = (status >= 500 or status in (408, 429)) and Kind.CAPTCHA not in junk_kinds(page)
    return is_error or page.outcome is Outcome.FAILED


def _damage(collection: Collection, sources: Sequence[str]) -> list[DamagedInput]:
    return missing_archives(collection) + [
        DamagedInput(name, damage.offset, damage.message)
        for name in sources
        for damage in collection.sources.damage(name)
    ]


def _learnt(collection: Collection, kind: Reason) -> list[LearntRule]:
    return [
        LearntRule(rule.name, collection.omissions.count_suspended(rule.name), rule.examples)
        for rule in collection.rules.of_kind(kind)
    ]


def _count_sites(collection: Collection) -> int:
    with counted(collection) as current:
        return current.census.count_sites()


def _total(collection: Collection) -> Tally:
    total = Tally()
    with counted(collection) as current:
        for group in current.census.each_group():
            if group.is_content:
                total.add_records(group)
    return total


def _tally(collection: Collection) -> tuple[Tally, dict[str, Tally]]:
    total = Tally()
    by_site: dict[str, Tally] = defaultdict(Tally)
    with counted(collection, opt_out_counts.is_behind) as current:
        groups = [group for group in current.census.groups() if group.is_content]
        opt_outs = list(opt_out_counts.opt_out_groups(current))
    for group in groups:
        total.add_records(group)
        by_site[group.site].add_records(group)
    for pages in opt_outs:
        total.add_opt_outs(pages)
        by_site[pages.site].add_opt_outs(pages)
    return total, by_site
