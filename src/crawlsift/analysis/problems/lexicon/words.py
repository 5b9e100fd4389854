"""Text as the lexicon reads it: words without case, accents and punctuation."""

import re
import unicodedata

import cython

from crawlsift.analysis.compiled import native as c

# Scripts that are written without spaces, or glue endings to words, are read by the character.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"

Words = tuple[str, ...]

_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f]+")
_UTF8_READ_AS_LATIN1 = re.compile("[\xc3\xc5\xd0\xd1][\x80-\xbf]|[\xe3-\xed][\x80-\xbf]{2}")
_NO_WORD = cython.declare(c.Int, 0)
_LETTER = cython.declare(c.Int, 1)
_DIGIT = cython.declare(c.Int, 2)
_WHOLE_WORD = cython.declare(c.Int, 3)


def words_of(text: str) -> Words:
    return _split(readable(text))


def readable(text: str) -> str:
    """Fold the text, after mending it if it is UTF-8 that was read as Latin-1."""
    if not _has_other_letters(text):
        return text.lower()
    if _UTF8_READ_AS_LATIN1.search(text):
        text = text.encode("latin-1", "ignore").decode(errors="ignore") or text
    return fold(text)


def fold(text: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("ł", "l").replace("ı", "i")


@cython.cfunc
def _has_other_letters(text: str) -> c.Bool:
    """Whether there is more beyond ASCII than dashes and curly quotes."""
    for position in range(len(text)):
        code: c.Int = ord(text[position])
        if code > 127 and not 0x2010 <= code <= 0x2026:
            return True
    return False


@cython.cfunc
def _split(text: str) -> Words:
    words = []
    start: c.Int = 0
    before: c.Int = _NO_WORD
    for position in range(len(text) + 1):
        kind: c.Int = _kind(text, position) if position < len(text) else _NO_WORD
        if kind != before or kind == _WHOLE_WORD:
            if before != _NO_WORD:
                words.append(text[start:position])
            start, before = position, kind
    return tuple(words)


@cython.cfunc
def _kind(text: str, position: c.Int) -> c.Int:
    code: c.Int = ord(text[position])
    if ord("a") <= code <= ord("z"):
        return _LETTER
    if text[position].isdecimal():
        return _DIGIT
    is_thai_or_kana: c.Bool = 0x0E00 <= code <= 0x0E7F or 0x3040 <= code <= 0x30FF
    if is_thai_or_kana or 0x3400 <= code <= 0x9FFF or 0xAC00 <= code <= 0xD7AF:
        return _WHOLE_WORD
    return _LETTER if code > 127 and text[position].isalnum() else _NO_WORD
