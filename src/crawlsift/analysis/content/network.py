"""The block model's network.

Each block starts from its own features. Then, in each round, every section sums up its blocks, and
every block hears from all the sections around it and from its two neighbours. Each direction is one
pass over the sections, so time is linear whatever the depth of the tree.
"""

from dataclasses import dataclass

import numpy as np

from crawlsift.analysis.content.features import Column, Matrix
from crawlsift.analysis.content.outline import Outline
from crawlsift.analysis.content.pooling import (
    activate,
    bag_scale,
    hear,
    sum_around,
    sum_rows,
    sum_within,
)
from crawlsift.analysis.document import Indices

Weights = dict[str, Matrix]

PAGE_TYPES = ("article", "forum", "product", "listing", "documentation", "service")
ROUNDS = 2
ANCESTOR_SCALE = 0.3


@dataclass(frozen=True, slots=True)
class Inputs:
    outline: Outline
    blocks: Matrix
    sections: Matrix
    size: Column
    words: Indices
    """Numbers in the vocabulary."""
    bags: Indices


@dataclass(slots=True)
class Pass:
    """One page's way through the network."""

    weights: Weights
    inputs: Inputs

    def forward(self) -> tuple[Matrix, Matrix]:
        """Return the log odds that each block is content, and the page's score for each type."""
        inputs, outline = self.inputs, self.inputs.outline
        count = len(inputs.blocks)
        bag_count = 2 * count + len(inputs.sections) + 1
        bags = sum_rows(self.weights["embedding"], inputs.words, inputs.bags, bag_count)
        bags *= bag_scale(inputs.bags, bag_count)
        bags, page = bags[:-1], bags[-1:].repeat(len(inputs.sections), axis=0)
        state = self._layer("block", inputs.blocks, bags[:count], bags[-count:])
        section = np.concatenate((inputs.sections, bags[count:-count], page), axis=1)
        block_share, section_share = self._shares()
        for n in range(ROUNDS):
            message = self._layer(f"message{n}", state, linear=True)
            mean = sum_within(message * block_share, outline) * section_share
            section = self._layer(f"section{n}", section, mean)
            verdict = self._layer(f"verdict{n}", section, linear=True)
            around = sum_around(verdict * ANCESTOR_SCALE, outline)
            heard = hear(around, verdict, mean, message, outline.section_of_block)
            state = state + self._layer(f"update{n}", state, heard)
        scores = self._layer("score", state, linear=True)[:, 0]
        return scores, self._layer("type", section[:1], linear=True)[0]

    def _layer(self, name: str, *parts: Matrix, linear: bool = False) -> Matrix:
        given = np.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]
        result = given @ self.weights[name]
        activate(result, self.weights[f"{name}_bias"], linear)
        return result

    def _shares(self) -> tuple[Matrix, Matrix]:
        """The two factors that turn a section's sum into a mean in which long blocks count more."""
        weight = np.sqrt(self.inputs.size, dtype=np.float32)[:, None]
        return weight, np.reciprocal(sum_within(weight, self.inputs.outline))
