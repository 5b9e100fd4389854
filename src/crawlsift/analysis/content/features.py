"""What the block model sees: numbers and words for each block, and for each section."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crawlsift.analysis.content.cues import CUE_OF_PHRASE, Cue, opening_cue
from crawlsift.analysis.content.links import SIGNAL_COUNT, Links, Signal
from crawlsift.analysis.content.outline import Outline, read_outline
from crawlsift.analysis.content.words import (
    Bytes,
    Keys,
    Place,
    attribute_words,
    find_words,
    slots,
    words_of,
)
from crawlsift.analysis.document import Document, Indices, Mask, tag_code, tag_set

Matrix = NDArray[np.float32]
Column = NDArray[np.float64]

_OPENING = 100
_CUE_OPENING = 40
_PARAGRAPH = 60
_LIKENESS_OF_A_HEADLINE = 0.45
_NAME_ATTRIBUTES = ("class", "id", "role", "itemprop")
_LINKED_TYPE = re.compile(r'"@type": ?"(\w+)')
_BYTE_KINDS = (
    b"abcdefghijklmnopqrstuvwxyz" + bytes(range(0xC3, 0xE2)),
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    b"0123456789",
    b" ",
    b",.;?!\xef",
    b"$%\xa3\x82",
    b"|/:>()[]\n\xc2",
    bytes(range(0xE3, 0xEE)),  # These start Chinese, Japanese and Korean characters.
)
# Each kind counts in a byte of its own, so one sum counts them all.
_KIND_COUNTERS = np.array(
    [sum((byte in kind) << 8 * n for n, kind in enumerate(_BYTE_KINDS)) for byte in range(256)],
    dtype="<u8",
)
_ENDINGS = {
    character: kind
    for kind, characters in enumerate((".。।", '!?！？"”»“’」', ":：", "…", ")]）】"), start=1)
    for character in characters
}
_WIDGETS = ("img", "input select textarea", "button svg", "iframe video", "time", "a", "br")
_WIDGET_OF_TAG = sum(tag_set(names) * kind for kind, names in enumerate(_WIDGETS, start=1))
_CONTAINERS = ("p", "h1", "h2 h3 h4 h5 h6", "li", "td th", "pre", "dd dt")
_CONTAINER_OF_TAG = sum(tag_set(names) * kind for kind, names in enumerate(_CONTAINERS, start=1))
_STARTS_CUE = np.zeros(2**14, dtype=np.bool_)
_STARTS_CUE[slots(words_of(" ".join(phrase.split()[0] for phrase in CUE_OF_PHRASE)), 14)] = True
_ONE_HOT = np.eye(8, dtype=np.float32)[1:]
_SIGNAL_BITS = (1 << np.arange(SIGNAL_COUNT, dtype=np.uint64))[:, None]
_PICTURE_BITS = np.array(
    [Signal.IMAGE, Signal.BANNER, Signal.OFF_SITE, Signal.HEADLINE], dtype=np.uint64
)[:, None]


@dataclass(frozen=True, slots=True)
class Features:
    outline: Outline
    blocks: Matrix
    sections: Matrix
    size: Column
    """Each block's length, with a Chinese character counted as several letters."""
    words: Keys
    bags: Indices
    """Whose each word is. The bags are the blocks' names, the sections', the texts, the page."""
    cue: Indices
    is_label: Mask
    is_repeat: Mask
    headline: int | None
    """The block that says what the title says, if one does."""


def read_features(document: Document, links: Links, base_url: str | None) -> Features:
    """The document must have a block."""
    blocks, outline = document.blocks, read_outline(document)
    openings = [text[:_OPENING] for text in blocks.text]
    data = np.frombuffer("\0".join([*openings, ""]).encode(errors="replace"), dtype=np.uint8)
    ends = (data == 0).nonzero()[0]
    kinds = _character_kinds(data, ends)
    size = blocks.length * (1 + 1.5 * kinds[-1].astype(np.float64))
    words, at = find_words(data)
    word_block = ends.searchsorted(at)
    cue, is_label = _cues(openings, words, word_block)
    is_repeat, repeats = _repeats(blocks.text)

    linked = blocks.link_length / blocks.length
    prose = (
        size * (1 - linked) * np.minimum(size / _PARAGRAPH, 1) ** 2 * ~(blocks.hidden | is_repeat)
    )
    likeness = _likeness(document, words, word_block, prose)
    headline = int((likeness[0] + 0.7 * _is_top_heading(document) - linked / 4).argmax())
    rows: list[ArrayLike] = [
        *_link_features(links, cue, is_label),
        kinds,
        likeness,
        (linked, linked > 0.9, is_repeat, repeats),
        (np.log(size) / 2 - 1.5, np.minimum(size / 400, 2)),
        *_form(document, outline),
        _placing(document, outline, prose, headline),
    ]
    names, name_bags = _names(document, outline, base_url)
    return Features(
        outline=outline,
        blocks=np.concatenate(rows, dtype=np.float32).T,
        sections=_section_features(document, outline, size, prose, headline),
        size=size,
        words=np.concatenate((names, words)),
        bags=np.concatenate((name_bags, word_block + len(blocks) + len(outline.start))),
        cue=cue,
        is_label=is_label,
        is_repeat=is_repeat,
        headline=headline if likeness[0][headline] > _LIKENESS_OF_A_HEADLINE else None,
    )


def _link_features(links: Links, cue: Indices, is_label: Mask) -> list[ArrayLike]:
    cues = _ONE_HOT[: len(Cue) - 1].take(cue, axis=1)
    signals = links.block_signals & _SIGNAL_BITS > 0
    return [signals, links.picture_signals & _PICTURE_BITS > 0, cues, cues * is_label]


def _cues(openings: list[str], words: Keys, block: Indices) -> tuple[Indices, Mask]:
    """Only a block that starts with a cue's first word, or in another script, is worth a look."""
    may_start_cue = _STARTS_CUE.take(slots(words, 14)) | (words & 0x808080808080 > 0)
    may_start_cue[2:] &= block[2:] != block[:-2]
    rows = block[may_start_cue]
    codes = np.zeros(len(openings), dtype=np.intp)
    codes[rows] = [_cue_code(openings[row][:_CUE_OPENING]) for row in rows.tolist()]
    return codes >> 1, codes & 1 > 0


@lru_cache(maxsize=2**13)
def _cue_code(opening: str) -> int:
    cue, is_label = opening_cue(opening)
    return cue * 2 + is_label


def _character_kinds(data: Bytes, ends: Indices) -> Matrix:
    """Return the share of each kind of character in each block's opening."""
    sums = np.add.reduceat(_KIND_COUNTERS.take(data), np.append(0, ends[:-1] + 1))
    counts = sums.astype("<u8").view(np.uint8).reshape(-1, 8).T.astype(np.float32, order="C")
    shares: Matrix = counts / np.maximum(counts.sum(axis=0), 1)
    return shares


def _repeats(texts: list[str]) -> tuple[Mask, Mask]:
    """Tell which blocks have occurred before, and which occur more than once."""
    first_rows: dict[str, int] = {}
    first = np.fromiter(map(first_rows.setdefault, texts, range(len(texts))), np.intp, len(texts))
    return first != np.arange(len(texts)), np.bincount(first)[first] > 1


def _is_top_heading(document: Document) -> Mask:
    is_heading: Mask = document.elements.tag[document.blocks.container] == tag_code("h1")
    return is_heading


def _likeness(document: Document, words: Keys, block: Indices, prose: Column) -> list[Column]:
    """How far each block's words are those of the title, the description and the page's prose."""
    count, bits = len(prose), 13
    slot = slots(words, bits)
    total = np.bincount(block, minlength=count) + 1
    description = "".join(document.meta_contents("description", "og:description")[:1])
    rows = []
    for text in (document.title or "", description[:300]):
        stated = np.zeros(2**bits, dtype=np.bool_)
        keys = words_of(text[:300])
        stated[slots(keys, bits)] = True
        shared = np.bincount(block, stated[slot], minlength=count)
        rows += [2 * shared / (total + max(len(keys), 2)), shared / total]
    weight = np.minimum(prose / 200, 1)[block]
    elsewhere = np.bincount(slot, weight, minlength=2**bits)[slot] - weight
    return [*rows, np.bincount(block, np.minimum(elsewhere, 1), minlength=count) / total]


def _form(document: Document, outline: Outline) -> list[ArrayLike]:
    elements, blocks = document.elements, document.blocks
    ending = [_ENDINGS.get(text[-1], 0) for text in blocks.text]
    # What stands in each block, or between it and the one before.
    widget = np.asarray(_WIDGET_OF_TAG)[elements.tag]
    rows = widget.nonzero()[0]
    block = blocks.last_tag.searchsorted(elements.markup.start_tags[rows])
    width = len(blocks) + 1
    widgets = np.bincount((widget[rows] - 1) * width + block, minlength=len(_WIDGETS) * width)
    gaps = np.zeros(width)
    gaps[1:-1] = np.log1p(blocks.first_tag[1:] - blocks.last_tag[:-1]) / 2
    wrappers = elements.depth[blocks.container] - elements.depth[outline.element_of_block]
    return [
        _ONE_HOT[:5].take(ending, axis=1),
        _ONE_HOT.take(np.asarray(_CONTAINER_OF_TAG)[elements.tag[blocks.container]], axis=1),
        np.log1p(widgets.reshape(-1, width)[:, :-1], dtype=np.float32),
        np.array(
            (
                blocks.emphasis_length / blocks.length,
                blocks.hidden,
                gaps[:-1],
                gaps[1:],
                np.log1p(np.maximum(wrappers, 0)),
            )
        ),
    ]


def _signature(document: Document, rows: Indices) -> Indices:
    """Hash tag, depth and class, which elements made by one part of a template share."""
    elements = document.elements
    classes, data = elements.attribute("class"), elements.markup.bytes
    start = classes.start[rows]
    size = np.minimum(classes.stop[rows] - start, 12)
    name = size + 16 * (data[start] + 256 * data[start + size // 2].astype(np.intp))
    signature: Indices = (name * 128 + elements.tag[rows]) * 64 + elements.depth[rows]
    return signature


def _placing(document: Document, outline: Outline, prose: Column, headline: int) -> list[Column]:
    """Where each block stands, and how much of the prose stands in like places."""
    container, count = document.blocks.container, len(prose)
    share = prose / (prose.sum() + 1)
    running = share.cumsum()
    distance = np.arange(count) - headline
    parent = document.elements.parent[container]
    signature = _signature(document, container) * 1_000_003 + _signature(document, parent)
    kind = slots(signature.astype(np.uint64), 11)
    of_kind = np.bincount(kind, share)[kind].astype(np.float64)
    of_siblings = np.bincount(outline.section_of_block, share)[outline.section_of_block]
    return [
        np.arange(count) / count,
        running,
        running - running[headline],
        np.sqrt(share),
        _signed_log(distance),
        (distance == 0) * 1.0,
        of_kind,
        of_kind / (of_kind.max() + 1e-6),
        np.log(np.bincount(kind)[kind]) / 3,
        of_siblings / (of_siblings.max() + 1e-6),
    ]


def _signed_log(distance: Indices) -> Column:
    return np.arcsinh(distance, dtype=np.float64) / 3.5


def _section_features(
    document: Document, outline: Outline, size: Column, prose: Column, headline: int
) -> Matrix:
    start, stop, parent, blocks = outline.start, outline.stop, outline.parent, document.blocks
    running = np.zeros((3, len(size) + 1))
    np.cumsum((size, size * blocks.link_length / blocks.length, prose), axis=1, out=running[:, 1:])
    before = running.take(start, axis=1)
    total, linked, own = running.take(stop, axis=1) - before
    whole, count = own[0] + 1, stop - start
    direct = np.bincount(outline.section_of_block, prose, minlength=len(start))
    near = direct + np.bincount(parent[1:], direct[1:], minlength=len(start)) / 2
    best = near.argmax()
    kind = slots((_signature(document, outline.element) * 1_000_003 + parent).astype(np.uint64), 11)
    rows = (
        own / whole,
        np.sqrt(own / whole),
        own / (own[parent] + 1),
        total / total[0],
        count / count[parent],
        own / total,
        linked / total,
        np.log(total) / 3 - 2,
        np.log(count) / 2 - 1,
        np.log(total / count) / 2 - 1.5,
        direct / whole,
        near / (near[best] + 1),
        before[2] / whole,
        (start <= headline) & (headline < stop),
        start > headline,
        (start <= start[best]) & (stop[best] <= stop),
        start >= stop[best],
        np.log(np.bincount(kind)[kind]) / 2,
        np.bincount(kind, own)[kind] / whole,
        np.log((document.elements.end[outline.element] - outline.element) / count + 0.1) / 2,
        outline.element == 0,
        np.full(len(start), np.log(whole + 100) / 2 - 4),
        np.full(len(start), near[best] / whole),
        np.full(len(start), whole / (total[0] + 1)),
        np.full(len(start), np.log(near[best] + 100) / 2 - 3.5),
        (before[2] - running[2, headline]) / whole,
        _signed_log(start - headline),
    )
    return np.array(rows, dtype=np.float32).T


def _names(document: Document, outline: Outline, base_url: str | None) -> tuple[Keys, Indices]:
    """Return the words of tags, classes and ids, and those that tell the type of the page."""
    elements, node = document.elements, outline.node_of_element
    has_text = node >= 0
    rows = has_text.nonzero()[0]
    names, owner = attribute_words(list(map(elements.attribute, _NAME_ATTRIBUTES)), has_text)
    page = words_of(_page_description(document, base_url or document.references.canonical))
    keys = (
        Place.TAG.mark(elements.tag[rows].astype(np.uint64)),
        Place.NAME.mark(names),
        Place.PAGE.mark(page),
    )
    bags = (
        node[rows],
        node[owner],
        np.full(len(page), 2 * len(document.blocks) + len(outline.start)),
    )
    return np.concatenate(keys), np.concatenate(bags)


def _page_description(document: Document, url: str | None) -> str:
    """Return what tells the type of the page, as words. Made-up ones start with "q"."""
    words = [f"qo{kind[:10]}" for kind in document.meta_contents("og:type")[:1]]
    names = {name.partition(":")[0] for name, _ in document.meta if ":" in name}
    words += [f"qm{name}" for name in sorted(names & {"article", "product"})]
    linked_data = "".join([source[:3000] for source in document.linked_data[:5]])
    words += [f"qt{kind}" for kind in dict.fromkeys(_LINKED_TYPE.findall(linked_data))]
    if url:
        steps = list(filter(None, url[:300].partition("?")[0].split("/")[3:]))
        slug = max((step.count("-") + step.count("_") for step in steps), default=0)
        words += [f"qd{'abcde'[min(len(steps), 4)]}", f"qs{'abccddde'[min(slug, 7)]}"]
        words += [
            step
            for step in [*steps, *url[:100].partition("//")[2].split(".")[:1]]
            if len(step) < 16
        ]
    return " ".join(words)
