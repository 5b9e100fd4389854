"""A trained model as a value, and as a file. This needs neither numpy nor the parser."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite, sqrt
from typing import Any, Self

from crawlsift.errors import UsageError
from crawlsift.page import Kind

NAME_PREFIX = "trained-"

_FORMAT = 1
_SIGNS_OF_DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
)
# As a cosine. Pages of unrelated sites hardly ever reach it.
_LEAST_LIKENESS = 0.5


@dataclass(frozen=True, slots=True)
class Profile:
    """What tells whether two pages are of one make."""

    host: str | None
    template: frozenset[str]
    wording: frozenset[str]

    def resembles(self, other: "Profile") -> bool:
        return (
            (self.host is not None and self.host == other.host)
            or _likeness(self.template, other.template) >= _LEAST_LIKENESS
            or _likeness(self.wording, other.wording) >= _LEAST_LIKENESS
        )


@dataclass(frozen=True, slots=True)
class ResidualModel:
    """A linear model whose sum is added to the log odds of one decision."""

    weights: Mapping[str, float]
    examples: tuple[Profile, ...]
    """The pages on which that decision was corrected."""
    only_lowers: bool = False

    def applies_to(self, page: Profile) -> bool:
        return any(map(page.resembles, self.examples))

    def shift(self, terms: Iterable[str]) -> float:
        shift = round(sum(filter(None, map(self.weights.get, terms))), 6)
        return min(shift, 0) if self.only_lowers else shift

    def telling(self, terms: Collection[str]) -> list[str]:
        """Return the terms that raise the score, the weightiest first."""
        raising = (term for term in terms if self.weights.get(term, 0) > 0)
        return sorted(raising, key=lambda term: (-self.weights[term], -len(term), term))


@dataclass(frozen=True, repr=False)
class TrainedModel:
    verdicts: Mapping[Kind, ResidualModel] = field(default_factory=dict)
    text: ResidualModel | None = None
    site_texts: Mapping[str, ResidualModel] = field(default_factory=dict)
    """By host, for the sites on which a person has kept a block. There they replace ``text``."""

    def __bool__(self) -> bool:
        """An empty one stands for the shipped models alone."""
        return bool(self.verdicts or self.has_say_in_text)

    @property
    def has_say_in_text(self) -> bool:
        return bool(self.text or self.site_texts)

    def for_text(self, page: Profile) -> ResidualModel | None:
        """A page without a host may be of any site that it resembles."""
        if page.host and page.host in self.site_texts:
            return self.site_texts[page.host]
        candidates = [*(() if page.host else self.site_texts.values()), self.text]
        return next((each for each in candidates if each and each.applies_to(page)), None)

    def for_verdict(self, kind: Kind, page: Profile) -> ResidualModel | None:
        residual = self.verdicts.get(kind)
        return residual if residual and residual.applies_to(page) else None

    def reaches(self, page: Profile) -> bool:
        return any(self.for_verdict(k, page) for k in self.verdicts) or bool(self.for_text(page))

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def name(self) -> str:
        """It follows from the content, and stands in the records that the model has judged."""
        return NAME_PREFIX + hashlib.blake2b(self.to_json(), digest_size=4).hexdigest()

    def to_json(self) -> bytes:
        content = {
            "crawlsift_model": _FORMAT,
            "verdicts": {kind.value: _to_dict(part) for kind, part in self.verdicts.items()},
            "text": self.text and _to_dict(self.text),
        }
        if self.site_texts:  # A model without them keeps the name that its records know it by.
            content["site_texts"] = {host: _to_dict(p) for host, p in self.site_texts.items()}
        return json.dumps(content, sort_keys=True).encode()

    @classmethod
    def from_json(cls, data: bytes) -> Self:
        """An error's message goes on from the file's name."""
        try:
            content = json.loads(data)
            if content["crawlsift_model"] <= _FORMAT:
                verdicts = {Kind(k): _from_dict(part) for k, part in content["verdicts"].items()}
                sites = {h: _from_dict(part) for h, part in content.get("site_texts", {}).items()}
                return cls(
                    verdicts, _from_dict(content["text"]) if content["text"] else None, sites
                )
        except _SIGNS_OF_DAMAGE:
            raise UsageError("is damaged, or is no model that `crawlsift train` wrote") from None
        raise UsageError("was made by a later release; upgrade crawlsift")


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """Two pages that share their only term are not alike for that."""
    return len(one & other) / sqrt((len(one) + 2) * (len(other) + 2))


def _to_dict(residual: ResidualModel) -> dict[str, Any]:
    examples = [
        {"host": page.host, "template": sorted(page.template), "wording": sorted(page.wording)}
        for page in residual.examples
    ]
    limit = {"only_lowers": True} if residual.only_lowers else {}
    return {"weights": residual.weights, "examples": examples, **limit}


def _from_dict(part: Mapping[str, Any]) -> ResidualModel:
    weights = {term: float(weight) for term, weight in part["weights"].items()}
    if not isfinite(sum(map(abs, weights.values()))):
        raise ValueError("a weight is no number")
    examples = (
        Profile(page["host"], frozenset(page["template"]), frozenset(page["wording"]))
        for page in part["examples"]
    )
    return ResidualModel(weights, tuple(examples), bool(part.get("only_lowers")))
