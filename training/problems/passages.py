"""The passages that the model of meanings learns from.

Besides the wordings, good pages give ordinary lines, and junk pages notices. Which lines of such
a page are its notice, the teacher says.
"""

import re
from collections import Counter, defaultdict
from random import Random

import numpy as np
from sklearn.neural_network import MLPClassifier

from crawlsift.analysis.problems.lexicon import UNSPACED, find_cues, words_of
from crawlsift.analysis.problems.meaning import MEANINGS
from crawlsift.analysis.problems.notices import WORDINGS
from training.problems import teacher
from training.problems.composed import composed_mentions
from training.problems.corpus import SEED, Example
from training.problems.fitting import Arrays
from training.problems.student import Lesson, Student, mean_of
from training.problems.wordings import is_spared, wordings

Taught = tuple[Example, str, np.ndarray]
"""A skimmed passage's page, text and meaning."""

_ONE_HOT = dict(zip(MEANINGS, np.eye(len(MEANINGS)), strict=True))
_CLAIMS = {cue for wording in WORDINGS.values() for cue in wording.claims}
_MOST_LINES_OF_A_PAGE = 60
_LONGEST_LINE = 200
_MENTIONS, _HYBRIDS = 20_000, 25_000
_CUTTING_PLACE = re.compile(f" |(?<=.)[{UNSPACED}]")
_ORDINARY_LINES_FOR_THE_TEACHER = 3000


class Schooling:
    """First all that is no page's skimmed passage, and then those of the folds that may be seen."""

    def __init__(self, examples: list[Example]) -> None:
        """``examples`` are real pages. Of those that are to stay unseen, nothing is learnt here."""
        written, ordinary = _written(), _ordinary_lines(examples)
        self._teacher = _taught(written, ordinary)
        self._lessons = [written, ordinary, _mentions(examples), _hybrids(examples, self._teacher)]
        self._student = Student().having_learnt(self._lessons, 2500, 0.004)

    def passages_of(self, examples: list[Example]) -> list[Taught]:
        junk = [example for example in examples if _kinds(example)]
        texts = sorted({text for example in junk for text in _skimmed(example)})
        chances = self._teacher.predict_proba(teacher.sentence_vectors(texts))
        taught = dict(zip(texts, chances, strict=True))
        return [each for example in examples for each in _labelled(example, taught)]

    def by_fold(self, passages: list[Taught]) -> dict[int | None, Arrays]:
        """Return for each fold a model that has not seen it, and under None the mean of those."""
        folds = sorted({example.sample.fold for example, *_ in passages})
        students = {
            fold: self._finished([each for each in passages if each[0].sample.fold != fold])
            for fold in folds
        }
        students[None] = mean_of(list(students.values()))
        return {fold: student.arrays() for fold, student in students.items()}

    def _finished(self, passages: list[Taught]) -> Student:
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
        return self._student.having_learnt([*self._lessons, skimmed], 500, 0.002)


def _written() -> Lesson:
    _, meanings, texts = zip(*(each for each in wordings() if not is_spared(each[-1])), strict=True)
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


def _hybrids(examples: list[Example], head: MLPClassifier) -> Lesson:
    """Parts of notices, alone or joined to parts of other lines, as the teacher reads them.

    Without these the student takes "This page" and "has been" for signs of a notice.
    """
    random, notices, others = Random(SEED), [], defaultdict(list)
    for language, meaning, text in wordings():
        if not is_spared(text) and meaning:
            notices.append((language, text))
        elif not is_spared(text):
            others[language] += [text] * 8
    for example in examples:
        if not example.sample.is_junk:
            others[example.sample.language] += [t for t in _skimmed(example)[:6] if len(t) < 100]
    texts = set()
    for language, text in random.choices(notices, k=_HYBRIDS):
        head_of_notice, tail_of_notice = _cut(text, random)
        head_of_other, tail_of_other = _cut(random.choice(others[language]), random)
        joined = (head_of_notice + tail_of_other, head_of_other + tail_of_notice)
        texts.add(random.choice((*joined, *joined, head_of_notice, tail_of_notice)).strip())
    ordered = sorted(texts - {""})
    return Lesson(ordered, head.predict_proba(teacher.sentence_vectors(ordered)), 96)


def _cut(text: str, random: Random) -> tuple[str, str]:
    """Before a word, or anywhere in a script without spaces."""
    places = [match.start() for match in _CUTTING_PLACE.finditer(text)]
    place = random.choice(places or [len(text)])
    return text[:place], text[place:]


def _taught(written: Lesson, ordinary: Lesson) -> MLPClassifier:
    share = ordinary.weights / ordinary.weights.sum()
    rows = np.random.default_rng(SEED).choice(len(share), _ORDINARY_LINES_FOR_THE_TEACHER, p=share)
    parts = written.texts, [ordinary.texts[row] for row in rows]
    meanings = np.concatenate([written.targets, ordinary.targets[rows]]).argmax(axis=1)
    head = MLPClassifier((128,), alpha=0.05, early_stopping=True, random_state=SEED)
    return head.fit(np.concatenate(list(map(teacher.sentence_vectors, parts))), meanings)
