"""From labelled pages to the weights of the three rankers."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, sparse

from crawlsift.analysis import content
from crawlsift.analysis.document import detect_language, parse_document
from crawlsift.analysis.metadata.authors import author_ballot
from crawlsift.analysis.metadata.dates import date_ballot
from crawlsift.analysis.metadata.evidence import Evidence
from crawlsift.analysis.metadata.headlines import headline_ballot
from crawlsift.analysis.metadata.names import is_person
from crawlsift.analysis.metadata.ranking import Ballot, MetadataModel, Ranker
from crawlsift.analysis.metadata.wording import letters
from training.metadata.corpus import UNLABELLED, Example, matches

THRESHOLDS = {"headline": 0.4, "date": 0.35, "author": 0.4}
PENALTY = 2.0
FEWEST_SITES = 4
# People labelled the first two. A tool drafted the third, and the rest is the pages' own markup.
TRUST = {"trafilatura": 1.0, "htmldate": 1.0, "wcxb-dev": 0.3}
TRUST_IN_MARKUP = 0.3
TRUST_IN_SILENCE = 0.2


@dataclass
class Lesson:
    example: Example
    ballot: Ballot
    right: list[bool]
    """For each candidate. If none is right, the lesson is to abstain."""
    weight: float


class Page:
    """An example, parsed. Its bare twin has lost its meta tags and JSON-LD."""

    def __init__(self, example):
        document = parse_document(example.html, charset="utf-8")
        extraction = content.extract(document, base_url=example.url)
        language = detect_language(extraction.text, declared=document.declared_language).code
        bare = replace(document, meta=[], item_properties=[], linked_data=[], inline_scripts=[])
        self.example, self.dates = example, [None, None]
        self.views = [
            Evidence(view, extraction.chosen, example.url, language or "")
            for view in (document, bare)
        ]

    def ballots(self, field):
        if field == "author":
            return list(map(author_ballot, self.views, self.dates))
        if field == "headline":
            for view in self.views:
                view.layout.place_headline(view.layout.first)
        return list(map(headline_ballot if field == "headline" else date_ballot, self.views))

    def settle(self, field, ballots, ranker):
        """Later fields are sought near what the model chose for the earlier ones."""
        choices = list(map(ranker.choose, ballots))
        if field == "date":
            self.dates = choices
        elif field == "headline":
            for view, chosen in zip(self.views, choices, strict=True):
                view.layout.place_headline(chosen and chosen.block)


def train(pages):
    rankers = {}
    for field, threshold in THRESHOLDS.items():
        ballots = [page.ballots(field) for page in pages]
        pairs = list(zip(pages, ballots, strict=True))
        taught = [each for page, both in pairs for each in lessons(field, page.example, *both)]
        rankers[field] = Ranker(fit(taught), threshold)
        for page, both in pairs:
            page.settle(field, both, rankers[field])
    return MetadataModel(**rankers)


def lessons(field, example, ballot, bare):
    gold, trust = example.gold.get(field), TRUST.get(example.source, TRUST_IN_MARKUP)
    if example.source in UNLABELLED:
        gold = _declared(field, ballot)
    elif gold:
        yield Lesson(example, ballot, _right(field, ballot, gold), trust)
    elif field != "headline" and _is_silent(example):
        for each in (ballot, bare):
            yield Lesson(example, each, [False] * len(each.candidates), TRUST_IN_SILENCE)
    if gold and any(right := _right(field, bare, gold)):
        yield Lesson(example, bare, right, min(trust, TRUST_IN_MARKUP))


def _is_silent(example):
    """Where people labelled a page's other fields, they mostly found no value for this one."""
    return example.is_no_article or (example.source == "trafilatura" and bool(example.gold))


def _declared(field, ballot):
    values = [each.value for each in ballot.candidates.values() if each.is_declared]
    is_usable = len(values) == 1 and (field == "date" or is_person(values[0].partition(";")[0]))
    return values[0] if is_usable else None


def _right(field, ballot, gold):
    values = (candidate.value for candidate in ballot.candidates.values())
    return [matches(field, value, gold) or letters(value) == letters(gold) for value in values]


def fit(taught):
    """Maximise the likelihood of the right choices, with a ridge penalty."""
    taught = [
        lesson for lesson in taught if lesson.ballot.candidates and not lesson.ballot.is_settled
    ]
    options = [[*(c.features for c in t.ballot.candidates.values()), t.ballot.none] for t in taught]
    names = _common_features(taught, options)
    matrix = _matrix([features for each in options for features in each], names)
    is_right = np.concatenate([[*lesson.right, not any(lesson.right)] for lesson in taught])
    group = np.repeat(np.arange(len(taught)), list(map(len, options)))
    trust = np.array([lesson.weight for lesson in taught])

    def loss(weights):
        odds = np.exp((matrix @ weights).clip(-50, 50))
        total, right = np.bincount(group, odds), np.bincount(group, odds * is_right)
        slope = trust[group] * odds * (1 / total[group] - is_right / right[group])
        value = trust @ np.log(total / right) + PENALTY * weights @ weights / 2
        return value, matrix.T @ slope + PENALTY * weights

    weights = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, weights.astype(np.float16).tolist(), strict=True))


def _common_features(taught, options):
    sites = defaultdict(set)
    for lesson, each in zip(taught, options, strict=True):
        for feature in set().union(*each):
            sites[feature].add(lesson.example.site)
    return sorted(feature for feature, seen in sites.items() if len(seen) >= FEWEST_SITES)


def _matrix(rows, names):
    columns = {name: column for column, name in enumerate(names)}
    indices = [sorted(columns[name] for name in row if name in columns) for row in rows]
    starts = np.cumsum([0, *map(len, indices)])
    flat = [column for row in indices for column in row]
    return sparse.csr_array((np.ones(len(flat)), flat, starts), shape=(len(rows), len(names)))
