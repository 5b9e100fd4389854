"""A quick, seeded round of what ``benchmarks/fuzz.py`` does at length, and what that has found."""

import random

import pytest

from tests.support.fuzzing import TARGETS

_COOKIE = b".a.test\tTRUE\t/\tFALSE\t%s\t%s\tx"
FINDINGS = [
    ("cookies", _COOKIE % (b"0", b"s\0\0")),
    ("cookies", _COOKIE % (b"9" * 5000, b"s")),
    ("config", b'[[seed]]\nurl="a.test"\ninclude="a{99999999999999999999}"'),
]


def mutated(sample, chance):
    for _ in range(chance.randint(1, 4)):
        start, source = chance.randrange(len(sample) + 1), chance.randrange(len(sample) + 1)
        piece = chance.choice([b"", chance.randbytes(1), sample[source : source + 12]])
        sample = sample[:start] + piece + sample[start + chance.choice([0, 1, 9]) :]
    return sample


@pytest.mark.parametrize("name", TARGETS)
def test_mutated_input_breaks_no_parser(name):
    target, samples = TARGETS[name]
    chance = random.Random(name)
    for _ in range(15 if name == "whole_page" else 60):
        target(mutated(chance.choice(samples), chance))


@pytest.mark.parametrize(("name", "data"), FINDINGS, ids=range(len(FINDINGS)))
def test_findings(name, data):
    TARGETS[name][0](data)
