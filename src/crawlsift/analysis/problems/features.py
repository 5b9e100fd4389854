"""What the model sees of a page. Nothing here depends on the page's language, except its terms."""

import re
from itertools import chain, pairwise
from math import sqrt

import numpy as np

from crawlsift.analysis.document import Document, tag_code, tag_set
from crawlsift.analysis.problems.faults import fault_length
from crawlsift.analysis.problems.notices import WORDINGS, NoticeMatch
from crawlsift.analysis.problems.observation import Observation
from crawlsift.analysis.problems.own_content import OwnContent
from crawlsift.analysis.problems.reading import Reading
from crawlsift.analysis.problems.scripts import IS_MEDIA, Scripts
from crawlsift.analysis.problems.skim import Passage, Place, Skim
from crawlsift.page import Kind

_MOST_TERM_WORDS = 70
_PARAGRAPH_LENGTH = 100
_BLOCKS_OF_A_SECTION = 10
_IS_FRAME = tag_set("frame iframe")
_IS_HEADING = tag_set("h1 h2 h3 h4")
_PHOTO = re.compile(rb"\.(?:jpe?g|webp|avif)\b", re.IGNORECASE)
_PRICE = re.compile(r"[$€£¥₽] ?\d|\d ?(?:[€₽円元]|zł|руб|EUR\b)")
_MARKUP_WORDS = {
    Kind.ERROR: frozenset({"404", "error", "notfound", "errorpage", "maintenance", "found"}),
    Kind.CAPTCHA: frozenset({"captcha", "challenge", "recaptcha", "turnstile", "verification"}),
    Kind.PLACEHOLDER: frozenset({"soon", "comingsoon", "construction", "parking", "parked"}),
    Kind.LOGIN_WALL: frozenset({"login", "signin", "logon", "loginform", "auth", "paywall"}),
    Kind.UNRENDERED: frozenset({"loading", "loader", "spinner", "preloader", "splash", "bundle"}),
}
_CUES = sorted({cue for w in WORDINGS.values() for cue in (*w.claims, *w.support)})


def measure(observation: Observation, reading: Reading, markup: list[str]) -> dict[str, float]:
    """Return the page's features by name, always the same names in the same order."""
    skim, forms = observation.skim, observation.forms
    features = _shape(observation.subject.document, skim) | _scripts(observation.scripts)
    features |= _own_content(observation.own_content, skim)
    features |= {
        "password_fields": forms.password_fields,
        "asks_for_password": forms.password_fields > 0,
        "text_fields": forms.text_fields,
        "text_areas": forms.text_areas,
        "captcha_widget": forms.captcha is not None,
        "fault_share": fault_length(observation.faults, skim) / (skim.shown_length + 1),
        "explains_in_title": _explains(skim, Place.TITLE) or _explains(skim, Place.HEADING),
        "own_words_in_headline": _own_words_in_headline(skim),
        "own_words_in_text": sum(map(_own_words, _at(skim, Place.TEXT))),
        "names_a_day": _names_a_day(observation, reading),
        "names_a_price": any(_PRICE.search(p.text[:200]) for p in _at(skim, Place.TEXT)),
        "explains_in_text": _explains(skim, Place.TEXT),
    }
    features |= {f"says.{cue}": cue in skim.cues for cue in _CUES}
    for kind, notices in observation.notices.items():
        firm = [notice for notice in notices if notice.is_firm]
        passages = [notice.passage for notice in sorted(firm, key=lambda each: -each.clarity)]
        of_kind = _wording(firm, skim, kind) | _meaning(reading, kind)
        of_kind |= _surroundings([*passages, *reading.meaning(kind)], observation)
        of_kind["hints"] = len(notices)
        of_kind["signature"] = kind in observation.signatures
        of_kind["markup"] = len(_MARKUP_WORDS[kind].intersection(markup))
        features |= {f"{kind}.{name}": value for name, value in of_kind.items()}
    return features


def terms_by_place(skim: Skim, markup: list[str]) -> list[list[str]]:
    """Return the distinct words and word pairs of title, headings, text and markup."""
    terms: dict[Place, list[str]] = {Place.TITLE: [], Place.HEADING: [], Place.TEXT: []}
    for passage in skim.passages:
        gathered = terms.get(passage.place, terms[Place.TEXT])
        if len(gathered) < 2 * _MOST_TERM_WORDS:
            gathered += [*passage.words, *map(" ".join, pairwise(passage.words))]
    return [*(list(dict.fromkeys(gathered)) for gathered in terms.values()), markup]


def term_value(terms: list[str]) -> float:
    """A word says more in a passage of three words than in one of a hundred."""
    return 2 / sqrt(len(terms) + 4)


def _shape(document: Document, skim: Skim) -> dict[str, float]:
    prose = skim.length * skim.is_prose
    tags, containers = document.elements.tag, document.blocks.container
    is_paragraph, parents = tags[containers] == tag_code("p"), document.elements.parent[containers]
    return {
        "shown_length": skim.shown_length,
        "prose_length": skim.prose_length,
        "paragraph_length": int(prose[prose >= _PARAGRAPH_LENGTH].sum()),
        "article_length": int(np.bincount(parents, prose * is_paragraph, minlength=1).max()),
        "is_dated": bool(document.meta_contents("article:published_time"))
        or tag_code("time") in tags,
        "quoted_length": int(skim.length @ skim.is_quoted),
        "headings": int(np.count_nonzero(_IS_HEADING[tags[containers]] & skim.is_shown)),
        "links": len(document.references.links),
        "media": int(np.count_nonzero(IS_MEDIA[tags])),
        "photos": _count_photos(document),
        "frames": int(np.count_nonzero(_IS_FRAME[tags])),
        "is_frameset": tag_code("frameset") in tags[:3],
    }


def _count_photos(document: Document) -> int:
    """A shell has its logo and its spinner, but those are seldom photographs."""
    sources = document.elements.attribute("src")
    return len(_PHOTO.findall(b" ".join(sources.values(sources.rows[:50], longest=300))))


def _scripts(scripts: Scripts) -> dict[str, float]:
    return {
        "scripts": scripts.count,
        "script_sources": scripts.sources,
        "mount_point": scripts.mount_point is not None,
        "empty_main": scripts.has_empty_main,
        "unfilled_share": scripts.unfilled_share,
        "reloads_with_cookie": scripts.reloads_with_cookie,
    }


def _own_content(own: OwnContent | None, skim: Skim) -> dict[str, float]:
    return {
        "own_prose_length": own.prose_length if own else skim.prose_length,
        "own_link_length": own.link_length if own else -1,
        "own_pictures": own.pictures if own else -1,
        "own_players": own.players if own else -1,
    }


def _wording(notices: list[NoticeMatch], skim: Skim, kind: Kind) -> dict[str, float]:
    """What the lexicon finds."""
    features: dict[str, float] = {}
    for place in Place:
        here = [notice for notice in notices if notice.passage.place is place]
        features[f"{place}_strength"] = max((notice.strength for notice in here), default=0)
        features[f"{place}_clarity"] = max((notice.clarity for notice in here), default=0)
    wording = WORDINGS[kind]
    strengths = wording.claims | wording.support if notices else {}
    return features | {
        "strength": max((notice.strength for notice in notices), default=0),
        "clarity": max((notice.clarity for notice in notices), default=0),
        "total_strength": sum(strengths.get(cue, 0) for cue in skim.cues),
        "places": len({notice.passage.place for notice in notices if notice.clarity >= 1}),
    }


def _meaning(reading: Reading, kind: Kind) -> dict[str, float]:
    """What the model of meanings finds."""
    best = dict.fromkeys(Place, 0.0)
    meant = read = 0.0
    for passage, chance in zip(reading.passages, reading.chances[kind], strict=True):
        best[passage.place] = max(best[passage.place], chance)
        if passage.place is not Place.ASIDE:
            meant, read = meant + chance * len(passage.words), read + len(passage.words)
    shown = sorted([best[Place.TITLE], best[Place.HEADING], best[Place.TEXT]])
    return {f"{place}_meaning": chance for place, chance in best.items()} | {
        "meaning": shown[2],
        "second_meaning": shown[1],
        "summed_meaning": sum(reading.chances[kind]),
        "mean_meaning": meant / max(read, 1),
    }


def _surroundings(notices: list[Passage], observation: Observation) -> dict[str, float]:
    """How much else the page says, and where that stands to its clearest notice."""
    skim, document = observation.skim, observation.subject.document
    in_body = {passage.row: passage for passage in notices if passage.row >= 0}
    other_prose = skim.prose_besides(list(in_body.values()))
    row = next(iter(in_body), 0)
    parents = document.elements.parent[document.blocks.container]
    beside = other_prose[parents == parents[row]] if in_body else other_prose
    following = other_prose[row:][skim.is_prose[row:]][:_BLOCKS_OF_A_SECTION]
    headings = [passage.row for passage in _at(skim, Place.HEADING)]
    return {
        "share": 1 - int(other_prose.sum()) / skim.prose_length if skim.prose_length else 0,
        "other_prose": int(other_prose.sum()),
        "prose_before": int(other_prose[:row].sum()),
        "text_beside": int(beside.sum()),
        "prose_beside": int(beside[beside >= _PARAGRAPH_LENGTH].sum()),
        "prose_after": int(following.sum()),
        "is_banner": bool(in_body and headings) and max(in_body) < headings[0],
    }


def _own_words_in_headline(skim: Skim) -> int:
    """Where title and heading agree on a subject, how much of it no notice would say."""
    count = max(map(_own_words, skim.headlines()), default=0)
    return count if count > 1 else 0  # Forums head every notice with "Information".


def _names_a_day(observation: Observation, reading: Reading) -> bool:
    """Only in or right after a notice: many a footer has the opening hours."""
    notices = chain.from_iterable(observation.notices.values())
    rows = {
        passage.row for passage in (*(n.passage for n in notices), *reading.meaning(Kind.ERROR))
    }
    days = observation.skim.saying("day")
    return any(day.row in rows or (day.row > 0 and day.row - 1 in rows) for day in days)


def _own_words(passage: Passage) -> int:
    return max(0, len(passage.words) - sum(passage.cues.values()))


def _at(skim: Skim, place: Place) -> list[Passage]:
    return [passage for passage in skim.passages if passage.place is place]


def _explains(skim: Skim, place: Place) -> bool:
    """Only the first heading counts: the later ones of an error page are often teasers."""
    passages = _at(skim, place)
    read = passages[:1] if place is Place.HEADING else passages
    return any("explainer" in passage.cues for passage in read)
