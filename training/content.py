"""Rebuild the block model, and print its F1 on sites that it did not see.

python -m training.content DATA
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from sklearn.neural_network import MLPClassifier

from crawlsift.analysis.content.features import block_features
from crawlsift.analysis.content.model import BlockModel
from crawlsift.analysis.content.text import join_blocks
from crawlsift.analysis.document import Document
from crawlsift.analysis.models import FOLDER
from training.data import data_folder, fold_of, parse, read_records

VERSION = "content-1"
SETS = ("wcxb-dev", "news424", "fundus")
WORD = re.compile(r"\w+")
GRAM = 12


@dataclass(frozen=True)
class Example:
    source: str
    fold: int
    document: Document
    gold: str


def label_blocks(example: Example) -> np.ndarray:
    """A block is content if most of its letters, in runs, are found in the gold text."""
    gold = letters(example.gold)
    grams = {gold[start : start + GRAM] for start in range(len(gold))}
    gold_lines = set(map(letters, example.gold.splitlines()))
    labels = []
    for block in map(letters, example.document.blocks.text):
        found = [block[at : at + GRAM] in grams for at in range(0, len(block) - GRAM + 1, 4)]
        labels.append(fmean(found) > 0.7 if found else bool(block) and block in gold_lines)
    return np.array(labels)


def letters(text: str) -> str:
    return "".join(WORD.findall(text.lower()))


def train(examples: list[Example]) -> BlockModel:
    features = np.vstack([block_features(example.document) for example in examples])
    labels = np.concatenate([label_blocks(example) for example in examples])
    # Every page counts the same, and within a page long blocks count more, as in the metric.
    sizes = [example.document.blocks.length**0.7 for example in examples]
    weights = np.concatenate([size / size.sum() for size in sizes])
    rows = np.random.default_rng(0).choice(len(labels), 2_000_000, p=weights / weights.sum())
    network = MLPClassifier((64, 32), alpha=0.03, batch_size=500, random_state=0)
    for batch in np.array_split(rows, 20):
        network.partial_fit(features[batch], labels[batch], classes=[False, True])
    return BlockModel(VERSION, network.coefs_, network.intercepts_)


def word_f1(gold: str, text: str) -> float:
    wanted, got = Counter(WORD.findall(gold.lower())), Counter(WORD.findall(text.lower()))
    return 2 * (wanted & got).total() / max(wanted.total() + got.total(), 1)


def main() -> None:
    data = data_folder(__doc__)
    examples = [
        Example(source, fold_of(record["site"]), document, record["text"])
        for source in SETS
        for record in read_records(data / "content" / f"{source}.jsonl.xz")
        if record["text"] and len((document := parse(record)).blocks)
    ]
    model = train([example for example in examples if example.fold != 0])
    scores = defaultdict(list)
    for example in (example for example in examples if example.fold == 0):
        text = join_blocks(example.document, model.select(example.document))
        scores[example.source].append(word_f1(example.gold, text))
    for source, values in scores.items():
        print(f"{source}: word F1 {fmean(values):.3f} on {len(values)} pages of held-out sites")

    model = train(examples)
    layers = {f"weights{layer}": array for layer, array in enumerate(model.weights)}
    layers |= {f"biases{layer}": array for layer, array in enumerate(model.biases)}
    np.savez_compressed(FOLDER / "content.npz", version=VERSION, **layers)


if __name__ == "__main__":
    main()
