"""Fitting the block model to labelled pages."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crawlsift.analysis.content.features import Features, Matrix
from crawlsift.analysis.content.model import BlockModel
from crawlsift.analysis.content.network import (
    PAGE_TYPES,
    Inputs,
    Weights,
)
from crawlsift.analysis.content.words import Place, Vocabulary
from training.content.backward import EMBEDDING, TrainingPass, layer_shapes


@dataclass(frozen=True, slots=True)
class Lesson:
    """A labelled page."""

    site: str
    features: Features
    labels: Matrix
    """For each block, how much of it is content."""
    importance: Matrix
    """For each block; 0 where nothing is known. A fully labelled page adds up to about 1."""
    page_type: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    epochs: int = 18
    pages_per_step: int = 8
    rate: float = 0.007
    decay: float = 0.2
    """How strongly the weights are drawn back to where they started."""
    word_dropout: float = 0.45
    foreign_pages: float = 0.2
    """The share of pages shown without their text's words, as if in an unknown language."""
    nameless_pages: float = 0.1
    """The share of pages shown with hardly any class names and tags."""
    type_importance: float = 0.1
    unit_dropout: float = 0.15
    seed: int = 0


def untrained_model(
    lessons: Sequence[Lesson], version: str, *, least_sites: int = 25
) -> BlockModel:
    """Start a model that knows the words which enough sites share."""
    words_of_site = defaultdict(set)
    for lesson in lessons:
        words_of_site[lesson.site].update(np.unique(lesson.features.words).tolist())
    sites = Counter(word for words in words_of_site.values() for word in words)
    # Words of the text mostly tell a topic, so more sites must share them.
    common = [
        word
        for word, count in sorted(sites.items(), key=lambda pair: (-pair[1], pair[0]))
        if count >= least_sites * (4 if word >> 56 == Place.TEXT else 1)
    ]
    vocabulary = Vocabulary(np.array(common, dtype=np.uint64))
    random, features = np.random.default_rng(0), lessons[0].features
    weights = {"embedding": random.normal(0, 0.01, (len(vocabulary.keys), EMBEDDING))}
    for name, shape in layer_shapes(features.blocks.shape[1], features.sections.shape[1]).items():
        weights[name] = random.normal(0, shape[0] ** -0.5, shape)
        weights[f"{name}_bias"] = np.zeros(shape[1])
    return BlockModel(version, vocabulary, {n: w.astype(np.float32) for n, w in weights.items()})


def fit(model: BlockModel, lessons: Sequence[Lesson], schedule: Schedule) -> BlockModel:
    """Return the model after it has learnt the lessons, by AdamW with a falling rate."""
    random = np.random.default_rng(schedule.seed)
    inputs = [model.inputs(lesson.features) for lesson in lessons]
    places = model.vocabulary.keys >> np.uint64(56)
    origin = np.concatenate([array.ravel() for array in model.weights.values()])
    values = origin.copy()
    gradient, momentum, variance = np.zeros((3, len(values)), dtype=np.float32)
    weights, gradients = _as_weights(values, model.weights), _as_weights(gradient, model.weights)
    order = np.concatenate([random.permutation(len(lessons)) for _ in range(schedule.epochs)])
    steps = np.array_split(order, max(1, len(order) // schedule.pages_per_step))
    for step, batch in enumerate(steps, start=1):
        gradient[:] = 0
        for page in batch:
            shown = _with_fewer_words(inputs[page], places, schedule, random)
            _add_gradients(
                TrainingPass(weights, shown, _dropout(weights, schedule, random)),
                lessons[page],
                schedule,
                gradients,
            )
        # A page with wrong labels must not undo what many others taught.
        gradient /= max(float(np.linalg.norm(gradient)), len(batch) / 2)
        momentum += 0.1 * (gradient - momentum)
        variance += 0.01 * (gradient * gradient - variance)
        rate = schedule.rate * min(20 * step / len(steps), 1 - (step - 1) / len(steps))
        spread = np.sqrt(variance / (1 - 0.99**step)) + 1e-4
        values -= rate * (momentum / spread + schedule.decay * (values - origin))
    return replace(model, weights=weights)


def _as_weights(values: Matrix, like: Weights) -> Weights:
    """Return views of one flat array, so that a step is a few operations for all layers."""
    parts = np.split(values, np.cumsum([array.size for array in like.values()])[:-1])
    return {name: part.reshape(like[name].shape) for name, part in zip(like, parts, strict=True)}


def _with_fewer_words(
    inputs: Inputs, places: np.ndarray, schedule: Schedule, random: np.random.Generator
) -> Inputs:
    dropout = np.full(len(Place), schedule.word_dropout)
    dropout[Place.TAG] /= 3
    if random.random() < schedule.foreign_pages:
        dropout[Place.TEXT] = 1
    if random.random() < schedule.nameless_pages:
        dropout[[Place.NAME, Place.TAG, Place.PAGE]] = 0.9, 0.4, 0.9
    # A word goes from the whole page, as it does on a site that has another name for the thing.
    shown = (random.random(len(places)) >= dropout[places])[inputs.words]
    return replace(inputs, words=inputs.words[shown], bags=inputs.bags[shown])


def _dropout(weights: Weights, schedule: Schedule, random: np.random.Generator) -> Weights:
    """Silence some units for a whole page; by block, the sums over sections would even it out."""
    share = schedule.unit_dropout
    return {
        name: np.divide(random.random(array.shape[1:]) >= share, 1 - share, dtype=np.float32)
        for name, array in weights.items()
        if name.startswith(("block", "section", "update")) and array.ndim == 2
    }


def _add_gradients(
    way: TrainingPass, lesson: Lesson, schedule: Schedule, gradients: Weights
) -> None:
    """The loss is cross-entropy, for the blocks and for the type of the page."""
    scores, types = way.forward()
    chances = (1 + np.tanh(scores / 2)) / 2
    of_scores = (chances - lesson.labels) * lesson.importance
    of_types = np.zeros_like(types)
    if lesson.page_type is not None:
        of_types = np.exp(types - types.max())
        of_types /= of_types.sum()
        of_types[PAGE_TYPES.index(lesson.page_type)] -= 1
    way.backward(of_scores, of_types * schedule.type_importance, gradients)
