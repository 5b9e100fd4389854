"""Which sites of a collection copy each other, and which of each pair to keep."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Any

from crawlsift.features.mirrors.detection import ReplicaPair, detect
from crawlsift.features.mirrors.keeping import Contender, Mirror, choose, is_named
from crawlsift.features.mirrors.queries import MirrorQueries
from crawlsift.features.mirrors.sites import Root
from crawlsift.features.mirrors.texts import TextComparison
from crawlsift.store.collection import Collection


@dataclass(frozen=True, slots=True)
class Replica:
    mirror: Mirror
    score: float
    evidence: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "sites": [self.mirror.kept.url, self.mirror.copy.url],
            "score": round(self.score, 4),
            "evidence": list(self.evidence),
            "keep": self.mirror.kept.url,
            "keep_reason": self.mirror.reason,
        }


def find_replicas(
    collection: Collection,
    findings: Iterable[ReplicaPair] | None = None,
    keep: Sequence[str] = (),
    *,
    hosts: Set[str] | None = None,
) -> Iterator[Replica]:
    """Without ``findings``, go by the pages that the collection holds, or holds of some hosts."""
    if findings is None:
        suspects = detect(list(MirrorQueries(collection).sites(hosts)))
        findings = map(TextComparison(collection).verified, suspects)
    skipped = {
        frozenset((m.copy.host, m.kept.host)): m for m in MirrorQueries(collection).mirrors()
    }
    contenders: dict[Root, Contender] = {}
    for finding in (each for each in findings if each.is_replica):
        one, other = roots = finding.comparison.roots
        for root in set(roots) - contenders.keys():
            contenders[root] = MirrorQueries(collection).contender(root)
        mirror, evidence = choose(contenders[one], contenders[other], keep), finding.evidence
        if decided := skipped.get(frozenset((one.host, other.host))):
            evidence += (f"--skip-mirrors has confirmed {decided.copy.url} as the copy",)
            if not is_named(mirror.kept, keep):
                copy, kept = roots if one.host == decided.copy.host else (other, one)
                mirror = Mirror(copy, kept, decided.reason)
        yield Replica(mirror, finding.score, evidence)
