"""Pornographic pages, by what they declare and by the density of their vocabulary.

Labelled pages are too few to learn from, so the weights are set by hand, in log odds.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import exp
from urllib.parse import urlsplit

from crawlsift.analysis.literals import Literals
from crawlsift.analysis.problems.lexicon import Words, find_phrases, words_of
from crawlsift.analysis.problems.observation import Observation
from crawlsift.analysis.problems.skim import quote
from crawlsift.analysis.problems.subject import Subject
from crawlsift.page import Kind, Problem, Severity

_RTA_LABEL = "rta-5042-1996-1400-1577-rta"
# Blog software sets these for any post behind a content warning, such as a romance's review.
_VAGUE_RATINGS = frozenset({"adult", "mature", "restricted", "18+", "adults only"})
_VOCABULARY = frozenset({"explicit", "suggestive", "adult_notice", "age_check"})
_ADULT_ADDRESS = re.compile(
    r"porn|xxx(?!x)|hentai|xvideos|xhamster|xnxx|redtube|chaturbate|livejasmin|bongacams|stripchat"
    r"|brazzers|sexcam|camsex|rtalabel|blowjob|creampie|gangbang|cumshot|\bmilf\b|bdsm"
)
_SEX_IN_A_NAME = re.compile(
    r"porn(?!ic|ogra)|xxx|hentai|fuck|erot[iy][ck]|escort|milf(?!ord)|(?<!es|us|le|ni)se(?:x|ks)(?![tu])"
)
# Billing, advertising and labelling services that cater to the trade, in any language.
_SERVICES = re.compile(
    r"\b(?:ccbill|segpay|verotel|vendo(?:store|support)|epoch|zombaio|rtalabel|asacp|exoclick|exosrv"
    r"|realsrv|magsrv|juicyads|trafficjunky|trafficstars|ero-?advertising|plugrush)\.(?:com|org|net)"
)
_STEMS = Literals(
    stem.encode()
    for stem in (
        *("porn", "erot", " sex", "seks", "nude", "fuck", "2257"),
        *("орно", "секс", "Секс", "нтим", "成人", "色情", "アダルト", "風俗"),
    )
)
_FEWEST_STEMS = 3
_ENDS_OF_A_TEXT = 2000
_ADULT_ENDINGS = (".xxx", ".porn", ".sex", ".adult")
_LONGEST_GATE = 300
_MOST_PICTURES = 100
_GLANCE = 300
_SAMPLE = 12_000
_PRIOR = -3.7
_FEWEST_SUGGESTIVE_TERMS = 4
_GLANCED_LINKS = 60
# One word, however often it stands there, is no vocabulary: "Size XXX", "Cum" in Romanian.
_MOST_COUNTED_REPEATS = 4

Finding = tuple[float, str]


def adult_problems(observation: Observation, domains: frozenset[str]) -> Iterator[Problem]:
    subject = observation.subject
    if declared := tuple(_declarations(subject, domains)):
        yield Problem(Kind.ADULT, Severity.MAJOR, 0.99, declared)
    elif _deserves_a_look(observation):
        findings = [*_vocabulary(subject), *_site_name(subject), *_link_targets(subject, domains)]
        findings += [*_vague_rating(observation), *_services(subject)]
        score = 1 / (1 + exp(-_PRIOR - sum(weight for weight, _ in findings)))
        if evidence := tuple(text for weight, text in sorted(findings, reverse=True) if weight > 0):
            yield Problem(Kind.ADULT, Severity.MAJOR, round(min(score, 0.99), 3), evidence)


def _declarations(subject: Subject, domains: frozenset[str]) -> Iterator[str]:
    for rating in subject.document.meta_contents("rating"):
        if _RTA_LABEL in rating.lower():
            yield quote("rating meta tag", rating)
    if _RTA_LABEL in subject.headers.tokens("rating"):
        yield quote("header", f"Rating: {_RTA_LABEL.upper()}")
    if listed := _listed_domain(subject.url or "", domains):
        yield f"{listed} is on the list of adult domains"


def _vague_rating(observation: Observation) -> Iterator[Finding]:
    """It decides only where there is hardly a word to bear it out or to belie it."""
    for rating in observation.subject.document.meta_contents("rating"):
        if rating.strip().lower() in _VAGUE_RATINGS:
            is_gate = observation.skim.shown_length <= _LONGEST_GATE
            weight = (4 if is_gate else 2.5) if "adult" in rating.lower() else 1
            yield weight, quote("rating meta tag", rating)
            return


def _services(subject: Subject) -> Iterator[Finding]:
    """Sites that share files or films use the same advertisers."""
    document = subject.document
    addresses = " ".join([*document.references.links, *document.script_sources])
    if names := list(dict.fromkeys(_SERVICES.findall(addresses))):
        yield (
            min(0.75 + 0.75 * len(names), 3),
            f"uses services of the trade: {', '.join(names[:4])}",
        )


def _listed_domain(url: str, domains: frozenset[str]) -> str | None:
    if not domains:
        return None
    try:
        labels = (urlsplit(url).hostname or "").rstrip(".").split(".")
    except ValueError:
        return None
    parents = (".".join(labels[start:]) for start in range(len(labels)))
    return next((parent for parent in parents if parent in domains), None)


def _deserves_a_look(observation: Observation) -> bool:
    """Reading a whole page takes longer than parsing it, so most pages get only a glance."""
    if not observation.skim.cues.isdisjoint(_VOCABULARY):
        return True
    document = observation.subject.document
    links = document.references.links
    addresses = " ".join(links[:: len(links) // _GLANCED_LINKS + 1])
    if "porn" in addresses or any(_site_name(observation.subject)):
        return True
    if any(_vague_rating(observation)):
        return True
    texts, data = document.blocks.text, document.blocks.utf8
    ends = data[:_ENDS_OF_A_TEXT] + data[_ENDS_OF_A_TEXT:][-_ENDS_OF_A_TEXT // 2 :]
    stems = [stem for _, stem in _STEMS.find_all(ends.lower())]
    if len(stems) >= _FEWEST_STEMS or b"2257" in stems:
        return True
    spread = " ".join(text[:30] for text in texts[:: len(texts) // 8 + 1])
    if observation.skim.prose_length <= _LONGEST_GATE:
        spread += _captions(observation.subject)[:_GLANCE]
    words = words_of(f"{_self_description(observation.subject)[:_GLANCE]} {spread}")
    return any(not _VOCABULARY.isdisjoint(cues) for *_, cues in find_phrases(words))


def _site_name(subject: Subject) -> Iterator[Finding]:
    """Names run their words together, so the vocabulary does not find them."""
    host = (subject.url or "").partition("//")[2].partition("/")[0]
    if host.endswith(_ADULT_ENDINGS):
        yield 3, quote("the site's name", host)
        return
    for word in f"{host} {(subject.document.title or '')[:_GLANCE]}".lower().split():
        if "." in word[:-2] and _SEX_IN_A_NAME.search(word):
            yield 1.5, quote("the site's name", word)
            return


def _self_description(subject: Subject) -> str:
    document = subject.document
    return " ".join([document.title or "", *document.meta_contents("description", "keywords")])


def _captions(subject: Subject) -> str:
    """A gallery of thumbnails says little but what is in its pictures."""
    column = subject.document.elements.attribute("alt")
    captions = dict.fromkeys(column.values(column.rows[:_MOST_PICTURES], longest=_GLANCE))
    return " . " + b" . ".join(captions).decode(errors="ignore")


def _vocabulary(subject: Subject) -> Iterator[Finding]:
    text = " . ".join(subject.document.blocks.text)
    if len(text) > _SAMPLE:  # Legal notices stand at the very end.
        text = f"{text[: _SAMPLE - 2000]} {text[-2000:]}"
    if len(text) < _SAMPLE // 4:
        text += _captions(subject)[: _SAMPLE // 4]
    head, body = words_of(_self_description(subject)[:1000]), words_of(text)
    in_head, found = _phrases(head), _phrases(head + body)
    explicit, suggestive = found["explicit"], found["suggestive"]
    hundreds = (len(head) + len(body) + 30) / 100
    is_suggestive = len(suggestive) >= (1 if found["adult_notice"] else _FEWEST_SUGGESTIVE_TERMS)
    if explicit or is_suggestive:
        density = (_count(explicit) + _count(suggestive) / 3) / hundreds
        variety = min(len(explicit) + len(suggestive) / 2, 8)
        both = explicit + suggestive
        common = ", ".join(phrase for phrase, _ in both.most_common(6))
        weight = 0.5 * variety * min(density, 1) + min(0.7 * density, 2.5)
        yield weight, f"{both.total()} sexual terms in {len(head + body):,} words: {common}"
    if terms := in_head["explicit"] + in_head["suggestive"]:
        # "XXX" also stands for a size, a number or a blank.
        is_plain = bool(in_head["explicit"].keys() - {"xxx"}) and not found["sober"]
        weight = min(len(in_head["explicit"]) + 0.6 * len(in_head["suggestive"]) + is_plain / 2, 3)
        yield weight, f"title or description has: {', '.join(list(terms)[:4])}"
    if notices := found["adult_notice"]:
        weight = min(1 + len(notices), 3) + 3 * bool(found["age_check"])
        # A hosting company's terms forbid such things in the same words, but at length.
        yield (
            weight * (1 if hundreds < 6 or len(explicit) > 1 else 0.4),
            quote("notice", next(iter(notices))),
        )
    elif (
        found["age_check"] and hundreds < 3 and (explicit or suggestive or any(_site_name(subject)))
    ):
        # A gate says little about what lies behind it, so one sign is enough there.
        yield 2.5, quote("age check", next(iter(found["age_check"])))
    if records := next((phrase for phrase in found["adult_notice"] if "2257" in phrase), None):
        yield 2.5, quote("the record-keeping statement of US producers", records)
    sober = len(found["sober"])
    yield -min(0.85 * sober, 6) * min(1, 2 * sober / (len(explicit) + 1)), ""


def _phrases(words: Words) -> defaultdict[str, Counter[str]]:
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for start, stop, cues in find_phrases(words):
        separator = " " if len(words[start]) > 1 or words[start].isascii() else ""
        for cue in cues:
            found[cue][separator.join(words[start:stop])] += 1
    return found


def _count(phrases: Counter[str]) -> int:
    return sum(min(count, _MOST_COUNTED_REPEATS) for count in phrases.values())


def _link_targets(subject: Subject, domains: frozenset[str]) -> Iterator[Finding]:
    links = list(dict.fromkeys(subject.document.references.links))[:300]
    adult = [url for url in links if _ADULT_ADDRESS.search(url) or _listed_domain(url, domains)]
    if len(adult) > 1:
        weight = min(0.3 * len(adult), 10 * len(adult) / len(links), 2.5)
        yield weight, quote(f"{len(adult)} of {len(links)} links look adult, such as", adult[0])
