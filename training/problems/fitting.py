"""Fitting the model: term weights, trees over their scores and the features, then calibration."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import lightgbm
import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from crawlsift.analysis.problems.features import measure, term_value, terms_by_place
from crawlsift.analysis.problems.meaning import MeaningModel
from crawlsift.analysis.problems.model import ProblemModel
from crawlsift.analysis.problems.observation import Observation, markup_words
from crawlsift.analysis.problems.reading import read_passages
from crawlsift.analysis.problems.skim import Place
from training.problems.corpus import SEED, Example, crawl_shares

VERSION = "problems-6"
TERM_PLACES = (Place.TITLE, Place.HEADING, Place.TEXT, "markup")
KINDS = ("error", "captcha", "placeholder", "login_wall", "unrendered")


_FEWEST_GROUPS_PER_TERM = 5
MADE_UP = ("composed", "without lexicon")
_COMPOSED_WEIGHT, _WEIGHT_WITHOUT_LEXICON = 0.4, 0.3
_TREES, _DEPTH = 300, 5
_BOOSTING = {
    "objective": "binary",
    "learning_rate": 0.05,
    "max_depth": _DEPTH,
    "num_leaves": 16,
    "min_data_in_leaf": 10,
    "lambda_l2": 3,
    "feature_fraction": 0.25,
    "max_bin": 63,
    "seed": SEED,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}
# Knowledge that the data is too thin to teach: which way a feature may move its own kind's score.
_RAISES = ("strength", "clarity", "places", "share", "signature", "markup", "terms", "meaning")
_LOWERS = ("other_prose", "prose_after", "prose_beside", "text_beside", "prose_before", "is_banner")
_LOWERS_ALL = (
    "prose_length",
    "own_prose_length",
    "article_length",
    "paragraph_length",
    "explains_in_title",
    "explains_in_text",
    "is_dated",
    "own_words_in_headline",
    "own_words_in_text",
    "names_a_day",
)
_RAISED_BY = {
    "error": ("fault_share",),
    "captcha": ("captcha_widget", "reloads_with_cookie"),
    "login_wall": ("asks_for_password",),
    "unrendered": ("scripts", "script_sources", "mount_point", "empty_main", "unfilled_share"),
}
_OF_OTHER_KINDS = ("clarity", "terms", "signature", "meaning", "mean_meaning")

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Fit:
    arrays: Arrays
    """The model trained on all examples, as it is stored."""
    without_fold: dict[int, ProblemModel]
    """For cross-validation: models that did not see one of the folds."""


@dataclass(frozen=True)
class Row:
    """A page as the trees see it."""

    example: Example
    features: dict[str, float]
    terms: list[list[str]]
    weight: float


def fit(examples: list[Example], meanings: dict[int | None, Arrays]) -> Fit:
    """Each step learns from what the step before says of folds that it has not seen.

    ``meanings`` holds a model for each fold that it has not seen, and under None one that saw all.
    """
    readers = {fold: MeaningModel.from_arrays(arrays) for fold, arrays in meanings.items()}
    pages = list(_rows(examples, readers))
    samples = [page.example.sample for page in pages]
    folds = np.array([sample.fold for sample in samples])
    labels = np.array([[sample.labels.get(kind) or "" for kind in KINDS] for sample in samples])
    is_real = np.array([sample.source not in MADE_UP for sample in samples])
    terms, counts = _term_matrix(pages)
    # Terms learn no composed notice: the trees are to see what its meaning alone can tell.
    is_composed = np.array([sample.source == "composed" for sample in samples])
    teaches_terms = is_real | is_composed & (labels != "major").all(axis=1)
    subsets = {int(fold): folds != fold for fold in np.unique(folds)} | {None: folds >= 0}

    weights = {k: _fit_terms(counts, labels, rows & teaches_terms) for k, rows in subsets.items()}
    term_scores = np.zeros(labels.shape)
    for fold in np.unique(folds):
        term_scores[folds == fold] = counts[folds == fold] @ weights[fold]
    names = [*pages[0].features, *(f"{kind}.terms" for kind in KINDS)]
    table = np.array([list(page.features.values()) for page in pages], dtype=np.float32)
    table = np.hstack([table, term_scores]).astype(np.float32)

    importance = np.array([page.weight for page in pages])
    stored, log_odds = {}, np.zeros(labels.shape)
    for fold, rows in subsets.items():
        forest = _fit_forest(table[rows], names, labels[rows], importance[rows])
        stored[fold] = _term_arrays(terms, weights[fold]) | forest | _description(names)
        stored[fold] |= meanings[fold]
        unseen = ProblemModel.from_arrays(stored[fold]).forest
        for row in np.flatnonzero((folds == fold) & is_real):
            log_odds[row] = unseen.log_odds(table[row])
    shares = crawl_shares([sample for sample in samples if sample.source not in MADE_UP])
    calibration = {"calibration": _calibrate(log_odds[is_real], labels[is_real], shares)}
    everything = stored.pop(None) | calibration
    return Fit(
        everything, {k: ProblemModel.from_arrays(a | calibration) for k, a in stored.items()}
    )


def _rows(examples: list[Example], readers: dict[int | None, MeaningModel]) -> Iterator[Row]:
    """Sixty copies of one hosting company's page are not sixty lessons.

    The lexicon knows nearly all of these notices, and fewer of the web's. So each real page that it
    speaks on is shown again without it.
    """
    sizes = Counter(e.sample.group for e in examples if e.sample.source != "composed")
    for example in examples:
        sample, observation = example.sample, example.observation
        is_composed = sample.source == "composed"
        weight = _COMPOSED_WEIGHT if is_composed else sizes[sample.group] ** -0.5
        reading = read_passages(observation.skim, readers[sample.fold])
        markup = markup_words(observation.subject.document)
        terms = terms_by_place(observation.skim, markup)
        yield Row(example, measure(observation, reading, markup), terms, weight)
        if not is_composed and any(observation.notices.values()):
            deaf = _without_lexicon(observation)
            twin = Example(replace(sample, source="without lexicon"), deaf)
            weight *= _WEIGHT_WITHOUT_LEXICON
            yield Row(twin, measure(deaf, reading, markup), [[], [], [], markup], weight)


def _without_lexicon(observation: Observation) -> Observation:
    passages = [replace(passage, cues={}) for passage in observation.skim.passages]
    skim = replace(observation.skim, passages=passages, cues=frozenset())
    return replace(observation, skim=skim, notices={kind: [] for kind in observation.notices})


def _description(names: list[str]) -> Arrays:
    described = {"version": VERSION, "kinds": KINDS, "features": names, "calibration": (1, 0)}
    return {name: np.array(value) for name, value in described.items()}


def _term_matrix(examples: list[Row]) -> tuple[list[str], csr_matrix]:
    """There is a column per place and term, and one per term that the places of prose share."""
    seen = {
        (example.example.sample.group, term)
        for example in examples
        if example.example.sample.source not in MADE_UP
        for terms in example.terms
        for term in terms
    }
    groups = Counter(term for _, term in seen)
    terms = sorted(term for term, count in groups.items() if count >= _FEWEST_GROUPS_PER_TERM)
    index = {term: column for column, term in enumerate(terms)}
    rows, columns, values = [], [], []
    for row, example in enumerate(examples):
        for place, found in enumerate(example.terms):
            known = [index[term] for term in found if term in index]
            for block in (place,) if TERM_PLACES[place] == "markup" else (place, len(TERM_PLACES)):
                rows += [row] * len(known)
                columns += [block * len(terms) + column for column in known]
                values += [term_value(found)] * len(known)
    shape = (len(examples), (len(TERM_PLACES) + 1) * len(terms))
    return terms, csr_matrix((values, (rows, columns)), shape=shape)


def _fit_terms(counts: csr_matrix, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    columns = []
    for of_kind in labels.T:
        known = rows & (of_kind != "")
        regression = LogisticRegression(C=5, solver="liblinear", dual=True, random_state=SEED)
        regression.set_params(tol=0.05, max_iter=500)
        columns.append(regression.fit(counts[known], of_kind[known] == "major").coef_[0])
    return np.column_stack(columns)


def _term_arrays(terms: list[str], weights: np.ndarray) -> Arrays:
    *by_place, shared = weights.reshape(len(TERM_PLACES) + 1, len(terms), len(KINDS))
    is_prose = np.array([place != "markup" for place in TERM_PLACES])
    merged = np.array(by_place) + is_prose[:, None, None] * shared
    # Steps of 1/64 change no verdict, and let the file shrink to a third.
    rounded = (np.pad(merged, ((0, 0), (1, 0), (0, 0))) * 64).round() / 64 + 0.0
    return {
        "terms": np.frombuffer("\n".join(terms).encode(), dtype=np.uint8),
        "weights": rounded.astype(np.float16),
    }


def _fit_forest(table: np.ndarray, names: list[str], labels: np.ndarray, importance: np.ndarray):
    nodes: list[tuple[int, float, int, int, float]] = []
    roots = []
    for kind, of_kind in zip(KINDS, labels.T, strict=True):
        known = of_kind != ""
        columns = [column for column, name in enumerate(names) if _is_relevant(name, kind)]
        directions = [_direction(names[column], kind) for column in columns]
        data = lightgbm.Dataset(
            table[known][:, columns], of_kind[known] == "major", weight=importance[known]
        )
        booster = lightgbm.train(_BOOSTING | {"monotone_constraints": directions}, data, _TREES)
        trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
        trees += [{"leaf_value": 0}] * (_TREES - len(trees))
        roots.append([_add_node(tree, columns, nodes) for tree in trees])
    feature, threshold, left, right, value = zip(*nodes, strict=True)
    return {
        "roots": np.array(roots, dtype=np.int32),
        "feature": np.array(feature, dtype=np.int16),
        "threshold": np.array(threshold, dtype=np.float32),
        "children": np.column_stack([left, right]).ravel().astype(np.int32),
        "value": np.array(value, dtype=np.float32),
    }


def _add_node(node: dict, columns: list[int], nodes: list) -> int:
    if "leaf_value" in node:
        nodes.append((0, 0, len(nodes), len(nodes), node["leaf_value"]))
    else:
        left, right = (
            _add_node(node[f"{side}_child"], columns, nodes) for side in ("left", "right")
        )
        nodes.append((columns[node["split_feature"]], node["threshold"], left, right, 0))
    return len(nodes) - 1


def _is_relevant(name: str, kind: str) -> bool:
    owner, _, measure = name.partition(".")
    return owner not in KINDS or owner == kind or measure in _OF_OTHER_KINDS


def _direction(name: str, kind: str) -> int:
    owner, _, measure = name.partition(".")
    if name in _RAISED_BY.get(kind, ()) or (owner == kind and measure.endswith(_RAISES)):
        return 1
    is_other_kind = owner in KINDS and owner != kind
    return -1 if name in _LOWERS_ALL or measure in _LOWERS or is_other_kind else 0


def _calibrate(log_odds: np.ndarray, labels: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Platt scaling, with each page as common as its like is in a crawl.

    So few good pages score high that all kinds share one line. Some of those pages are mislabelled,
    and each weighs as much as dozens of junk pages. So the share of junk that is labelled as such
    is fitted too, and then left out.
    """
    known = labels != ""
    scores, is_major = log_odds[known], labels[known] == "major"
    weights = np.broadcast_to(shares[:, None], known.shape)[known]

    def loss(values: np.ndarray) -> float:
        slope, offset, labelled = values
        chance = (labelled * expit(slope * scores + offset)).clip(1e-9)
        return -1e3 * weights @ np.log(np.where(is_major, chance, 1 - chance))

    line = minimize(loss, (1, 0, 0.9), bounds=((0.5, 2), (-5, 5), (0.5, 0.999))).x[:2]
    return line.astype(np.float32)
