"""From a page's gold text, or its gold snippets, to a label for each block."""

from collections import Counter

import numpy as np

from crawlsift.analysis.content.features import Features
from crawlsift.analysis.content.posts import like_the_posts
from crawlsift.analysis.document import Document
from training.content.metrics import letters

_RUN = 12
_LONG = 30
_CONTEXT = 8


def labels_from_text(document: Document, gold_text: str) -> np.ndarray:
    """Return for each block the share of it that is in the gold text."""
    gold = letters(gold_text)
    blocks = [letters(text) for text in document.blocks.text]
    runs = Counter(gold[start : start + _RUN] for start in range(len(gold)))
    own_runs = [
        [block[at : at + _RUN] for at in range(len(block) - _RUN + 1)]
        if len(block) >= _LONG
        else []
        for block in blocks
    ]
    found = np.array([sum(map(runs.__contains__, own)) / (len(own) or 1) for own in own_runs])
    # Where teasers and pull quotes repeat a passage, it goes to the block amid the most content.
    mass = np.convolve(found * np.sqrt([len(block) for block in blocks]), np.bartlett(15))[7:-7]
    claim = mass * np.where(document.blocks.hidden, 0.3, 1) * np.sqrt(document.blocks.length)
    labels = np.zeros(len(blocks))
    for row in sorted(np.flatnonzero(found > 0.3), key=lambda row: -claim[row]):
        share = sum(runs[run] > 0 for run in own_runs[row]) / len(own_runs[row])
        labels[row] = np.clip((share - 0.3) / 0.5, 0, 1)
        if share > 0.5:
            runs.subtract(own_runs[row])
    _label_short_blocks(labels, blocks, gold, set(map(letters, gold_text.splitlines())))
    return labels


def _label_short_blocks(labels: np.ndarray, blocks: list[str], gold: str, lines: set[str]) -> None:
    """A few words are found anywhere, so they count only together with what stands beside them."""
    is_near = np.convolve(labels > 0.5, np.ones(13))[6:-6] > 0
    for row, block in enumerate(blocks):
        if 0 < len(block) < _LONG and block in gold:
            reach = max(_CONTEXT, 20 - len(block))
            before = "".join(blocks[max(row - 6, 0) : row])[-reach:]
            after = "".join(blocks[row + 1 : row + 7])[:reach]
            in_context = (before and before + block in gold) or (after and block + after in gold)
            labels[row] = bool(in_context or (block in lines and is_near[row]))
    for row in range(1, len(blocks) - 1):
        if not blocks[row]:
            labels[row] = min(labels[row - 1], labels[row + 1])


def importance_of(features: Features, labels: np.ndarray) -> np.ndarray:
    """Long blocks count more, as in the metrics, but less than in proportion: headings matter."""
    weight = features.size**0.6
    return weight / (weight @ labels + 0.25 * weight @ (1 - labels))


def left_unsaid(document: Document, features: Features, labels: np.ndarray) -> np.ndarray:
    """Some gold texts break off. What goes on in the same markup is then not known to be noise."""
    is_content = labels > 0.5
    is_later = is_content.cumsum() == is_content.sum()
    is_like = like_the_posts(document, features.size * (is_content | ~is_later), is_content)
    return is_like & is_later & ~is_content


def labels_from_snippets(
    document: Document, features: Features, wanted: list[str], unwanted: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return labels and their importance. A snippet speaks for its block and for like siblings."""
    blocks = [" ".join(text.split()) for text in document.blocks.text]
    labels, importance = np.zeros((2, len(blocks)))
    section = features.outline.section_of_block
    tag = document.elements.tag[document.blocks.container]
    for label, snippets in ((0, unwanted), (1, wanted)):
        for snippet in (" ".join(snippet.split()) for snippet in snippets):
            rows = [row for row, block in enumerate(blocks) if snippet in block]
            if label and rows:
                rows = [max(rows, key=lambda row: features.size[section == section[row]].sum())]
            labels[rows], importance[rows] = label, 0.12 / (len(rows) or 1)
    content = np.flatnonzero(labels)
    for row in content:
        like = (section == section[row]) & (tag == tag[row]) & (importance == 0)
        like[: content[0]] = like[content[-1] :] = False
        labels[like], importance[like] = 1, 0.1 / (like.sum() + 3)
    return labels, importance
