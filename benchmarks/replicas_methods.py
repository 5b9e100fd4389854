"""All methods and baselines as rankers, and what each feature is worth.

    python -m benchmarks.replicas_methods DATA_FOLDER

The paper's features need host names and addresses, which the data lacks. So the real manuals are
put on an invented web. What the learners make of names and addresses here follows from the
invention, and says nothing about the real web.
"""

import csv
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from benchmarks.replicas import read_manuals
from crawlsift.features.mirrors import paper
from crawlsift.features.mirrors.candidates import find_candidates
from crawlsift.features.mirrors.comparison import compare
from crawlsift.features.mirrors.learning import Classifier
from crawlsift.features.mirrors.sites import Site
from crawlsift.urls import registered_domain

DRAWS = 5
RIVALS = (10, 100, 1000)
ALL_FEATURES = (*paper.PAPER_FEATURES, "agreement")


class Placed(NamedTuple):
    manual: str
    site: Site
    digests: set[tuple[str, str]]


def invent_web(manuals, mirror_hosts, chance):
    """Languages of a work share a domain and an address. A third of the sites has a twin under
    www. or another suffix, and a third has a mirror with a name and prefix from real lists."""
    places, web = iter(chance.sample(mirror_hosts, len(mirror_hosts))), []
    homes = defaultdict(lambda: (registered_domain(next(places)[0]), _address(chance)))
    for name, facts in manuals.facts.items():
        domain, address = homes[facts["work"], facts["revision"]]
        host = f"{facts['language']}-{name[2:]}.{domain}".lower()
        spots = [(host, "", address)]
        if chance.random() < 1 / 3:
            twin = chance.choice(
                [f"www.{host}", f"{host.removesuffix(domain.partition('.')[2])}example"]
            )
            spots.append((twin, "", address if chance.random() < 0.8 else _address(chance)))
        if chance.random() < 1 / 3:
            mirror, prefix = next(places)
            spots.append((mirror, prefix.rstrip("/") * (chance.random() < 0.4), _address(chance)))
        web += [_place(manuals, name, *spot, chance) for spot in spots]
    return web


def _address(chance):
    return f"198.18.{chance.randrange(40)}.{chance.randrange(20)}"


def _place(manuals, name, host, prefix, address, chance):
    pages, share = manuals.pages[name], chance.uniform(0.2, 1)
    paths = chance.sample(sorted(pages), max(8, round(share * len(pages))))
    site = Site(f"http://{host}", {prefix + path: pages[path] for path in paths}, address)
    return Placed(name, site, {(prefix + path, manuals.digests[name][path]) for path in paths})


def norm_paths(web, pairs):
    """After da Costa Carvalho et al. (2007), with a digest of the text as the signature."""
    hosts_with = Counter(key for placed in web for key in placed.digests)
    shared = (web[a].digests & web[b].digests for a, b in pairs)
    return np.array([sum(1 / hosts_with[key] for key in keys) for keys in shared])


def biased_svm(examples, names):
    """Liu et al. (2003): costs are chosen by recall squared over the share flagged."""
    rows = scale([[getattr(features, name) for name in names] for features in examples.candidates])
    seeds = examples.is_named_alike

    def merit(model):
        flagged = cross_val_predict(model, rows, seeds, cv=3)
        return flagged[seeds].mean() ** 2 / max(flagged.mean(), 1e-9)

    models = (
        LinearSVC(C=cost, class_weight={False: 1, True: bias}, dual=False)
        for cost in (0.01, 0.1, 1)
        for bias in (10, 50, 200)
    )
    return max(models, key=merit).fit(rows, seeds).decision_function(rows)


def supervised(examples, names, is_replica):
    """The paper's upper bound, here scored on its own training rows."""
    classifier = Classifier([features.intervals(names) for features in examples.candidates])
    return classifier.scores(classifier.count(is_replica))[classifier.cell_of]


def rankings(web, comparisons, examples, is_replica):
    """Yield each method's name, its scores, and its decisions if it makes any."""
    found = comparisons.values()
    yield "agreement", [c.tally.score for c in found], [c.shows_copy() for c in found]
    learners = {"PU": paper.rank_by_pu, "NU": paper.rank_by_nu, "PU+NU": paper.rank_by_both}
    for label, names in (("paper", paper.PAPER_FEATURES), ("learned", paper.CONTENT_FEATURES)):
        for kind, rank in learners.items():
            yield f"{label}: {kind}", *rank(examples, names, None)
        kind = "PU+NU" if label == "paper" else "PU"
        for threshold in (0.1, 0.3, 0.5, 0.7, 0.9):
            yield (
                f"{label}: {kind}, global {threshold}",
                *learners[kind](examples, names, threshold),
            )
    yield "NormPaths", norm_paths(web, comparisons), None
    yield "biased SVM, the five features", biased_svm(examples, paper.PAPER_FEATURES), None
    yield "biased SVM, with agreement", biased_svm(examples, ALL_FEATURES), None
    yield "LAC with true labels", supervised(examples, paper.PAPER_FEATURES, is_replica), None


def measure(scores, decisions, positive, negative):
    scores = np.array(scores)
    beaten = (scores[negative] < scores[positive, None]).mean(axis=1)
    scored = positive | negative
    figures = [roc_auc_score(positive[scored], scores[scored])]
    figures += [(beaten**rivals).mean() for rivals in RIVALS]
    decisions = np.full(len(scores), np.nan) if decisions is None else np.array(decisions)
    return [*figures, decisions[positive].mean(), decisions[negative].mean()]


def worth(examples, positive, negative):
    """AUC with a feature alone, and with the paper's features but that one (or with agreement)."""
    for name in ALL_FEATURES:
        rest = sorted(set(paper.PAPER_FEATURES) ^ {name})
        yield (
            name,
            [
                measure(*rank(examples, names, None), positive, negative)[0]
                for names in ([name], rest)
                for rank in (paper.rank_by_pu, paper.rank_by_nu)
            ],
        )


def main(folder: Path) -> None:
    manuals = read_manuals(folder / "replicas")
    with (folder / "replicas/mirror-hosts.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        mirror_hosts = sorted({row["host"]: row["prefix"] for row in rows}.items())
    methods, features, counts = defaultdict(list), defaultdict(list), []
    for draw in range(DRAWS):
        web = invent_web(manuals, mirror_hosts, random.Random(draw))
        sites = [placed.site for placed in web]
        pairs = find_candidates(sites, by_paths_too=True)
        comparisons = {(a, b): compare(sites[a], sites[b]) for a, b in pairs}
        examples = paper.gather_examples(sites, {p: c.tally.score for p, c in comparisons.items()})
        relations = np.array([manuals.relation(web[a].manual, web[b].manual) for a, b in pairs])
        # Seeds are given to the learners, so finding them earns nothing.
        positive = (relations == "copy") & ~examples.is_named_alike
        negative = ~np.isin(relations, ("copy", "edition", "part-translation"))
        counts.append([len(web), examples.is_named_alike.sum(), positive.sum(), negative.sum()])
        for name, scores, decisions in rankings(web, comparisons, examples, relations == "copy"):
            methods[name].append(measure(scores, decisions, positive, negative))
        for name, figures in worth(examples, positive, negative):
            features[name].append(figures)
    print("Sites, seeds, other copies, negatives:", np.mean(counts, axis=0))
    _print_table("Method | AUC | 10+1 | 100+1 | 1,000+1 | Found | False alarms", methods)
    _print_table("Feature | PU alone | NU alone | PU without | NU without", features)


def _print_table(head, rows):
    print(f"\n| {head} |")
    for name, draws in rows.items():
        print(f"| {name} | {' | '.join(f'{mean:.3f}' for mean in np.mean(draws, axis=0))} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
