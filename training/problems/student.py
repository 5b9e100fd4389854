"""The model of meanings, in PyTorch. analysis/problems/meaning/ runs the same steps without it."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from crawlsift.analysis.problems.meaning import LAYERS, MEANINGS
from crawlsift.analysis.problems.meaning.pieces import Pieces, piece_key
from training.problems import teacher
from training.problems.corpus import SEED

_TAUGHT_WIDTH, _WIDTH, _WINDOW_UNITS, _PASSAGE_UNITS = 192, 40, 96, 64
_LEVELS = 31
"""To each side of zero. More would change no verdict, and make the file larger."""
_PIECE_DROPOUT, _NOISE = 0.06, 0.35
_OWN_DROPOUT = 0.5


@dataclass(frozen=True)
class Lesson:
    """Passages of one source, each with the probability of each meaning."""

    texts: Sequence[str]
    targets: np.ndarray
    per_step: int
    weights: np.ndarray | None = None
    """How often each is drawn, if not all alike."""


class Student(nn.Module):
    """A piece's vector is a projection of the teacher's, which is the same for all languages, plus
    a small part of its own. That part is often withheld, as most pieces never get one.
    """

    def __init__(self) -> None:
        super().__init__()
        torch.manual_seed(SEED)
        pieces, vectors = teacher.pieces_with_vectors()
        self.keys = np.array(list(map(piece_key, pieces)), dtype=np.uint64)
        self.taught = torch.from_numpy(_whitened(vectors))
        self.projection = nn.Linear(_TAUGHT_WIDTH, _WIDTH, bias=False)
        self.own = nn.Embedding(len(pieces), _WIDTH, sparse=True)
        nn.init.zeros_(self.own.weight)
        self.window = nn.Linear(3 * _WIDTH, _WINDOW_UNITS)
        self.passage = nn.Linear(2 * _WINDOW_UNITS + 1, _PASSAGE_UNITS)
        self.meaning = nn.Linear(_PASSAGE_UNITS, len(MEANINGS))

    def forward(self, pieces: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """Take the pieces of all passages in a row, and return each passage's log odds."""
        owner = torch.repeat_interleave(torch.arange(len(lengths)), lengths)
        has_own = torch.rand(len(pieces), 1) > _OWN_DROPOUT
        vectors = self.projection(self.taught[pieces]) + self.own(pieces) * has_own
        vectors = vectors + _NOISE * vectors.detach().std() * torch.randn_like(vectors)
        vectors = vectors * (torch.rand(len(pieces), 1) > _PIECE_DROPOUT)
        before = vectors.roll(1, 0) * (owner.roll(1) == owner)[:, None]
        after = vectors.roll(-1, 0) * (owner.roll(-1) == owner)[:, None]
        seen = self.window(torch.cat([before, vectors, after], dim=1)).relu()
        pooled = [torch.segment_reduce(seen, how, lengths=lengths) for how in ("max", "mean")]
        state = self.passage(torch.cat([*pooled, lengths.log1p()[:, None]], dim=1)).relu()
        return self.meaning(state)

    def having_learnt(self, lessons: list[Lesson], steps: int, rate: float) -> "Student":
        student = copy.deepcopy(self, {id(self.taught): self.taught})
        random, splitter = np.random.default_rng(SEED), Pieces(self.keys)
        sources = [_Source(lesson, splitter, steps, random) for lesson in lessons]
        shared = [value for name, value in student.named_parameters() if name != "own.weight"]
        optimisers = (
            torch.optim.AdamW(shared, rate, weight_decay=0.05),
            torch.optim.SparseAdam([student.own.weight], rate),
        )
        for step in range(steps):
            rows, targets = zip(*(source.batch(step) for source in sources), strict=True)
            rows = [row for part in rows for row in part]
            odds = student(torch.from_numpy(np.concatenate(rows)), torch.tensor([*map(len, rows)]))
            nn.functional.cross_entropy(odds, torch.cat(targets), label_smoothing=0.005).backward()
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min(1, 2 - 2 * step / steps)
                optimiser.step()
                optimiser.zero_grad()
        return student

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        vectors = (self.projection(self.taught) + self.own.weight * (1 - _OWN_DROPOUT)).numpy()
        step = 5 * vectors.std() / _LEVELS
        arrays = {}
        for name in LAYERS:
            layer = getattr(self, name)
            weights = layer.weight.numpy().T * (step if name == "window" else 1)
            arrays |= {
                name: np.ascontiguousarray(weights),
                f"{name}_bias": layer.bias.numpy().copy(),
            }
        levels = (vectors / step).round().clip(-127, 127).astype(np.int8)
        return arrays | {"pieces": self.keys, "vectors": levels}


def mean_of(students: list[Student]) -> Student:
    """They started alike, so their weights can be averaged. The result has fewer whims."""
    mean = copy.deepcopy(students[0], {id(students[0].taught): students[0].taught})
    states = [student.state_dict() for student in students]
    mean.load_state_dict({name: sum(s[name] for s in states) / len(states) for name in states[0]})
    return mean


class _Source:
    def __init__(self, lesson: Lesson, splitter: Pieces, steps: int, random) -> None:
        pieces, ends = splitter.split(lesson.texts)
        self._rows = np.split(pieces, ends[:-1])
        self._targets = torch.from_numpy(lesson.targets.astype(np.float32))
        weights = (np.diff(ends, prepend=0) > 0) * (1 if lesson.weights is None else lesson.weights)
        self._order = random.choice(len(ends), (steps, lesson.per_step), p=weights / weights.sum())

    def batch(self, step: int) -> tuple[list[np.ndarray], torch.Tensor]:
        return [self._rows[row] for row in self._order[step]], self._targets[self._order[step]]


def _whitened(vectors: np.ndarray) -> np.ndarray:
    """Keep the main directions, and even them out by half."""
    centred = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    kept = centred @ (directions / variances.clip(1e-6) ** 0.25)[:, -_TAUGHT_WIDTH:]
    return (kept / kept.std()).astype(np.float32)
