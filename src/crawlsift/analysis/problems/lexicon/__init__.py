"""What problem pages say, in many languages, and the search for it.

Each table of the TOML files is a *cue*: one meaning, such as "is missing", with its phrases by
language. Commas separate phrases, and ``(a|b|)`` offers alternatives. Case, accents and
punctuation do not count. The model sees only cues, so a phrase added for one more language works
without any training page in that language.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path

# Scripts that are written without spaces, or glue endings to words, are read by the character.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"

_WORD = re.compile(rf"[^\W\d_{UNSPACED}]+|\d+|[{UNSPACED}]")
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f]+")
_CHOICE = re.compile(r"\(([^()]*)\)")
_UTF8_READ_AS_LATIN1 = re.compile("[\xc3\xc5\xd0\xd1\xe3-\xe9][\x80-\xbf]")

Words = tuple[str, ...]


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


def find_phrases(words: Words) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """Yield the start, stop and cues of each phrase that is not part of a longer one."""
    first_words, meanings = _index()
    covered_until = 0
    for start in [index for index, word in enumerate(words) if word in first_words]:
        longest = None
        for stop in range(start + 1, len(words) + 1):
            cues = meanings.get(words[start:stop])
            if cues is None:
                break
            if cues and stop > covered_until:
                longest, covered_until = (start, stop, cues), stop
        if longest:
            yield longest


def phrases() -> Iterator[tuple[str, str, str]]:
    """Yield every cue, language and phrase."""
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        for cue, languages in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for language, patterns in languages.items():
                for pattern in patterns.split(","):
                    yield from ((cue, language, phrase) for phrase in _expand(pattern.strip()))


@cache
def _index() -> tuple[frozenset[str], dict[Words, tuple[str, ...]]]:
    """The start of a phrase is listed too, without a cue, so that a search knows to go on."""
    meanings: dict[Words, tuple[str, ...]] = {}
    for cue, _, phrase in phrases():
        words = words_of(phrase)
        if cue not in (known := meanings.get(words, ())):
            meanings[words] = (*known, cue)
        while (words := words[:-1]) and words not in meanings:
            meanings[words] = ()
    return frozenset(words[0] for words in meanings), meanings


def _expand(pattern: str) -> Iterable[str]:
    choice = _CHOICE.search(pattern)
    if choice is None:
        return [pattern]
    before, after = pattern[: choice.start()], pattern[choice.end() :]
    options = (_expand(before + option + after) for option in choice[1].split("|"))
    return dict.fromkeys(chain.from_iterable(options))


def _fold(text: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("ł", "l").replace("ı", "i")
