"""What the block model sees: numbers and words for each block, and for each section."""

from dataclasses import dataclass
from functools import lru_cache

import cython
import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.content.cues import CUE_OF_PHRASE, Cue, opening_cue
from crawlsift.analysis.content.forums import is_discussion
from crawlsift.analysis.content.links import SIGNAL_COUNT, Links, Signal
from crawlsift.analysis.content.outline import Outline, read_outline
from crawlsift.analysis.content.page_words import describe_page
from crawlsift.analysis.content.placing import (
    PLACING_FEATURES,
    add_placing,
    section_features,
)
from crawlsift.analysis.content.words import Keys, Place, WordList, slots, words_of
from crawlsift.analysis.document import Document, Indices, Mask, tag_code, tag_set

Matrix = NDArray[np.float32]
Column = NDArray[np.float64]

_OPENING = 100
_CUE_OPENING = 40
_PARAGRAPH = cython.declare(c.Float, 60)
_LIKENESS_OF_A_HEADLINE = 0.45
_NAME_ATTRIBUTES = ("class", "id", "role", "itemprop")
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
_ENDINGS = (".。।", '!?！？"”»“’」', ":：", "…", ")]）】")
_WIDGETS = ("img", "input select textarea", "button svg", "iframe video", "time", "a", "br")
_CONTAINERS = ("p", "h1", "h2 h3 h4 h5 h6", "li", "td th", "pre", "dd dt")
_OF_PICTURES = (Signal.IMAGE, Signal.BANNER, Signal.OFF_SITE, Signal.HEADLINE)

# Where each group of features starts in a block's row. Within a group, kinds count from 1.
_SIGNALS = cython.declare(c.Int, SIGNAL_COUNT)
_CUE = cython.declare(c.Int, SIGNAL_COUNT + len(_OF_PICTURES))
_LABEL = cython.declare(c.Int, _CUE + len(Cue) - 1)
_CHARACTERS = cython.declare(c.Int, _LABEL + len(Cue) - 1)
_LIKENESS = cython.declare(c.Int, _CHARACTERS + len(_BYTE_KINDS))
_AMOUNT = cython.declare(c.Int, _LIKENESS + 5)
_ENDING = cython.declare(c.Int, _AMOUNT + 6)
_CONTAINER = cython.declare(c.Int, _ENDING + len(_ENDINGS))
_WIDGET = cython.declare(c.Int, _CONTAINER + len(_CONTAINERS))
_FORM = cython.declare(c.Int, _WIDGET + len(_WIDGETS))
_DISCUSSION = _FORM + 5
_PLACING = cython.declare(c.Int, _FORM + 6)
LINK_FEATURES = slice(0, _CHARACTERS)
"""The columns of link analysis: signals, and the cues near links."""


def _kinds_of_tags(groups: tuple[str, ...]) -> Indices:
    return np.asarray(sum([tag_set(names) * kind for kind, names in enumerate(groups, 1)]))


_KIND_OF_BYTE = cython.declare(
    c.Bytes,
    bytes([sum([n * (b in kind) for n, kind in enumerate(_BYTE_KINDS, 1)]) for b in range(256)]),
)
_KIND_OF_ENDING = {sign: kind for kind, signs in enumerate(_ENDINGS, 1) for sign in signs}
_WIDGET_OF_TAG = cython.declare(c.Ints, _kinds_of_tags(_WIDGETS))
_CONTAINER_OF_TAG = cython.declare(c.Ints, _kinds_of_tags(_CONTAINERS))
_PICTURE_SIGNALS = cython.declare(c.Ints, np.array(_OF_PICTURES, dtype=np.intp))
_TOP_HEADING = cython.declare(c.Int, tag_code("h1"))
_WORD_BITS = 14
_FIRST_WORDS_OF_CUES = words_of(" ".join([phrase.split()[0] for phrase in CUE_OF_PHRASE]))
_STARTS_CUE = cython.declare(
    c.Mask, np.bincount(slots(_FIRST_WORDS_OF_CUES, _WORD_BITS), minlength=2**_WORD_BITS) > 0
)
_NOT_ASCII = cython.declare(c.Bits, 0x808080808080)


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
    texts: list[str] = document.blocks.text
    outline = read_outline(document)
    rows = np.zeros((len(texts), _PLACING + PLACING_FEATURES), dtype=np.float32)
    openings = b"\0".join([*[text[:_OPENING].encode() for text in texts], b""])
    first_text_bag = len(texts) + len(outline.start)
    words = WordList(len(openings) // 4 + 8 * len(document.elements))
    words.add_texts(openings, first_text_bag, Place.TEXT)
    keys, bags = words.columns()
    slot, block = slots(keys, _WORD_BITS), bags - first_text_bag

    _add_signals(rows, links.block_signals, links.picture_signals)
    cue, is_label = _add_cues(rows, texts, keys, slot, block)
    _add_character_kinds(rows, openings)
    is_repeat = _add_repeats(rows, texts)
    size, prose = _add_amounts(rows, document, is_repeat)
    headline = _add_likeness(rows, document, slot >> 1, block, prose)
    _add_form(rows, document, outline)
    _add_widgets(rows, document)
    add_placing(rows, _PLACING, document, outline, prose, headline)
    _add_names(words, document, outline, base_url)
    rows[:, _DISCUSSION] = says_discussion = is_discussion(document, base_url)
    keys, bags = words.columns()
    return Features(
        outline=outline,
        blocks=rows,
        sections=section_features(document, outline, size, prose, headline, says_discussion),
        size=size,
        words=keys,
        bags=bags,
        cue=cue,
        is_label=is_label,
        is_repeat=is_repeat,
        headline=headline if rows[headline, _LIKENESS] > _LIKENESS_OF_A_HEADLINE else None,
    )


@cython.cfunc
def _add_signals(rows: c.Matrix, in_text: c.Ints, of_pictures: c.Ints) -> c.Int:
    for row in range(len(in_text)):
        for bit in range(_SIGNALS):
            rows[row, bit] = in_text[row] >> bit & 1
        for kind in range(len(_PICTURE_SIGNALS)):
            rows[row, _SIGNALS + kind] = of_pictures[row] & _PICTURE_SIGNALS[kind] > 0
    return 0


@cython.cfunc
def _add_cues(
    rows: c.Matrix, texts: list[str], words: c.BitsColumn, slot: c.Ints, block: c.Ints
) -> tuple[Indices, Mask]:
    """Only a block that starts with a cue's first word, or in another script, is worth a look."""
    cues: c.Ints = np.zeros(len(texts), dtype=np.intp)
    is_label = np.zeros(len(texts), dtype=np.bool_)
    for word in range(len(words)):
        row: c.Int = block[word]
        is_early: c.Bool = word < 2 or block[word - 2] != row
        if is_early and (_STARTS_CUE[slot[word]] or words[word] & _NOT_ASCII):
            cues[row], stands_apart = _remembered_cue(texts[row][:_CUE_OPENING])
            if cues[row]:
                is_label[row] = stands_apart
                rows[row, _CUE + cues[row] - 1] = 1
                rows[row, _LABEL + cues[row] - 1] = stands_apart
    return np.asarray(cues), is_label


_remembered_cue = lru_cache(maxsize=2**13)(opening_cue)


@cython.cfunc
def _add_character_kinds(rows: c.Matrix, openings: c.Bytes) -> c.Int:
    """The share of each kind of character in each block's opening. A zero byte ends each."""
    row: c.Int = 0
    total: c.Int = 0
    for position in range(len(openings)):
        kind: c.Int = _KIND_OF_BYTE[openings[position]]
        if kind:
            rows[row, _CHARACTERS + kind - 1] += 1
            total += 1
        elif not openings[position]:
            for column in range(_CHARACTERS, _LIKENESS):
                rows[row, column] /= max(total, 1)
            row, total = row + 1, 0
    return 0


@cython.cfunc
def _add_repeats(rows: c.Matrix, texts: list[str]) -> Mask:
    """Mark the blocks that have occurred before, and those that occur more than once."""
    is_repeat = np.zeros(len(texts), dtype=np.bool_)
    marks: c.Mask = is_repeat
    first_rows: dict[str, int] = {}
    for row in range(len(texts)):
        first: c.Int = first_rows.setdefault(texts[row], row)
        if first != row:
            marks[row] = True
            rows[row, _AMOUNT + 2] = rows[row, _AMOUNT + 3] = rows[first, _AMOUNT + 3] = 1
    return is_repeat


@cython.cfunc
def _add_amounts(rows: c.Matrix, document: Document, is_repeat: c.Mask) -> tuple[Column, Column]:
    """Return each block's size, and how much of that reads like prose."""
    length: c.Ints = document.blocks.length
    link_length: c.Ints = document.blocks.link_length
    is_hidden: c.Mask = document.blocks.hidden
    size: c.Floats = np.empty(len(length))
    prose: c.Floats = np.zeros(len(length))
    for row in range(len(length)):
        unspaced: c.Float = float(rows[row, _LIKENESS - 1])
        linked: c.Float = link_length[row] / length[row]
        size[row] = length[row] * (1 + 1.5 * unspaced)
        if not (is_hidden[row] or is_repeat[row]):
            fullness: c.Float = min(size[row] / _PARAGRAPH, 1)
            prose[row] = size[row] * (1 - linked) * (fullness * fullness)
        rows[row, _AMOUNT], rows[row, _AMOUNT + 1] = linked, linked > 0.9
        rows[row, _AMOUNT + 4] = c.log(size[row]) / 2 - 1.5
        rows[row, _AMOUNT + 5] = min(size[row] / 400, 2)
    return np.asarray(size), np.asarray(prose)


@cython.cfunc
def _add_likeness(
    rows: c.Matrix, document: Document, slot: Indices, block: Indices, prose: Column
) -> c.Int:
    """How far each block's words are those of the title, the description and the page's prose.

    Return the block that is most like a headline.
    """
    total = np.bincount(block, minlength=len(prose)) + 1
    description = "".join(document.meta_contents("description", "og:description")[:1])
    to_title: c.Floats = _add_shared(rows, _LIKENESS, document.title or "", slot, block, total)
    _add_shared(rows, _LIKENESS + 2, description, slot, block, total)
    _add_echo(rows, slot, block, total, prose)
    tag: c.Ints = document.elements.tag[document.blocks.container]
    best: c.Int = 0
    best_score: c.Float = -1
    for row in range(len(tag)):
        linked: c.Float = float(rows[row, _AMOUNT])
        score: c.Float = to_title[row] + 0.7 * (tag[row] == _TOP_HEADING) - linked / 4
        if score > best_score:
            best, best_score = row, score
    return best


@cython.cfunc
def _add_shared(
    rows: c.Matrix, column: c.Int, text: str, slot: c.Ints, block: c.Ints, total: c.Ints
) -> c.Floats:
    stated: c.Ints = slots(words_of(text[:300]), _WORD_BITS - 1)
    is_stated: c.Buffer = bytearray(2 ** (_WORD_BITS - 1))
    for word in range(len(stated)):
        is_stated[stated[word]] = 1
    likeness: c.Floats = np.zeros(len(total))
    for word in range(len(slot)):
        likeness[block[word]] += is_stated[slot[word]]
    for row in range(len(total)):
        rows[row, column + 1] = likeness[row] / total[row]
        likeness[row] = 2 * likeness[row] / (total[row] + max(len(stated), 2))
        rows[row, column] = likeness[row]
    return likeness


@cython.cfunc
def _add_echo(rows: c.Matrix, slot: c.Ints, block: c.Ints, total: c.Ints, prose: c.Floats) -> c.Int:
    weight_of_slot: c.Floats = np.zeros(2 ** (_WORD_BITS - 1))
    for word in range(len(slot)):
        weight_of_slot[slot[word]] += min(prose[block[word]] / 200, 1)
    for word in range(len(slot)):
        elsewhere: c.Float = weight_of_slot[slot[word]] - min(prose[block[word]] / 200, 1)
        rows[block[word], _LIKENESS + 4] += min(elsewhere, 1) / total[block[word]]
    return 0


@cython.cfunc
def _add_form(rows: c.Matrix, document: Document, outline: Outline) -> c.Int:
    blocks = document.blocks
    texts: list[str] = blocks.text
    tag: c.Ints = document.elements.tag
    depth: c.Ints = document.elements.depth
    container: c.Ints = blocks.container
    outermost: c.Ints = outline.element_of_block
    emphasis: c.Floats = blocks.emphasis_length / blocks.length
    is_hidden: c.Mask = blocks.hidden
    first_tag: c.Ints = blocks.first_tag
    last_tag: c.Ints = blocks.last_tag
    for row in range(len(texts)):
        text: str = texts[row]
        kind: c.Int = _KIND_OF_ENDING.get(text[len(text) - 1], 0)
        if kind:
            rows[row, _ENDING + kind - 1] = 1
        kind = _CONTAINER_OF_TAG[tag[container[row]]]
        if kind:
            rows[row, _CONTAINER + kind - 1] = 1
        rows[row, _FORM], rows[row, _FORM + 1] = emphasis[row], is_hidden[row]
        if row:
            gap: c.Float = c.log1p(first_tag[row] - last_tag[row - 1]) / 2
            rows[row, _FORM + 2] = rows[row - 1, _FORM + 3] = gap
        rows[row, _FORM + 4] = c.log1p(max(depth[container[row]] - depth[outermost[row]], 0))
    return 0


@cython.cfunc
def _add_widgets(rows: c.Matrix, document: Document) -> c.Int:
    """Count what stands in each block, or between it and the one before."""
    tag: c.Ints = document.elements.tag
    start_tag: c.Ints = document.elements.markup.start_tags
    last_tag: c.Ints = document.blocks.last_tag
    element: c.Int = 0
    for row in range(len(last_tag)):
        while element < len(tag) and start_tag[element] <= last_tag[row]:
            if _WIDGET_OF_TAG[tag[element]]:
                rows[row, _WIDGET + _WIDGET_OF_TAG[tag[element]] - 1] += 1
            element += 1
        for column in range(_WIDGET, _FORM):
            if rows[row, column]:
                rows[row, column] = c.log1p(rows[row, column])
    return 0


def _add_names(words: WordList, document: Document, outline: Outline, url: str | None) -> None:
    """Add the words of tags, classes and ids, and those that tell the type of the page."""
    elements, node = document.elements, outline.node_of_element
    words.add_tags(elements.tag, node)
    for names in map(elements.attribute, _NAME_ATTRIBUTES):
        if len(names.rows):
            words.add_names(names.markup, names.rows, names.start, names.stop, node)
    page = describe_page(document, url or document.references.canonical).replace("\0", " ")
    bag = 2 * len(document.blocks) + len(outline.start)
    words.add_texts(page.encode(errors="replace") + b"\0", bag, Place.PAGE)
