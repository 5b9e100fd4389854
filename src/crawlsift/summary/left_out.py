"""What guesses and failures have kept out of a crawl, and how to get it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from crawlsift.capture import GUESSES, Reason
from crawlsift.frontier.last_tries import LAST_TRIES, may_pass
from crawlsift.page import Kind, Outcome, Page, Role, junk_kinds
from crawlsift.request import FilterReason
from crawlsift.store.collection import Collection
from crawlsift.summary.tls_advice import tls_advice
from crawlsift.units import breakdown, format_count

_STEPS_BY_GUESS: dict[str, str] = {
    **dict.fromkeys(GUESSES, "with --no-guessing and a limit such as --time-limit"),
    Reason.MIRROR: "without --skip-mirrors",
    FilterReason.OFF_TOPIC: "with --include for what is off the topic",
    FilterReason.UNSAFE: "with --include for the unsafe links that are harmless",
}
# Many servers say so of any file that they lack.
_STATUSES_OF_NO_SITEMAP = (403, 500)


@dataclass(slots=True)
class Failures:
    """Of a seed's pages, files and sitemaps."""

    causes: Counter[str] = field(default_factory=Counter)
    challenges: int = 0
    """Pages that a CAPTCHA hides. They are not asked for again unbidden."""
    only: set[str] = field(default_factory=set)
    """What ``recrawl --only`` must name for those that a crawl will not try again."""
    has_tries_left: bool = False
    tls_advice: str | None = None


@dataclass(frozen=True, slots=True)
class LeftOut:
    guesses: Counter[str]
    failures: Failures

    @classmethod
    def of(cls, skipped: Mapping[str, int], failures: Failures) -> "LeftOut":
        return cls(+Counter({name: skipped.get(name, 0) for name in _STEPS_BY_GUESS}), failures)

    def __bool__(self) -> bool:
        return bool(self.guesses or self.failures.causes or self.failures.challenges)

    def __str__(self) -> str:
        causes = {
            "by a guess": self.guesses,
            "by a failure": self.failures.causes,
            "by a wall": +Counter(captcha=self.failures.challenges),
        }
        return "; ".join(
            f"{format_count(counts.total(), 'URL')} left out {how} ({breakdown(counts)})"
            for how, counts in causes.items()
            if counts
        )

    @property
    def next_step(self) -> str:
        steps = []
        if self.failures.has_tries_left:
            steps.append("Run the same command later, which tries the failures again.")
        if self.failures.tls_advice:
            steps.append(self.failures.tls_advice)
        if self.failures.only:
            flags = " ".join(f"--only {fault}" for fault in sorted(self.failures.only))
            steps.append(f"To ask for those pages once more, run recrawl with {flags}.")
        if ways := dict.fromkeys(_STEPS_BY_GUESS[guess] for guess in self.guesses):
            steps.append(f"To fetch what was skipped, run the same command {', and '.join(ways)}.")
        return " ".join(steps)


def failures_by_seed(collection: Collection) -> dict[int, Failures]:
    by_seed: dict[int, Failures] = defaultdict(Failures)
    for request, page in collection.failures.all():
        if _has_cost_a_page(request.role, page):
            failures = by_seed[request.seed_id]
            kind = min(junk_kinds(page), default=None)
            is_refusal = (page.status or 0) >= 400
            failures.causes[
                page.reason or (f"HTTP {page.status}" if is_refusal else str(kind))
            ] += 1
            if page.reason == Reason.TLS:
                failures.tls_advice = f"At {page.url}: {tls_advice(page)}"
            if page.reason == Reason.ROBOTS_UNAVAILABLE or (
                may_pass(page) and request.attempts < LAST_TRIES
            ):
                failures.has_tries_left = True
            else:
                failures.only.add("failed" if page.reason else str(kind))
        elif Kind.CAPTCHA in junk_kinds(page) and page.role is Role.PAGE:
            by_seed[request.seed_id].challenges += 1
            by_seed[request.seed_id].only.add(Kind.CAPTCHA)
    return by_seed


def _has_cost_a_page(role: Role, page: Page) -> bool:
    if role is Role.SITEMAP:
        return may_pass(page) and page.status not in _STATUSES_OF_NO_SITEMAP
    return page.role is not Role.ASSET and (page.outcome is Outcome.FAILED or may_pass(page))
