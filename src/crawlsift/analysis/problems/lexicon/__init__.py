"""What problem pages say, in many languages, and the search for it.

Each table of the TOML files is a *cue*: one meaning, such as "is missing", with its phrases by
language. Commas separate phrases, ``(a|b|)`` offers alternatives, and ``…`` stands for up to four
words. Case, accents and punctuation do not count. The model weighs cues, so a phrase added for one
more language works without any training page in that language.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from crawlsift.analysis.problems.lexicon.search import GAP, Cues, Phrases
from crawlsift.analysis.problems.lexicon.words import UNSPACED, Words, fold, words_of

__all__ = ["GAP", "UNSPACED", "Words", "find_cues", "find_phrases", "phrases", "words_of"]

_STANDS_ALONE = re.compile(rf"\d+|[{UNSPACED}]")
_NO_PART_OF_A_WORD = re.compile(r"[^\w(|),\u0e00-\u0e7f\u3040-\u30ff]+")
_NOTATION = re.compile(r"([(|),])")


def find_cues(words: Words) -> dict[str, int]:
    """Return how many of the words each cue covers. No word counts for two phrases."""
    cues: dict[str, int] = {}
    covered_until = 0
    for start, stop, meanings in find_phrases(words):
        for cue in meanings:
            cues[cue] = cues.get(cue, 0) + stop - max(start, covered_until)
        covered_until = stop
    return cues


def find_phrases(words: Words) -> list[tuple[int, int, Cues]]:
    """Return the start, stop and cues of each phrase that is not part of a longer one."""
    return _index().find(words)


def phrases() -> Iterator[tuple[str, str, str]]:
    """Yield every cue, language and phrase."""
    for cue, language, patterns in _entries():
        yield from ((cue, language, phrase.strip()) for phrase in _expand(patterns))


def _entries() -> Iterator[tuple[str, str, str]]:
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        for cue, languages in tomllib.loads(path.read_text(encoding="utf-8")).items():
            yield from ((cue, language, patterns) for language, patterns in languages.items())


@cache
def _index() -> Phrases:
    index = Phrases()
    for cue, _, patterns in _entries():
        for phrase in _expand(_as_words(patterns)):
            index.add(phrase.split(), cue)
    return index


def _as_words(patterns: str) -> str:
    """Do for all phrases at once what ``words_of`` would do for each, so that spaces part words."""
    parts = (_NO_PART_OF_A_WORD.sub(" ", fold(part)) for part in patterns.split(GAP))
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
