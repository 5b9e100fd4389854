"""Values as pages wrap them, made plain and comparable."""

import html
import re

_LONGEST_VALUE = 4000
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_INLINE_TAG = re.compile(r"</?(?:a|b|i|em|strong|span|sup|sub|p|br)(?: [^<>]*=[^<>]*| ?/)?>")
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# JSON can spell half of a surrogate pair, which no file or database takes.
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
# Only with its semicolon, or "R&D&copy" and a URL's "&reg=" would suffer.
_ENTITY = re.compile(r"&(?:\w{2,31}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_WORDS_OF_A_SENTENCE = 10
_POSTED = re.compile(
    r"[Pp]osted|[Pp]ubb?li|[Ww]ritten|[Vv]eröffentl|[Vv]erfasst|eschr[ie]+[bv]en| [|·•] "
)
_NO_LETTER = re.compile(r"[\W_]+")


def plain(value: str) -> str:
    """Undo what templates do to a stated value: CDATA, inline tags, and escaping it twice."""
    text = unescaped(unescaped(value[:_LONGEST_VALUE]))
    if "<" in text:
        text = _INLINE_TAG.sub(lambda tag: " " * tag[0].startswith(("<p", "<br")), text)
        text = _CDATA.sub("", text)
    return tidy(text)


def unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def tidy(text: str) -> str:
    if not text.isprintable():
        text = _HALF_A_CHARACTER.sub("?", _UNSEEN.sub("", text))
    return " ".join(text.split())


def letters(text: str) -> str:
    """Return what two spellings of one headline or name have in common."""
    return _NO_LETTER.sub("", text.casefold())


def is_prose(line: str) -> bool:
    """Whether it is a sentence about something else than who posted the page, and when."""
    is_sentence = line.endswith((".", "!", "?")) and line.count(" ") >= _WORDS_OF_A_SENTENCE
    return is_sentence and not _POSTED.search(line)
