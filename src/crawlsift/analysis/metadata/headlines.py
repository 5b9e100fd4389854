"""Candidates for the headline: headings, and titles with or without the name of the site."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from crawlsift.analysis.document import tag_code, tag_set
from crawlsift.analysis.metadata.evidence import Evidence
from crawlsift.analysis.metadata.ranking import Ballot, Candidate
from crawlsift.analysis.metadata.wording import letters, plain

SEPARATOR = re.compile(
    r"(\s+[-–—|·•»«›>/~*:]{1,2}\s+|\s*[|｜]\s*|(?<=[^\x00-\u2fff])[-_—]+|_(?=[^\x00-\u2fff]))"
)
_META_NAMES = {
    "og:title": "og",
    "twitter:title": "twitter",
    **dict.fromkeys(("citation_title", "dc.title", "dcterms.title", "headline"), "cited"),
    **dict.fromkeys(("title", "parsely-title", "sailthru.title"), "meta"),
}
_LONGEST = 300
_MOST_HEADINGS = 4
_MOST_PARTS = 5
_WORD_STEPS = (1, 2, 3, 5, 9, 15, 24)
_WORD = re.compile(r"\w{3,}")
_PERMALINK = " |¶§🔗\uf0c1"
_H1 = tag_code("h1")
_IS_LESSER_HEADING = tag_set("h2 h3 h4")


def headline_ballot(page: Evidence) -> Ballot:
    ballot = Ballot()
    titles = _titles(page)
    h1_rows = (page.document.elements.tag == _H1).nonzero()[0].tolist() if page.layout.texts else []
    if len(h1_rows) == 1 and _is_a_title(page, text := _heading(page, h1_rows[0]), titles):
        return ballot.settled_on(Candidate(text, block=page.layout.block_of(h1_rows[0])))
    _add_headings(page, ballot, h1_rows)
    for title, sources in titles.items():
        _add_title(page, ballot, title, sources)
    _add_other_blocks(page, ballot)
    words_of_titles = set(_WORD.findall(" ".join(titles).lower()))
    has_h1 = any("h1" in candidate.features for candidate in ballot.candidates.values())
    for key, candidate in ballot.candidates.items():
        _describe(page, key, candidate, words_of_titles)
        if candidate.block is None:
            candidate.features.add(f"unseen, with h1 {has_h1}")
    _relate(ballot)
    return ballot


def _titles(page: Evidence) -> dict[str, list[str]]:
    stated = [(f"linked {kind}", texts[0]) for kind, texts in page.linked.stated("headline")][:2]
    stated += [(source, t) for name, source in _META_NAMES.items() for t in page.contents(name)]
    stated.append(("title", plain(page.document.title or "").strip(" -–|:")))
    titles: dict[str, list[str]] = {}
    for source, title in stated:
        if 0 < len(title) <= _LONGEST:
            titles.setdefault(title, []).append(source)
    return titles


def _is_a_title(page: Evidence, heading: str, titles: dict[str, list[str]]) -> bool:
    """Whether some title is this heading, alone or with a shorter name after it."""
    rests = [title[len(heading) :] for title in titles if title.startswith(heading)]
    is_title = any(
        not rest or (len(rest) < len(heading) and SEPARATOR.match(rest)) for rest in rests
    )
    return is_title and heading.count(" ") > 1 and not page.is_site(letters(heading))


def _add_title(page: Evidence, ballot: Ballot, title: str, sources: list[str]) -> None:
    for text, cut in _cuts(page, title):
        if key := letters(text):
            features = [f"{source} {cut}" for source in sources]
            ballot.add(key, text, (*features, "in a title", f"title cut {cut}"))


def _cuts(page: Evidence, title: str) -> Iterator[tuple[str, str]]:
    """Yield a title, and what is left of it before and after each separator."""
    parts = SEPARATOR.split(title, _MOST_PARTS)
    if len(parts) == 1:
        yield title, "plain"
        return
    has_site = any(page.is_site(letters(part)) for part in (parts[0], parts[-1]))
    yield title, "with site" if has_site else "with bar" if "|" in title else "whole"
    for index in range(1, len(parts), 2):
        before, after = "".join(parts[:index]), "".join(parts[index + 1 :])
        if page.is_site(letters(after)):
            yield before, "before site"
        elif page.is_site(letters(before)):
            yield after, "after site"
        else:
            yield before, "longer start" if len(before) > len(after) else "shorter start"
            yield after, "longer end" if len(before) < len(after) else "shorter end"


def _add_headings(page: Evidence, ballot: Ballot, rows: list[int]) -> None:
    layout, tags = page.layout, page.document.elements.tag
    if not layout.texts:
        return
    start = page.document.blocks.container.item(layout.first)
    for number, row in enumerate(_around(rows, start, _MOST_HEADINGS, 2)):
        rank = "only h1" if len(rows) == 1 else f"h1 number{min(number, 2)}"
        if not _add_heading(page, ballot, row, ("h1", rank)):
            continue
        # A kicker or a subtitle often shares the heading with the headline.
        if len(pieces := layout.pieces(layout.block_of(row))) > 1:
            longest = max((text for text, _ in pieces), key=len)[:_LONGEST]
            ballot.add(letters(longest), longest, ("longest in h1",), layout.block_of(row))
    lesser = _IS_LESSER_HEADING[tags].nonzero()[0].tolist()
    for row in _around(lesser, start, 1 if rows else 3, 0 if rows else 1):
        _add_heading(page, ballot, row, (f"lesser heading, with h1 {bool(rows)}",))


def _around(rows: list[int], start: int, before: int, after: int) -> list[int]:
    index = bisect_left(rows, start + 1)
    return rows[max(0, index - before) : index + after]


def _heading(page: Evidence, row: int) -> str:
    layout = page.layout
    text = layout.text_of(row).rstrip(_PERMALINK)
    # The "#" of a permalink is an element of its own, and that of "C#" is not.
    if text.endswith("#") and any(piece == "#" for piece, _ in layout.pieces(layout.block_of(row))):
        return text[:-1].rstrip()
    return text


def _add_heading(page: Evidence, ballot: Ballot, row: int, features: tuple[str, ...]) -> bool:
    layout = page.layout
    text = _heading(page, row)
    if not (key := letters(text)) or len(text) > _LONGEST:
        return False
    block = layout.block_of(row)
    _add_seen(page, ballot.add(key, text, features, block), row, block)
    return True


def _add_seen(page: Evidence, candidate: Candidate, row: int, block: int) -> None:
    layout, blocks = page.layout, page.document.blocks
    candidate.features.update(layout.surroundings(row), layout.position(block)[1::2])
    if blocks.link_length[block]:
        candidate.features.add("linked")
    # Of two equal headings, the one nearer to the text is where its byline is.
    if candidate.block is None or candidate.block < block <= layout.first:
        candidate.block = block


def _add_other_blocks(page: Evidence, ballot: Ballot) -> None:
    """Find the titles on the page, in whatever element."""
    layout = page.layout
    start = max(0, layout.first - 40)
    before_text = layout.texts[start : layout.first + 5][::-1]
    for candidate in ballot.candidates.values():
        if candidate.block is None and candidate.value in before_text:
            block = start + len(before_text) - 1 - before_text.index(candidate.value)
            candidate.features.add("seen elsewhere")
            _add_seen(page, candidate, page.document.blocks.container.item(block), block)


def _describe(page: Evidence, key: str, candidate: Candidate, words_of_titles: set[str]) -> None:
    features, text = candidate.features, candidate.value
    count = text.count(" ") + 1 if text[0] < "\u2e80" else len(text) // 2
    features.add(f"words{bisect_left(_WORD_STEPS, count)}")
    if page.is_site(key):
        features.add(f"is the site, at home {page.is_home}")
    if text.endswith(("…", "...")):
        features.add("cut short")
    words = _WORD.findall(text.lower())
    if "in a title" not in features:
        shared = sum(map(words_of_titles.__contains__, words))
        features.add(f"shares with titles{4 * shared // max(len(words), 1)}")
    elif candidate.block is not None:
        features.add("h1 in a title" if "h1" in features else "seen and in a title")
        if "longest in h1" in features:
            features.add("piece of h1 in a title")
    in_path = sum(map(page.path.lower().__contains__, words))
    features.add(f"shares with path{3 * in_path // max(len(words), 1)}")


def _relate(ballot: Ballot) -> None:
    for key, outer in ballot.candidates.items():
        for other, inner in ballot.candidates.items():
            if other in key and other != key and 3 * len(other) > len(key):
                inner.features.add(f"part of {_standing(outer)}")
                outer.features.add(f"{_standing(outer)} holds {_standing(inner)}")


def _standing(candidate: Candidate) -> str:
    return "h1" * ("h1" in candidate.features) + "title" * ("in a title" in candidate.features)
