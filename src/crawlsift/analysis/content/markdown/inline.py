"""One passage as Markdown: its words with their emphasis, code, links, formulas and pictures."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby

from crawlsift.analysis.content.markdown.delimiters import Delimiters
from crawlsift.analysis.content.markdown.escaping import destination, escaped
from crawlsift.analysis.content.markdown.passages import Passage
from crawlsift.analysis.content.markdown.pictures import Picture
from crawlsift.analysis.content.markdown.spans import Form, Span, spelled
from crawlsift.analysis.content.markdown.tree import HEADINGS, Tree
from crawlsift.media import guess_role
from crawlsift.page import Role

_CALLED_MATH = re.compile(r"(?<![a-z])(?:math|arithmatex|katex|(?:la)?tex|formula\w*)(?![a-z])")
_ANCHORS = ("¶", "#", "§", "\u200b")


class InlineWriter:
    def __init__(self, tree: Tree, pictures: dict[int, Picture], *, no_links: bool) -> None:
        self._tree, self._no_links = tree, no_links
        markup = tree.elements.markup
        self._pictures = {int(markup.start_tags[e]): (e, p) for e, p in pictures.items()}
        self._code = tree.nearest(tree.tagged("code") | markup.named("tt kbd samp"))
        self._math = tree.nearest(tree.tagged("math"))
        self._is_in_heading = tree.within(HEADINGS)
        self._is_struck = tree.within("del s strike").tolist()
        self._stars = (2 * tree.within("b strong") + tree.within("i em")).tolist()
        self._delimiters = Delimiters(tree.document)
        self._targets: dict[int, str | None] = {0: None}

    def paragraphs(self, passage: Passage) -> list[str]:
        """A formula that is set apart parts its paragraph."""
        parts = groupby(self._spans(passage), lambda span: span.form is Form.DISPLAY)
        groups = [
            group
            for is_display, spans in parts
            for group in ([[span] for span in spans] if is_display else [list(spans)])
        ]
        return list(filter(None, (spelled(group, in_table=False) for group in groups)))

    def line(self, passages: list[Passage], *, in_table: bool, mark: str | None = None) -> str:
        """Line ends stay. ``mark`` replaces all emphasis."""
        spans = [
            span._replace(
                form=Form.FORMULA if span.form is Form.DISPLAY else span.form,
                mark=span.mark if mark is None else mark,
            )
            for passage in passages
            for span in (*self._spans(passage), Span(" "))
        ]
        return spelled(spans, in_table=in_table)

    def words(self, passage: Passage) -> str:
        """Return the bare text of a signature, whose labels only a style sheet parts."""
        tree, words, last = self._tree, [""], 0
        for tag in range(passage.first_tag, passage.last_tag + 1):
            text, owner = tree.runs.after(tag)
            if not text or self._is_anchor(text, tree.link[owner], passage):
                continue
            is_next = owner != last and tree.parent[owner] == tree.parent[last]
            if is_next and words[-1][-1:].isalnum() and text[0].isalnum():
                words.append(" " * (tree.classes(owner) == tree.classes(last)))
            words.append(text)
            last = owner
        return "".join(words).strip()

    def _spans(self, passage: Passage) -> list[Span]:
        spans: list[Span] = []
        for is_text, same in groupby(self._read(passage), lambda pair: pair[0].form is Form.TEXT):
            pairs = list(same)
            spans += self._with_formulas(pairs) if is_text else (span for span, _ in pairs)
        return spans

    def _read(self, passage: Passage) -> Iterator[tuple[Span, int]]:
        tree = self._tree
        for tag in range(passage.first_tag, passage.last_tag + 1):
            if tag in self._pictures:
                element, picture = self._pictures[tag]
                yield self._picture(element, picture), element
            if passage.block is None:
                continue
            text, owner = tree.runs.after(tag)
            if not text or self._is_anchor(text, tree.link[owner], passage):
                continue
            form = Form.CODE if self._code[owner] else Form.TEXT
            if math := self._math[owner]:
                form = Form.DISPLAY if tree.has(math, "display") else Form.FORMULA
            mark = "" if math else self._mark(self._code[owner] or owner)
            yield Span(text, form, mark, self._target(tree.link[owner])), owner

    def _is_anchor(self, text: str, link: int, passage: Passage) -> bool:
        """Definitions and captions have them too."""
        tree = self._tree
        if not link or text.strip() not in _ANCHORS or passage.block is None:
            return False
        is_beside = tree.end[link] == link + 1 and tree.blocks.length[passage.block] > 1
        return bool(is_beside) and tree.attribute(link, "href").startswith("#")

    def _picture(self, element: int, picture: Picture) -> Span:
        target = self._target(self._tree.link[element])
        if picture.url is None:
            return Span(picture.alt, target=target)
        is_enlargement = target is not None and guess_role(target) is Role.ASSET
        markdown = f"![{escaped(picture.alt)}]({destination(picture.url)})"
        return Span(markdown, Form.PICTURE, target=None if is_enlargement else target)

    def _mark(self, element: int) -> str:
        return "~~" if self._is_struck[element] else "*" * int(self._stars[element])

    def _target(self, link: int) -> str | None:
        if self._no_links:
            return None
        if link not in self._targets:
            reference = self._tree.attribute(link, "href")
            is_anchor = reference.startswith("#") and self._is_around_heading(link)
            url = None if is_anchor else self._tree.url(reference)
            self._targets[link] = url and destination(url)
        return self._targets[link]

    def _is_around_heading(self, link: int) -> bool:
        """Or within one."""
        return bool(self._is_in_heading[link : self._tree.end[link]][:2].any())

    def _with_formulas(self, pairs: list[tuple[Span, int]]) -> Iterator[Span]:
        """Delimiters pair up across tags, as where a line break or emphasis got into the TeX."""
        text = "".join(span.text for span, _ in pairs)
        if "\\" not in text and "$" not in text:
            yield from (span for span, _ in pairs)
            return
        is_marked = any(
            _CALLED_MATH.search(self._tree.classes(owner)) and span.text.strip()[:1] in ("\\", "$")
            for span, owner in pairs
        )
        spans = [span for span, _ in pairs]
        starts = [0, *accumulate(len(span.text) for span in spans)]
        position = 0
        for found in self._delimiters.find(text, is_marked=is_marked):
            yield from _slice(spans, starts, position, found.start)
            target = spans[bisect_right(starts, found.start) - 1].target
            yield Span(found.tex, Form.DISPLAY if found.is_display else Form.FORMULA, target=target)
            position = found.stop
        yield from _slice(spans, starts, position, len(text))


def _slice(spans: list[Span], starts: list[int], start: int, stop: int) -> Iterator[Span]:
    for index in range(bisect_right(starts, start) - 1, len(spans)):
        if starts[index] >= stop:
            break
        text = spans[index].text[max(start - starts[index], 0) : stop - starts[index]]
        yield spans[index]._replace(text=text)
