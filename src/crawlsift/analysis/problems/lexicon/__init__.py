"""What problem pages say, in many languages, and the search for it.

Each table of the TOML files is a *cue*: one meaning, such as "is missing", with its phrases by
language. Commas separate phrases, ``(a|b|)`` offers alternatives, and ``…`` stands for up to four
words. Case, accents and punctuation do not count. The model weighs cues, so a phrase added for one
more language works without any training page in that language.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from pathlib import Path

# Scripts that are written without spaces, or glue endings to words, are read by the character.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
GAP = "…"

_LONGEST_GAP = 4
_WORD = re.compile(rf"[^\W\d_{UNSPACED}]+|\d+|[{UNSPACED}]")
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f]+")
_STANDS_ALONE = re.compile(rf"\d+|[{UNSPACED}]")
_NO_PART_OF_A_WORD = re.compile(r"[^\w(|),\u0e00-\u0e7f\u3040-\u30ff]+")
_NOTATION = re.compile(r"([(|),])")
_UTF8_READ_AS_LATIN1 = re.compile("[\xc3\xc5\xd0\xd1\xe3-\xe9][\x80-\xbf]")

Words = tuple[str, ...]
Cues = tuple[str, ...]


def words_of(text: str) -> Words:
    if text.isascii():
        return tuple(_ASCII_WORD.findall(text.lower()))
    if _UTF8_READ_AS_LATIN1.search(text):
        text = text.encode("latin-1", "ignore").decode(errors="ignore") or text
    return tuple(_WORD.findall(_fold(text)))


def find_cues(words: Words) -> dict[str, int]:
    """Return how many of the words each cue covers. No word counts for two phrases."""
    cues: dict[str, int] = {}
    covered_until = 0
    for start, stop, meanings in find_phrases(words):
        for cue in meanings:
            cues[cue] = cues.get(cue, 0) + stop - max(start, covered_until)
        covered_until = stop
    return cues


def find_phrases(words: Words) -> Iterator[tuple[int, int, Cues]]:
    """Yield the start, stop and cues of each phrase that is not part of a longer one."""
    openers, meanings = _index()
    covered_until = 0
    pairs = enumerate(zip_longest(words, words[1:]))
    for start in [index for index, pair in pairs if pair[0] in openers or pair in meanings]:
        stop, cues = _longest(words, (words[start],), start + 1, meanings)
        if cues and stop > covered_until:
            covered_until = stop
            yield start, stop, cues


def _longest(
    words: Words, begun: Words, stop: int, meanings: dict[Words, Cues]
) -> tuple[int, Cues]:
    """Return the stop and cues of the longest phrase that goes on from what has been read."""
    longest = (stop, meanings[begun]) if meanings[begun] else (0, ())
    if stop < len(words) and (longer := (*begun, words[stop])) in meanings:
        longest = max(longest, _longest(words, longer, stop + 1, meanings))
    if not longest[1] and (*begun, GAP) in meanings:
        for resumed in range(stop, min(stop + _LONGEST_GAP + 1, len(words))):
            if (longer := (*begun, GAP, words[resumed])) in meanings:
                longest = max(longest, _longest(words, longer, resumed + 1, meanings))
    return longest


def phrases() -> Iterator[tuple[str, str, str]]:
    """Yield every cue, language and phrase."""
    for cue, language, patterns in _entries():
        yield from ((cue, language, phrase.strip()) for phrase in _expand(patterns))


def _entries() -> Iterator[tuple[str, str, str]]:
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        for cue, languages in tomllib.loads(path.read_text(encoding="utf-8")).items():
            yield from ((cue, language, patterns) for language, patterns in languages.items())


@cache
def _index() -> tuple[frozenset[str], dict[Words, Cues]]:
    """Return the words that start a phrase whatever the next word is, and all phrases.

    The start of a phrase is listed too, without a cue, so that a search knows to go on.
    """
    meanings: dict[Words, Cues] = {}
    for cue, _, patterns in _entries():
        for words in map(tuple, map(str.split, _expand(_as_words(patterns)))):
            if cue not in (known := meanings.get(words, ())):
                meanings[words] = (*known, cue)
            while (words := words[:-1]) and words not in meanings:
                meanings[words] = ()
    openers = (w[0] for w, cues in meanings.items() if (len(w) == 1 and cues) or w[1:2] == (GAP,))
    return frozenset(openers), meanings


def _as_words(patterns: str) -> str:
    """Do for all phrases at once what ``words_of`` would do for each, so that spaces part words."""
    parts = (_NO_PART_OF_A_WORD.sub(" ", _fold(part)) for part in patterns.split(GAP))
    return _STANDS_ALONE.sub(r" \g<0> ", f" {GAP} ".join(parts))


def _expand(patterns: str) -> list[str]:
    """Spell out all alternatives, however they are nested."""
    outer: list[tuple[list[str], list[str]]] = []
    finished: list[str] = []
    begun = [""]
    for token in _NOTATION.split(patterns):
        if token == "(":
            outer.append((finished, begun))
            finished, begun = [], [""]
        elif token in ("|", ","):
            finished += begun
            begun = [""]
        elif token == ")":
            options = finished + begun
            finished, before = outer.pop()
            begun = [start + option for start in before for option in options]
        elif token:
            begun = [start + token for start in begun]
    return finished + begun


def _fold(text: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("ł", "l").replace("ı", "i")
