"""The method of Hubricht (2019) as a baseline: groups of features, and a tree grown by entropy.

Weka's J48 and Lovins stemmer are replaced by scikit-learn's tree and no stemmer. To add a group,
add a function to ``FEATURE_GROUPS``.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.tree import DecisionTreeClassifier, export_text

from crawlsift.analysis import screenshots
from crawlsift.analysis.problems import Subject
from training.problems.colour import mean_colour
from training.problems.corpus import SEED, Sample
from training.problems.figures import Tally

ALL_GROUPS = "all together"
# The defaults of Weka's StringToWordVector and J48.
_WORDS_KEPT = 1000
_FEWEST_PER_LEAF = 2


@dataclass(frozen=True)
class Page:
    sample: Sample
    subject: Subject
    logos: tuple[Path, ...] = ()
    """Pictures of CAPTCHA logos, to be looked for in the screenshot."""


# A text to be cut into words, or named numbers. Empty where the page lacks what it takes.
Features = str | dict[str, float]


def _ids_and_classes(page: Page) -> Features:
    columns = map(page.subject.document.elements.attribute, ("id", "class"))
    return b" ".join(v for c in columns for v in c.values(c.rows)).decode(errors="replace")


def _word_counts(page: Page) -> Features:
    html, loaded = page.sample.html.lower(), " ".join(page.sample.resources).lower()
    return {
        "captcha in the source": html.count(b"captcha"),
        "captcha in the archive": loaded.count("captcha"),
        "popup in the source": html.count(b"popup"),
    }


def _colours(page: Page, *channels: str) -> Features:
    path = page.sample.screenshot
    colour = path and screenshots.can_read_images() and mean_colour(path.read_bytes())
    return {channel: getattr(colour, channel) for channel in channels} if colour else {}


def _logo_matches(page: Page) -> Features:
    if not (page.sample.screenshot and page.logos and screenshots.can_match_logos()):
        return {}
    image = page.sample.screenshot.read_bytes()
    return {logo.name: screenshots.match_logo(image, logo.read_bytes()).good for logo in page.logos}


FEATURE_GROUPS: dict[str, Callable[[Page], Features]] = {
    "title": lambda page: page.subject.document.title or "",
    "text": lambda page: " ".join(page.subject.document.blocks.text),
    "id and class": _ids_and_classes,
    "frame sources": lambda page: " ".join(page.subject.document.references.frames),
    "word counts": _word_counts,
    "brightness": lambda page: _colours(page, "brightness"),
    "colours": lambda page: _colours(page, "red", "green", "blue"),
    "logo matches": _logo_matches,
}


class Baseline:
    """Trains on the pages outside the test folds, so that no site is on both sides."""

    def __init__(self, pages: Iterator[Page], test_folds: set[int]) -> None:
        labels, is_test, columns = [], [], {name: [] for name in FEATURE_GROUPS}
        for page in pages:
            labels.append(page.sample.labels)
            is_test.append(page.sample.fold in test_folds)
            for name, extract in FEATURE_GROUPS.items():
                columns[name].append(extract(page))
        self._labels, self._is_test = labels, np.array(is_test)
        groups = {name: self._vectorize(name, column) for name, column in columns.items()}
        self._groups = {name: group for name, group in groups.items() if group}
        matrices, names = zip(*self._groups.values(), strict=True)
        self._groups[ALL_GROUPS] = (sparse.hstack(matrices).tocsr(), [*np.concatenate(names)])

    def report(self) -> Iterator[str]:
        for kind in dict.fromkeys(kind for labels in self._labels for kind in labels):
            classes = self._classes(kind)
            if not np.isin(classes[self._is_test], ("major", "minor")).any():
                continue
            yield f"\n  {kind:18}{'two classes':42}" + "F1 of three: major, minor" * (
                "minor" in classes
            )
            for group in self._groups:
                line = f"  {group:18}{self._tally(group, _merged(classes))['yes']}"
                if "minor" in classes:
                    tallies = self._tally(group, classes)
                    line += f"      {tallies['major'].f1:.3f}  {tallies['minor'].f1:.3f}"
                yield line

    def tree(self, kind: str) -> str:
        tree = self._grow(ALL_GROUPS, self._classes(kind))
        return export_text(tree, feature_names=self._groups[ALL_GROUPS][1], max_depth=100)

    def _vectorize(self, group: str, column: list[Features]):
        seen = [value for value, is_test in zip(column, self._is_test, strict=True) if not is_test]
        if not any(seen):
            return None
        vectorizer = DictVectorizer()
        if isinstance(seen[0], str):
            vectorizer = TfidfVectorizer(
                token_pattern=r"[^\W\d_]+", max_features=_WORDS_KEPT, sublinear_tf=True
            )
        matrix = sparse.csr_matrix(vectorizer.fit(seen).transform(column))
        matrix.indices, matrix.indptr = (
            matrix.indices.astype(np.int32),
            matrix.indptr.astype(np.int32),
        )
        return matrix, [f"{group}: {name}" for name in vectorizer.get_feature_names_out()]

    def _classes(self, kind: str) -> np.ndarray:
        return np.array([labels.get(kind) or "" for labels in self._labels])

    def _grow(self, group: str, classes: np.ndarray) -> DecisionTreeClassifier:
        rows = ~self._is_test & (classes != "")
        tree = DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=_FEWEST_PER_LEAF, random_state=SEED
        )
        return tree.fit(self._groups[group][0][rows], classes[rows])

    def _tally(self, group: str, classes: np.ndarray) -> dict[str, Tally]:
        rows = self._is_test & (classes != "")
        predicted = self._grow(group, classes).predict(self._groups[group][0][rows])
        names = ("yes", "major", "minor")
        return {name: Tally.of(classes[rows] == name, predicted == name) for name in names}


def _merged(classes: np.ndarray) -> np.ndarray:
    return np.where(np.isin(classes, ("major", "minor")), "yes", classes)
