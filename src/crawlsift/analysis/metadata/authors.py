"""Candidates for the authors: those that markup states, and those of the bylines."""

import re
from collections.abc import Iterator
from functools import lru_cache

from crawlsift.analysis.metadata.bylines import Bylines, add_names
from crawlsift.analysis.metadata.evidence import Evidence
from crawlsift.analysis.metadata.names import credit_in, is_person, names_in, stated_names
from crawlsift.analysis.metadata.ranking import Ballot, Candidate
from crawlsift.analysis.metadata.wording import letters, plain

_META_NAME = re.compile(r"(?:authors?|(?<!twitter:)(?<!verse:)creator|^byl|byline)(?:[._]?name)?$")
_TEAM = re.compile(
    r"team|staff|reda[kc]|editor|news|media|press|online|gmbh|magazin|\binc\b|\.\w\w"
)
_OF_A_WORK = frozenset({"linked article", "meta citation"})
_MARKED = frozenset({"own author", "near author", "own byline", "near byline"})
_MOST_STATED = 10


def author_ballot(page: Evidence, date: Candidate | None) -> Ballot:
    ballot = Ballot()
    for source, names in _stated(page):
        if names and len(ballot.candidates) < _MOST_STATED:
            candidate = add_names(ballot, names, [source, "stated"])
            # Templates put the publisher, or whoever built the site, into the plain meta tag.
            is_somebody = _shape(page, candidate) in ("person", "word") and source != "meta twitter"
            candidate.is_declared |= source in _OF_A_WORK or (is_somebody and not page.is_home)
    _drop_parts_of_declared(ballot)
    if len(ballot.candidates) == 1:
        (only,) = ballot.candidates.values()
        if not _OF_A_WORK.isdisjoint(only.features) and _shape(page, only) == "person":
            return ballot.settled_on(only)
    # The bylines of a home page are those of its teasers, unless it is one dated text.
    if page.layout.texts and (date or not page.is_home):
        Bylines(page, ballot, date).read()
        _drop_parts_of_declared(ballot)
    _compare(page, ballot)
    ballot.none.update(page.traits, [f"page has a date {date is not None}"])
    return ballot


def _stated(page: Evidence) -> Iterator[tuple[str, list[str]]]:
    for name in ("author", "creator") if page.is_one_work else ():
        for kind, values in page.linked.stated(name):
            names = [name for value in values for name in stated_names(value, is_citation=False)]
            yield f"linked {kind}", names
    by_tag: dict[str, list[str]] = {}
    for tag, content in page.meta:
        if _is_for_authors(tag[:60]):
            names = stated_names(plain(content), is_citation="citation" in tag or tag[:2] == "dc")
            by_tag.setdefault(tag, []).extend(names)
    for tag, names in by_tag.items():
        source = tag if tag == "author" else "citation" if "citation" in tag else "other"
        yield f"meta {source}", names
    if any(map(credit_in, page.contents("twitter:label1"))):
        yield "meta twitter", names_in(next(page.contents("twitter:data1"), ""), is_stated=True)


@lru_cache(maxsize=1024)
def _is_for_authors(tag: str) -> bool:
    return bool(_META_NAME.search(tag)) and not tag.startswith("smartbanner")


def _drop_parts_of_declared(ballot: Ballot) -> None:
    """Some tags, and each link of a byline, name just one of several authors."""
    for key, whole in list(ballot.candidates.items()):
        if whole.is_declared and " " in key and all(map(is_person, whole.value.split("; "))):
            for part in filter(None, (ballot.candidates.pop(name, None) for name in key.split())):
                whole.features |= part.features - {"names1"}


def _shape(page: Evidence, candidate: Candidate) -> str:
    first = candidate.value.partition(";")[0]
    if page.is_site(letters(first)):
        return "site"
    if _TEAM.search(first.lower()):
        return "team"
    return "person" if is_person(first) else "phrase" if " " in first else "word"


def _compare(page: Evidence, ballot: Ballot) -> None:
    is_stated = any(candidate.is_declared for candidate in ballot.candidates.values())
    title = (page.document.title or "").lower()
    for key, candidate in ballot.candidates.items():
        features, shape = candidate.features, _shape(page, candidate)
        first = candidate.value.partition(";")[0]
        features.update((shape, f"words{min(first.count(' '), 3)}"))
        features.update([f"{shape} {how}" for how in ("stated", "after credit") if how in features])
        traits = {
            f"lower {shape}": first[0].islower(),
            "digits": any(map(str.isdigit, first)),
            "in title": first.lower() in title,
            f"seen, stated {'stated' in features}, of any {is_stated}": "seen" in features,
            f"{shape} marked": not _MARKED.isdisjoint(features),
        }
        features.update([trait for trait, holds in traits.items() if holds])
        for other, longer in ballot.candidates.items():
            if key in other and key != other:
                is_one_of = key in other.split()
                features.add("one of several" if is_one_of else "part of another")
                longer.features.add("several" if is_one_of else "holds another")
