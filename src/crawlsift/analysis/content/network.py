"""The block model's network, forwards and backwards.

Each block starts from its own features. Then, in each round, every section sums up its blocks, and
every block hears from all the sections around it and from its two neighbours. Sections are runs of
blocks, so both directions are running sums, and time is linear whatever the depth of the tree.
"""

from dataclasses import dataclass, field

import numpy as np

from crawlsift.analysis.content.features import Column, Matrix
from crawlsift.analysis.content.outline import Outline
from crawlsift.analysis.document import Indices

Weights = dict[str, Matrix]

PAGE_TYPES = ("article", "forum", "product", "listing", "documentation", "service")
ROUNDS = 2
EMBEDDING, BLOCK_STATE, SECTION_STATE, MESSAGE = 12, 48, 32, 16
_ANCESTOR_SCALE = 0.3
# From this many multiplications on, OpenBLAS wakes a thread on every core. They then spin while
# the rest of the page is analysed, which doubles the CPU time on two cores and gains nothing.
_THREADED_PRODUCT = 2**18


@dataclass(frozen=True, slots=True)
class Inputs:
    outline: Outline
    blocks: Matrix
    sections: Matrix
    size: Column
    words: Indices
    """Numbers in the vocabulary."""
    bags: Indices


def layer_shapes(block_features: int, section_features: int) -> dict[str, tuple[int, int]]:
    shapes = {"block": (block_features + 2 * EMBEDDING, BLOCK_STATE)}
    for n in range(ROUNDS):
        known = SECTION_STATE if n else section_features + 2 * EMBEDDING
        shapes[f"message{n}"] = (BLOCK_STATE, MESSAGE)
        shapes[f"section{n}"] = (known + MESSAGE, SECTION_STATE)
        shapes[f"verdict{n}"] = (SECTION_STATE, MESSAGE)
        shapes[f"update{n}"] = (BLOCK_STATE + 5 * MESSAGE, BLOCK_STATE)
    return shapes | {"score": (BLOCK_STATE, 1), "type": (SECTION_STATE, len(PAGE_TYPES))}


@dataclass(slots=True)
class Pass:
    """One page's way through the network."""

    weights: Weights
    inputs: Inputs
    dropout: Weights | None = None
    """A factor for each unit of some layers. Only with it is the way back remembered."""
    _seen: dict[str, tuple[Matrix, Matrix]] = field(default_factory=dict)

    def forward(self) -> tuple[Matrix, Matrix]:
        """Return the log odds that each block is content, and the page's score for each type."""
        inputs, outline = self.inputs, self.inputs.outline
        count = len(inputs.blocks)
        embedded = self.weights["embedding"].take(inputs.words, axis=0)
        bags = (
            _sum_rows(embedded, inputs.bags, 2 * count + len(inputs.sections) + 1)
            * self._bag_scale()
        )
        bags, page = bags[:-1], bags[-1:].repeat(len(inputs.sections), axis=0)
        state = self._layer("block", inputs.blocks, bags[:count], bags[-count:])
        section = np.concatenate((inputs.sections, bags[count:-count], page), axis=1)
        block_share, section_share = self._shares()
        for n in range(ROUNDS):
            message = self._layer(f"message{n}", state, linear=True)
            mean = _sum_within(message * block_share, outline) * section_share
            section = self._layer(f"section{n}", section, mean)
            verdict = self._layer(f"verdict{n}", section, linear=True)
            state = state + self._layer(
                f"update{n}",
                state,
                _sum_around(verdict, outline) * _ANCESTOR_SCALE,
                verdict.take(outline.section_of_block, axis=0),
                mean.take(outline.section_of_block, axis=0),
                _shifted(message, 1),
                _shifted(message, -1),
            )
        scores = self._layer("score", state, linear=True)[:, 0]
        return scores, self._layer("type", section[:1], linear=True)[0]

    def backward(self, of_scores: Matrix, of_types: Matrix, gradients: Weights) -> None:
        """Given the loss's gradients for the results, add those for the weights."""
        inputs, outline = self.inputs, self.inputs.outline
        block_share, section_share = self._shares()
        state = self._back("score", of_scores[:, None], gradients, linear=True)
        section = np.zeros((len(inputs.sections), SECTION_STATE), dtype=np.float32)
        section[:1] = self._back("type", of_types[None], gradients, linear=True)
        for n in reversed(range(ROUNDS)):
            update = self._back(f"update{n}", state, gradients)
            around, nearest, mean, before, after = np.split(update[:, BLOCK_STATE:], 5, axis=1)
            verdict = _sum_within(around, outline) * _ANCESTOR_SCALE
            verdict += _sum_rows(nearest, outline.section_of_block, len(section))
            section = section + self._back(f"verdict{n}", verdict, gradients, linear=True)
            section = self._back(f"section{n}", section, gradients)
            mean = section[:, -MESSAGE:] + _sum_rows(mean, outline.section_of_block, len(section))
            section = section[:, :-MESSAGE]
            message = _sum_around(mean * section_share, outline) * block_share
            message += _shifted(before, -1) + _shifted(after, 1)
            state = state + update[:, :BLOCK_STATE]
            state += self._back(f"message{n}", message, gradients, linear=True)
        names, text = np.split(
            self._back("block", state, gradients)[:, -2 * EMBEDDING :], 2, axis=1
        )
        section_names, page = np.split(section[:, -2 * EMBEDDING :], 2, axis=1)
        bags = (
            np.concatenate((names, section_names, text, page.sum(axis=0, keepdims=True)))
            * self._bag_scale()
        )
        cells = inputs.words[:, None] * EMBEDDING + np.arange(EMBEDDING)
        np.add.at(gradients["embedding"].reshape(-1), cells.ravel(), bags[inputs.bags].ravel())

    def _layer(self, name: str, *parts: Matrix, linear: bool = False) -> Matrix:
        given = np.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]
        result = _product(given, self.weights[name])
        result += self.weights[f"{name}_bias"]
        if not linear:
            np.maximum(result, 0, out=result)
        if self.dropout is not None:
            if name in self.dropout:
                result *= self.dropout[name]
            self._seen[name] = given, result
        return result

    def _back(
        self, name: str, error: Matrix, gradients: Weights, *, linear: bool = False
    ) -> Matrix:
        given, result = self._seen[name]
        if not linear:
            error = error * (result > 0)
        if self.dropout and name in self.dropout:
            error = error * self.dropout[name]
        gradients[name] += given.T @ error
        gradients[f"{name}_bias"] += np.ones(len(error), dtype=np.float32) @ error
        return error @ self.weights[name].T

    def _bag_scale(self) -> Matrix:
        bags = 2 * len(self.inputs.blocks) + len(self.inputs.sections) + 1
        words = np.bincount(self.inputs.bags, minlength=bags).astype(np.float32)
        return np.divide(2, np.sqrt(words[:, None] + 3), dtype=np.float32)

    def _shares(self) -> tuple[Matrix, Matrix]:
        """The two factors that turn a section's sum into a mean in which long blocks count more."""
        weight = np.sqrt(self.inputs.size)
        running = np.append(0, weight.cumsum())
        total = running[self.inputs.outline.stop] - running[self.inputs.outline.start]
        return weight.astype(np.float32)[:, None], (1 / total).astype(np.float32)[:, None]


def _product(rows: Matrix, weights: Matrix) -> Matrix:
    """Multiply in slabs of rows, each too small to be spread over threads."""
    slab = (_THREADED_PRODUCT - 1) // weights.size
    whole = len(rows) - len(rows) % slab
    if not whole:
        return rows @ weights
    slabs = rows[:whole].reshape(-1, slab, len(weights)) @ weights
    return np.concatenate((slabs.reshape(whole, -1), rows[whole:] @ weights))


def _sum_rows(rows: Matrix, targets: Indices, count: int) -> Matrix:
    """Add each row to its target. Taking pairs of numbers as complex ones halves the work."""
    pairs = np.ascontiguousarray(rows).view(np.complex64)
    width = pairs.shape[1]
    sums = np.zeros(count * width, dtype=np.complex64)
    np.add.at(sums, (targets * width + np.arange(width)[:, None]).ravel(), pairs.T.ravel())
    return sums.view(np.float32).reshape(count, -1)


def _sum_within(blocks: Matrix, outline: Outline) -> Matrix:
    """Return for each section the sum over its blocks."""
    # In single precision, a small section at the end of a huge page would drown.
    running = np.zeros((len(blocks) + 1, blocks.shape[1]))
    running[1:] = blocks
    pairs = running.view(np.complex128)
    pairs.cumsum(axis=0, out=pairs)
    sums = running.take(outline.stop, axis=0) - running.take(outline.start, axis=0)
    return sums.astype(np.float32)


def _sum_around(sections: Matrix, outline: Outline) -> Matrix:
    """Return for each block the sum over the sections that it lies in."""
    edges = np.concatenate((outline.start, outline.stop))
    steps = _sum_rows(np.concatenate((sections, -sections)), edges, outline.stop[0] + 1)
    return steps[:-1].view(np.complex64).cumsum(axis=0).view(np.float32)


def _shifted(rows: Matrix, step: int) -> Matrix:
    nothing = np.zeros((1, rows.shape[1]), dtype=np.float32)
    return np.concatenate((nothing, rows[:-1]) if step > 0 else (rows[1:], nothing))
