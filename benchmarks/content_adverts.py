"""How many adverts and teasers inside an article go, and how much of the article with them.

content_adverts.jsonl holds model-labelled block numbers: for each page the span from the first to
the last paragraph of its gold text, and the adverts and teasers within. The article is what the
set's own gold text has of the rest of that span.
"""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from crawlsift.analysis.content.features import LINK_FEATURES
from crawlsift.analysis.content.model import BlockModel
from training.content.corpus import train
from training.content.labels import labels_from_text
from training.content.learning import Lesson
from training.content.metrics import letters
from training.data import Record, parse

_SHORT = 30
_RUN = 12


def read_labels() -> dict[tuple[str, str], dict]:
    lines = Path(__file__).with_suffix(".jsonl").read_text().splitlines()
    return {(label["set"], label["id"]): label for label in map(json.loads, lines)}


def train_without_links(lessons: list[Lesson]) -> BlockModel:
    """Leave the model only the share of linked text, which every extractor uses."""
    blinded = []
    for lesson in lessons:
        blocks = lesson.features.blocks.copy()
        blocks[:, LINK_FEATURES] = 0
        blinded.append(replace(lesson, features=replace(lesson.features, blocks=blocks)))
    model = train(blinded)
    model.weights["block"][LINK_FEATURES] = 0
    return model


def tally(record: Record, label: dict, texts: dict[str, str]) -> dict[str, Counter]:
    """Judge every extractor alike, by its text alone."""
    document = parse(record)
    blocks = [letters(text) for text in document.blocks.text]
    first, last = label["span"]
    is_gold = (labels_from_text(document, record["text"]) > 0.5) & ~document.blocks.hidden
    noise = {*label["adverts"], *label["teasers"]}
    article = [blocks[row] for row in range(first, last + 1) if is_gold[row] and row not in noise]
    tallies = {}
    for extractor, text in texts.items():
        whole, lines = letters(text), Counter(map(letters, text.splitlines()))
        counts = tallies[extractor] = Counter(pages=1)
        for kind in ("adverts", "teasers"):
            for block in filter(None, map(blocks.__getitem__, label[kind])):
                # "Advertisement" may well be a word of the article, so it must be a line.
                stays = lines[block] > 0 if len(block) < _SHORT else _share_in(block, whole) > 0.8
                lines[block] -= 1
                counts.update({kind: 1, f"{kind} removed": int(not stays)})
        counts["letters"] = sum(map(len, article))
        counts["lost"] = sum(len(block) for block in article if _share_in(block, whole) < 0.5)
    return tallies


def _share_in(block: str, text: str) -> float:
    runs = [block[at : at + _RUN] for at in range(0, max(len(block) - _RUN, 0) + 1, _RUN // 2)]
    return sum(run in text for run in runs) / len(runs)


def describe(counts: Counter) -> str:
    removed = counts["adverts removed"] + counts["teasers removed"]
    kinds = (
        f"{kind} {counts[f'{kind} removed']}/{counts[kind]}" for kind in ("adverts", "teasers")
    )
    return (
        f"{counts['pages']} pages,"
        f" removed {removed / (counts['adverts'] + counts['teasers']):.1%} ({', '.join(kinds)}),"
        f" article text lost {counts['lost'] / counts['letters']:.2%}"
    )
