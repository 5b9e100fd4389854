"""Whether two similar pages are the same page.

How much differs does not settle that: two decisions of a court may differ in one word, and an
article under another site's banner in fifty. So what each site puts around a text is set aside, and
what is left must agree word for word.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple
from zlib import crc32

from crawlsift.analysis.site_frame import SiteFrame, Words, title_segments
from crawlsift.analysis.template import is_label, split_off_template
from crawlsift.analysis.volatile import WORD, lasting_words, without_echo
from crawlsift.page import Page
from crawlsift.urls import split, web_url, without_www

FrameOf = Callable[[Page], SiteFrame]

LONGEST_CAPTION = 400
"""Up to this length a text may be a mere caption, and its title and pictures are the page."""

_MOST_DIFFERING_LINES = 200
_MOST_ADDED = 0.25
"""As a share of the text that both have."""
_LEAST_SHARED = 0.4
# A line is at the edge if no more than a headline and a date lie further out.
_WIDTH_OF_THE_EDGE = 160
# Further in, or in a paragraph, "12 visits" and "served on 3 May" are what the page has to say.
_LINES_WITH_STAMPS, _LONGEST_LINE_WITH_A_STAMP = 4, 200
_WORD_OR_SIGN = re.compile(rf"{WORD.pattern}|[+#*=%$€£¥₽<>]|(?<!\w)-(?=\d)|(?<=\w)-(?![\w-])")
_SHORTEST_LANDMARK, _PLACES_OF_LANDMARKS = 80, (0.35, 0.5, 0.65)
_WORDS_OF_A_VIEW = frozenset(
    {"print", "printer", "printable", "friendly", "version", "view", "mobile", "amp", "mirror"}
    | {"druckversion", "druckansicht", "imprimable", "imprimir", "stampa", "версия", "печати"}
)
_VIEWS_IN_URLS = _WORDS_OF_A_VIEW - {"friendly", "version", "view", "mirror"}


class _Line(NamedTuple):
    """One that the other page lacks."""

    text: str
    words: Words
    is_at_edge: bool


def are_duplicates(
    one: Page,
    other: Page,
    *,
    is_canonical: bool = False,
    pictures_differ: bool = False,
    frame_of: FrameOf = lambda _: SiteFrame(),
    banners: Container[str] = (),
) -> bool:
    """``is_canonical``: one of them names the other so, which is a hint but no proof.

    ``frame_of`` is called only if the answer depends on what the sites repeat.
    ``banners``: further lines of their frames, which their texts seldom show.
    """
    if not (one.text and other.text):
        return False
    pair = _Pair(one, other, frame_of, banners, is_canonical=is_canonical)
    if pictures_differ and (pair.is_short or not (pair.is_across_hosts or pair.is_view)):
        return False
    return pair.has_one_title() and (one.text == other.text or pair.has_one_text())


def have_other_pictures(page: Page, pictures: int, others: int) -> bool:
    """Compare two ``Analysis.pictures``. Beside more than a caption, 0 may mean "not noted"."""
    is_caption = len(page.text or "") < LONGEST_CAPTION
    return pictures != others and (is_caption or 0 not in (pictures, others))


def landmarks(text: str) -> tuple[int, ...]:
    """Hash some lines from the middle, by which copies find each other under any banner."""
    lines = set()
    for share in _PLACES_OF_LANDMARKS:
        place = int(share * len(text))
        end = text.find("\n", place)
        lines.add(text[text.rfind("\n", 0, place) + 1 : end if end >= 0 else None])
    long = (line.encode(errors="replace") for line in lines if len(line) >= _SHORTEST_LANDMARK)
    return tuple(sorted(len(line) << 32 | crc32(line) for line in long))


class _Pair:
    def __init__(
        self,
        one: Page,
        other: Page,
        frame_of: FrameOf,
        banners: Container[str],
        *,
        is_canonical: bool,
    ) -> None:
        self._banners = banners
        self._pages, self._frame_of, self._is_canonical = (one, other), frame_of, is_canonical
        self._titles = [title_segments(without_echo(p.title or "", p.url)) for p in self._pages]
        self.is_across_hosts = _host(one) != _host(other)
        self.is_short = min(len(one.text or ""), len(other.text or "")) < LONGEST_CAPTION

    @property
    def is_view(self) -> bool:
        """Whether the title or URL of one says that it is for printers or telephones."""
        titles = (set(chain(*title)) for title in self._titles)
        urls = (set(WORD.findall((page.url or "").lower())) for page in self._pages)
        views = (set.symmetric_difference(*words) & _VIEWS_IN_URLS for words in (titles, urls))
        return any(views)

    def has_one_title(self) -> bool:
        own, others = ([w for w in chain(*t) if w not in _WORDS_OF_A_VIEW] for t in self._titles)
        if own == others or not all(self._titles):
            return True
        first, second = map(set, self._titles)
        if not (self.is_across_hosts and first & second):
            return False
        if first <= second or second <= first:
            return True
        return not self.is_short and all(map(self._added_names, (0, 1)))

    def has_one_text(self) -> bool:
        difference = self._difference()
        if difference is None:
            return False
        shared, sides = difference
        if not any(sides):
            return True
        is_small_addition = not all(sides) and _size(chain(*sides)) <= _MOST_ADDED * shared
        if is_small_addition and (self._is_canonical or self.is_view):
            return True
        if not all(line.is_at_edge for line in chain(*sides)):
            return False
        if any(shared < _LEAST_SHARED * (shared + _size(side)) for side in sides):
            return False
        own, others = (self._without_template(side, lines) for side, lines in enumerate(sides))
        if not self.is_across_hosts:
            return not (own or others)
        return self._are_frames(own, others, shared)

    def _difference(self) -> tuple[int, list[list[_Line]]] | None:
        """Return the size of what both have and each one's other lines, if the order agrees."""
        texts = [list(filter(None, (page.text or "").splitlines())) for page in self._pages]
        differing = set(texts[0]) ^ set(texts[1])
        if len(differing) > _MOST_DIFFERING_LINES:
            return None
        # One page may show the headline that the other has only in its title.
        headlines = {*self._titles[0]} & {*self._titles[1]} | {()}
        keyed = [
            [(key, line) for key, line in _keyed(page, lines, differing) if key not in headlines]
            for page, lines in zip(self._pages, texts, strict=True)
        ]
        keys = [[key for key, _ in lines] for lines in keyed]
        if list(chain(*keys[0])) == list(chain(*keys[1])):
            return 0, [[], []]
        common = set(keys[0]) & set(keys[1])
        if [key for key in keys[0] if key in common] != [key for key in keys[1] if key in common]:
            return None
        shared = sum(len(line) for key, line in keyed[0] if key in common)
        return shared, [_lines_outside(common, lines, shared) for lines in keyed]

    def _without_template(self, side: int, lines: list[_Line]) -> list[_Line]:
        if not lines:
            return []
        page = self._pages[side]
        _, blocks = split_off_template(page.text or "", self._frame_of(page).template)
        repeated = {line for block in blocks for line in block.splitlines()}
        return [line for line in lines if line.text not in repeated]

    def _are_frames(self, own: list[_Line], others: list[_Line], shared: int) -> bool:
        """Whether these lines are what two sites put around one text."""
        hosts = (tuple(WORD.findall(_host(page))) for page in self._pages)
        names = {*self._added_names(0), *self._added_names(1), *filter(None, hosts)}
        words_of_names = set(chain(*names))
        for line in own:
            for twin in others:
                is_edit = _have_one_wording(line.words, twin.words)
                if is_edit and not set(line.words) ^ set(twin.words) <= words_of_names:
                    return False
        frames = list(map(self._frame_of, self._pages))
        own, others = ([x for x in side if x.text not in self._banners] for side in (own, others))
        unexplained = [
            [x for x in lines if not (frame.has_line_like(x.text) or _mentions(x.words, names))]
            for lines, frame in zip((own, others), frames, strict=True)
        ]
        # Of a site with few pages, any line may be one that it repeats. A sentence that a
        # well-known site has only here is a correction or an update.
        return not all(unexplained) and all(
            _size(lines) <= _MOST_ADDED * shared
            and (not frame.is_known or all(is_label(line.text) for line in lines))
            for lines, frame in zip(unexplained, frames, strict=True)
        )

    def _added_names(self, side: int) -> set[Words]:
        """Return the segments that only one title has, as far as they can be its site's name."""
        added = set(self._titles[side]) - set(self._titles[1 - side])
        frame = self._frame_of(self._pages[side])
        return added & frame.names if frame.is_known else added


def _host(page: Page) -> str:
    url = web_url(page.url or "")
    return without_www(split(url).host) if url else ""


def _keyed(page: Page, lines: list[str], differing: set[str]) -> Iterator[tuple[Words, str]]:
    """Yield each line with what it is compared by. Only differing ones are worth taking apart."""
    for index, line in enumerate(lines):
        is_outer = min(index, len(lines) - 1 - index) < _LINES_WITH_STAMPS
        if line not in differing:
            yield (line,), line
        elif is_outer and len(line) <= _LONGEST_LINE_WITH_A_STAMP:
            yield lasting_words(without_echo(line, page.url)), line
        else:
            yield tuple(_WORD_OR_SIGN.findall(without_echo(line, page.url).lower())), line


def _lines_outside(
    common: set[Words], lines: Sequence[tuple[Words, str]], shared: int
) -> list[_Line]:
    found, before = [], 0
    for words, line in lines:
        if words in common:
            before += len(line)
        else:
            found.append(_Line(line, words, min(before, shared - before) <= _WIDTH_OF_THE_EDGE))
    return found


def _have_one_wording(line: Words, other: Words) -> bool:
    """Numbers aside, since they are what differs between two rows of a table."""
    own, others = ({word for word in words if word.isalpha()} for words in (line, other))
    return 2 * len(own & others) >= max(len(own), len(others))


def _mentions(words: Words, names: Iterable[Words]) -> bool:
    line = f" {' '.join(words)} "
    return any(f" {' '.join(name)} " in line for name in names)


def _size(lines: Iterable[_Line]) -> int:
    return sum(len(line.text) for line in lines)
