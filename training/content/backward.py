"""The way back through the block model's network."""

from dataclasses import dataclass, field

import numpy as np

from crawlsift.analysis.content.features import Matrix
from crawlsift.analysis.content.network import (
    ANCESTOR_SCALE,
    PAGE_TYPES,
    ROUNDS,
    Pass,
    Weights,
)
from crawlsift.analysis.content.pooling import bag_scale, sum_around, sum_rows, sum_within

EMBEDDING, BLOCK_STATE, SECTION_STATE, MESSAGE = 12, 48, 32, 16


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
class TrainingPass(Pass):
    """Remembers what each layer saw."""

    dropout: Weights = field(default_factory=dict)
    """A factor for each unit of some layers."""
    _seen: dict[str, tuple[Matrix, Matrix]] = field(default_factory=dict)

    def _layer(self, name: str, *parts: Matrix, linear: bool = False) -> Matrix:
        given = np.concatenate(parts, axis=1)
        result = Pass._layer(self, name, given, linear=linear) * self.dropout.get(name, 1)
        self._seen[name] = given, result
        return result

    def backward(self, of_scores: Matrix, of_types: Matrix, gradients: Weights) -> None:
        """Given the loss's gradients for the results, add those for the weights."""
        inputs, outline = self.inputs, self.inputs.outline
        block_share, section_share = self._shares()
        state = self._back("score", of_scores[:, None], gradients, linear=True)
        section = np.zeros((len(inputs.sections), SECTION_STATE), dtype=np.float32)
        section[:1] = self._back("type", of_types[None], gradients, linear=True)
        into_sections = np.arange(len(state)), outline.section_of_block, len(section)
        for n in reversed(range(ROUNDS)):
            update = self._back(f"update{n}", state, gradients)
            heard = np.split(update[:, BLOCK_STATE:], 5, axis=1)
            around, nearest, mean, before, after = map(np.ascontiguousarray, heard)
            verdict = sum_within(around, outline) * ANCESTOR_SCALE
            verdict += sum_rows(nearest, *into_sections)
            section = section + self._back(f"verdict{n}", verdict, gradients, linear=True)
            section = self._back(f"section{n}", section, gradients)
            mean = section[:, -MESSAGE:] + sum_rows(mean, *into_sections)
            section = section[:, :-MESSAGE]
            message = sum_around(mean * section_share, outline) * block_share
            message[:-1] += before[1:]
            message[1:] += after[:-1]
            state = state + update[:, :BLOCK_STATE]
            state += self._back(f"message{n}", message, gradients, linear=True)
        names, text = np.split(
            self._back("block", state, gradients)[:, -2 * EMBEDDING :], 2, axis=1
        )
        section_names, page = np.split(section[:, -2 * EMBEDDING :], 2, axis=1)
        bags = np.concatenate((names, section_names, text, page.sum(axis=0, keepdims=True)))
        bags *= bag_scale(inputs.bags, len(bags))
        cells = inputs.words[:, None] * EMBEDDING + np.arange(EMBEDDING)
        np.add.at(gradients["embedding"].reshape(-1), cells.ravel(), bags[inputs.bags].ravel())

    def _back(
        self, name: str, error: Matrix, gradients: Weights, *, linear: bool = False
    ) -> Matrix:
        given, result = self._seen[name]
        if not linear:
            error = error * (result > 0)
        if name in self.dropout:
            error = error * self.dropout[name]
        gradients[name] += given.T @ error
        gradients[f"{name}_bias"] += np.ones(len(error), dtype=np.float32) @ error
        return error @ self.weights[name].T
