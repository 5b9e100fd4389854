"""The passages that the model of meanings learns from.

Besides the wordings, good pages give ordinary lines, and junk pages notices. Which lines of such
a page are its notice, the teacher says.
"""

from collections import Counter
from collections.abc import Iterable
from random import Random

import numpy as np
from sklearn.neural_network import MLPClassifier

from crawlsift.analysis.problems.lexicon import find_cues, words_of
from crawlsift.analysis.problems.meaning import MEANINGS
from crawlsift.analysis.problems.notices import WORDINGS
from training.problems import teacher
from training.problems.composed import composed_mentions
from training.problems.corpus import SEED, Example
from training.problems.student import Lesson, Student
from training.problems.wordings import is_spared, wordings

Arrays = dict[str, np.ndarray]
Taught = tuple[Example, str, np.ndarray]
"""A skimmed passage's page, text and meaning."""

_ONE_HOT = dict(zip(MEANINGS, np.eye(len(MEANINGS)), strict=True))
_CLAIMS = {cue for wording in WORDINGS.values() for cue in wording.claims}
_MOST_LINES_OF_A_PAGE = 60
_LONGEST_LINE = 200
_MENTIONS = 20_000
_ORDINARY_LINES_FOR_THE_TEACHER = 3000


class Schooling:
    """First all that is no page's skimmed passage, and then those of the folds that may be seen."""

    def __init__(self, examples: list[Example]) -> None:
        """``examples`` are real pages. Of those that are to stay unseen, nothing is learnt here."""
        self._written = _written(wordings())
        self._unspared = _written(each for each in wordings() if not is_spared(each[-1]))
        self._ordinary = _ordinary_lines(examples)
        self._mentions = _mentions(examples)
        self._teacher = _taught(self._written, self._ordinary)
        lessons = [self._unspared, self._ordinary, self._mentions]
        self._student = Student().having_learnt(lessons, 2500, 0.004)

    def passages_of(self, examples: list[Example]) -> list[Taught]:
        junk = [example for example in examples if _kinds(example)]
        texts = sorted({text for example in junk for text in _skimmed(example)})
        chances = self._teacher.predict_proba(teacher.sentence_vectors(texts))
        taught = dict(zip(texts, chances, strict=True))
        return [each for example in examples for each in _labelled(example, taught)]

    def by_fold(self, passages: list[Taught]) -> dict[int | None, Arrays]:
        """Return for each fold a model that has not seen it, and under None one that saw all."""
        folds = sorted({example.sample.fold for example, *_ in passages})
        models: dict[int | None, Arrays] = {None: self._finished(passages, self._written)}
        for fold in folds:
            others = [each for each in passages if each[0].sample.fold != fold]
            models[fold] = self._finished(others, self._unspared)
        return models

    def _finished(self, passages: list[Taught], written: Lesson) -> Arrays:
        examples, texts, targets = zip(*passages, strict=True)
        # Sixty copies of one hosting company's page are not sixty lessons.
        copies, sizes = Counter(texts), Counter(example.sample.group for example in examples)
        weights = np.array(
            [
                copies[text] ** -0.7 * sizes[example.sample.group] ** -0.3 * (4 - 3 * target[-1])
                for example, text, target in passages
            ]
        )
        skimmed = Lesson(texts, np.array(targets), 128, weights)
        lessons = [written, self._ordinary, self._mentions, skimmed]
        return self._student.having_learnt(lessons, 500, 0.002).arrays()


def _written(passages: Iterable[tuple[str, str | None, str]]) -> Lesson:
    _, meanings, texts = zip(*passages, strict=True)
    return Lesson(texts, np.array([_ONE_HOT[each] for each in meanings]), 96)


def _kinds(example: Example) -> list[str]:
    return [kind for kind in MEANINGS if kind and example.sample.labels.get(kind) == "major"]


def _skimmed(example: Example) -> list[str]:
    return [passage.text[:_LONGEST_LINE] for passage in example.observation.skim.passages]


def _labelled(example: Example, taught: dict[str, np.ndarray]):
    """A junk page's likeliest passage is its notice. A good page's passages are none."""
    kinds, passages = _kinds(example), example.observation.skim.passages
    if not kinds:
        for passage, text in zip(passages, _skimmed(example), strict=True):
            if (meaning := _ordinary_meaning(passage.cues)) is not False:
                yield example, text, _ONE_HOT[meaning]
        return
    columns = [MEANINGS.index(kind) for kind in kinds]
    firm = {
        notice.passage.text
        for kind in kinds
        for notice in example.observation.notices.get(kind, ())
        if notice.is_firm
    }
    chances = [
        1 if p.text in firm else taught[p.text[:_LONGEST_LINE]][columns].sum() for p in passages
    ]
    for passage, chance in zip(passages, chances, strict=True):
        text = passage.text[:_LONGEST_LINE]
        if chance > 0.4 or (chance == max(chances) > 0.05 and "unrendered" not in kinds):
            yield example, text, np.mean([_ONE_HOT[kind] for kind in kinds], axis=0)
        elif taught[text][-1] > 0.97 and _ordinary_meaning(passage.cues) is None:
            yield example, text, _ONE_HOT[None]


def _ordinary_meaning(cues: dict[str, int]) -> str | bool | None:
    """Good pages too have a line on cookies, a link to sign in, or a box that failed: False."""
    if "cookies" in cues:
        return "consent_wall"
    return None if _CLAIMS.isdisjoint(cues.keys() - {"trouble", "status", "greeting"}) else False


def _ordinary_lines(examples: list[Example]) -> Lesson:
    random, meanings, languages = Random(SEED), {}, {}
    for example in examples:
        if "major" in example.sample.labels.values():
            continue
        skimmed = set(_skimmed(example))
        blocks = example.observation.subject.document.blocks.text
        lines = [
            text for text in (block[:_LONGEST_LINE] for block in blocks) if text not in skimmed
        ]
        for text in random.sample(lines, min(len(lines), _MOST_LINES_OF_A_PAGE)):
            if (meaning := _ordinary_meaning(find_cues(words_of(text)))) is not False:
                meanings[text], languages[text] = _ONE_HOT[meaning], example.sample.language
    sizes = Counter(languages.values())
    weights = np.array([sizes[language] ** -0.5 for language in languages.values()])
    return Lesson(list(meanings), np.array(list(meanings.values())), 160, weights)


def _mentions(examples: list[Example]) -> Lesson:
    """What is for sale or coming soon is seldom a site, though it mostly is in these pages."""
    texts = list(composed_mentions(examples, _MENTIONS, SEED))
    return Lesson(texts, np.array([_ONE_HOT[None]] * len(texts)), 32)


def _taught(written: Lesson, ordinary: Lesson) -> MLPClassifier:
    share = ordinary.weights / ordinary.weights.sum()
    rows = np.random.default_rng(SEED).choice(len(share), _ORDINARY_LINES_FOR_THE_TEACHER, p=share)
    parts = written.texts, [ordinary.texts[row] for row in rows]
    meanings = np.concatenate([written.targets, ordinary.targets[rows]]).argmax(axis=1)
    head = MLPClassifier((128,), alpha=0.05, early_stopping=True, random_state=SEED)
    return head.fit(np.concatenate(list(map(teacher.sentence_vectors, parts))), meanings)
