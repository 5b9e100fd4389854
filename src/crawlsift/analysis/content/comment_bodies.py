"""What readers wrote in a thread of comments, without its bylines, buttons, forms and rules."""

import re
from collections import Counter

import numpy as np

from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.content.cues import Cue
from crawlsift.analysis.content.reasons import DropReason
from crawlsift.analysis.content.words import Place, bags_with, words_of
from crawlsift.analysis.document import Indices, Mask, tag_set

_BODY_NAMES = Place.NAME.mark(words_of("content text body message byuser"))
_BYLINE_NAMES = Place.NAME.mark(
    words_of("author autor user username name avatar meta metadata info date datum time timestamp")
)
_FRAME_NAMES = Place.NAME.mark(
    words_of("form respond login recent latest akismet policy rules pingback trackback")
)
_CONTROL_NAMES = Place.NAME.mark(
    words_of("title header heading footer action actions vote votes rating count like likes report")
)
_IS_CONTROL = tag_set("button label select textarea legend nav h1 h2 h3 h4")
_IS_BYLINE = tag_set("time cite header footer")
_TIME = re.compile(
    r"""\d:\d\d | \d[./-]\d\d?[./-]\d | \d,?\ 20\d\d | \d\.?\ \w+\.?\ 20\d\d | \d[月日]
      | \ ago\b | \b(?:vor|hace|il\ y\ a)\ \d | назад | temu | [天时時钟分]前""",
    re.VERBOSE,
)
_LONGEST_BYLINE = 80
_FARTHEST_TEXT = 4
_DIGITS = re.compile(r"\d+")
# A short line that comes more often is the template's: "Rating: 3", "Show more".
_MOST_ALIKE = 3


def what_readers_wrote(page: Candidates, threads: Mask, reasons: Indices) -> Mask:
    """A comment has a byline or a time beside it, which the site's own words in a thread lack."""
    if not threads.any():
        return threads
    elements, blocks = page.document.elements, page.document.blocks
    body, byline, frame, control = (
        _innermost_named(page, names, threads)
        for names in (_BODY_NAMES, _BYLINE_NAMES, _FRAME_NAMES, _CONTROL_NAMES)
    )
    is_short = page.features.size < _LONGEST_BYLINE
    is_open = threads & (frame <= body) & (reasons != DropReason.HIDDEN)
    is_open &= reasons != DropReason.REPEATED_ON_THE_PAGE
    is_open &= ~elements.inherit(_IS_CONTROL[elements.tag])[blocks.element]
    is_stamp = _IS_BYLINE[elements.tag[blocks.element]] | _IS_BYLINE[page.tag]
    is_stamp |= (byline > 0) & (byline >= body)
    for row in (is_open & is_short & ~is_stamp).nonzero()[0].tolist():
        is_stamp[row] = _is_time(blocks.text[row])
    is_stamp &= is_open & is_short
    is_label = (page.features.cue == Cue.COMMENTS) | (control > 0) & (control >= body)
    is_text = is_open & ~is_stamp & ~(is_short & (is_label | (page.linked > 0.5)))
    lines = {row: _DIGITS.sub("", blocks.text[row]) for row in (is_text & is_short).nonzero()[0]}
    counts = Counter(lines.values())
    is_text[[row for row, line in lines.items() if not line or counts[line] > _MOST_ALIKE]] = False
    return _beside_stamps(page, is_text, is_stamp)


def _is_time(line: str) -> bool:
    """A sentence may name a time too."""
    return _TIME.search(line) is not None and not line.endswith((".", "!", "?", "。"))


def _innermost_named(page: Candidates, names: np.ndarray, threads: Mask) -> Indices:
    """Return for each block a number that is the larger the closer such a name stands, or 0."""
    features, outline = page.features, page.features.outline
    count = len(threads)
    closeness = np.zeros(count, dtype=np.intp)
    bags = bags_with(names, features.words, features.bags)
    for section in (bag - count for bag in bags if bag >= count):
        start, stop = outline.start[section], outline.stop[section]
        if threads[start] and threads[stop - 1]:
            closeness[start:stop] = section
    closeness[[bag for bag in bags if bag < count]] = len(outline.start)
    return closeness


def _beside_stamps(page: Candidates, is_text: Mask, is_stamp: Mask) -> Mask:
    """Keep the text of each entry: the innermost section around a stamp that also holds text."""
    outline = page.features.outline
    start, stop, parent = outline.start.tolist(), outline.stop.tolist(), outline.parent.tolist()
    texts_before = np.append(0, is_text.cumsum()).tolist()
    in_entry = np.zeros_like(is_text)
    stamps = is_stamp.nonzero()[0]
    for stamp, entry in zip(
        stamps.tolist(), outline.section_of_block[stamps].tolist(), strict=True
    ):
        while entry and texts_before[start[entry]] == texts_before[stop[entry]]:
            entry = parent[entry]
        first = max(stamp - _FARTHEST_TEXT, start[entry])
        if texts_before[first] < texts_before[min(stamp + _FARTHEST_TEXT + 1, stop[entry])]:
            in_entry[start[entry] : stop[entry]] = True
    return is_text & in_entry
