"""The names in a byline."""

import re

from crawlsift.analysis.metadata.spelled_dates import is_month

_BY = "by|von|par|por|door|av|af|di|przez|oleh|от"
_MADE = """written|posted|published|story|words|text|article|reported|reporting|submitted|created
    |geschrieben|verfasst|erstellt|veröffentlicht|gepostet
    |(?:ein[ ])?(?:gast)?(?:beitrag|artikel|kommentar|bericht|interview)
    |écrit|publié|rédigé|posté|escrito|publicado|scritto|geschreven|skrivet|skrevet"""
_MAKER = r"""author(?:s|\(s\))?|autor(?:in|en|innen|a|es|e|[/*:]in)?|auteure?s?|autrice
    |verfasser(?:in)?|interview|redaktion(?=:)|texte?|tekst|texto|byline|reporter|writer|yazar
    |szerző|penulis|автор|текст|(?:责任)?编辑|作者|记者|記者|撰文|文"""
_CREDIT = re.compile(
    rf"(?<!\w)(?:(?:(?:{_MADE})[ ])?(?:{_BY})(?::[ ]?|\s|$)|(?:{_MAKER})[ ]?(?:[:：/／|]\s?|$))",
    re.VERBOSE | re.IGNORECASE,
)
_WORDS_OF_CREDIT = frozenset(
    f"{_BY}|author|authors|author(s)|autor|autorin|autoren|auteur|auteure|text".split("|")
)
_LEADING_LABEL = re.compile(
    r"""(?:authors?|autor(?:in)?|about(?:[ ]the[ ]author:?)?|über|alle[ ]\w+[ ]von
    |(?:view[ ]|see[ ])?(?:all|more)[ ]\w+[ ](?:by|from))[ ]""",
    re.VERBOSE | re.IGNORECASE,
)
_END = re.compile(
    r"""[|•·(\[（【;:：»›<\n]
    | [ ](?:[-–—/]+(?:[ ]|$) | [\d@] | \S+@ | https?: | (?:Updated|Published|Posted|Last
        |Aktualisiert|Veröffentlicht|Publié|Fotos?|Photos?|Photographs?|Illustration(?:s|en)?)\b)""",
    re.VERBOSE,
)
_GOES_ON = re.compile(r"/| (?:on|am|at|in|le|em|op|for|für|from|aus|is|ist|um|vom|un[dt]er)(?: |$)")
_AND = re.compile(r" ?[,、，] ?(?:and )?| (?:and|und|et|y|e|en|och|og|i|и|&|\+|with|mit) ")
_AROUND = ' ,-–—/"“”„'
_ROLE = re.compile(
    r"""\b(?:editor|writer|reporter|correspondent|contributor|columnist|journalist(?:in|e)?|director
    |manager|founder|ceo|redakteur(?:in)?|korrespondent(?:in)?|specialist|expert|analyst|producer
    |attorney|professor|ph\.?d|m\.?d|rdn?|mba|cfp|cpa|rn|ms|msc|mph|dvm|esq|lcsw)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_NOBODY = re.compile(
    r"""admin(?:istrator)?|super[ ]user|webmaster|user|owner|root|unknown|anonymous|none|null|n/?a
    |undefined|true|false|array|default|(?:no[ ]|the[ ])?authors?|autor(?:in|en)?|publisher|guest
    |name|about|by|von|[\W\d]*|[\da-f-]{24,}""",
    re.VERBOSE | re.IGNORECASE,
)
_NO_NAME = re.compile(r"[{}<>=%\\]|\d\.\d|www\.|\w@\w+\.")
_SUFFIXES = frozenset({"Jr", "Jr.", "Sr", "Sr.", "II", "III", "Inc", "Inc.", "LLC", "Ltd", "Ltd."})
_PARTICLES = frozenset(
    "de del della der den van von vom zu da di do dos du la le bin al el v. ten ter".split()  # noqa: SIM905
)
_INTERFACE = frozenset(
    """read more learn share print email e-mail comment comments reply follow subscribe download
    view updated published posted asked reviewed tweet twitter facebook linkedin instagram home
    login minutes ago next previous your our this and of on in at am um un und im is all posts
    articles teilen drucken kommentar kommentare mehr weiterlesen uhr minuten stand datum
    aktualisiert veröffentlicht startseite beiträge artikel""".split()  # noqa: SIM905
)
_LONGEST_NAME = 70
_MOST_WORDS = 6
_MOST_PARTS = 50
_FIRST_WITHOUT_CASE = "\u0590"
_FIRST_IDEOGRAPH = "\u2e80"


def credit_in(text: str) -> re.Match[str] | None:
    """Find "By", "Written by", "Autorin:" and their like."""
    # The pattern is slow, and few lines have any of its words.
    is_possible = ":" in text or not _WORDS_OF_CREDIT.isdisjoint(text.lower().split())
    if is_possible or (not text.isascii() and max(text) > _FIRST_IDEOGRAPH):
        return _CREDIT.search(text)
    return None


def names_in(byline: str, *, is_stated: bool = False) -> list[str]:
    """Return the names that a line starts with, without "By", job titles, and what follows."""
    line = _without_trimmings(byline, is_stated=is_stated)
    parts = _AND.split(line, _MOST_PARTS)
    if "," not in line and " " in line and not is_person(parts[0]):
        parts = [line]  # As "Smith & Sons" or "Food and Drug Administration".
    names: list[str] = []
    for part in parts:
        if names and part in _SUFFIXES:
            names[-1] += f", {part}"
        elif names and _ROLE.search(part):
            continue
        elif not _is_name(part) or (names and not _is_like(part, names[0])):
            break
        elif is_stated or not _is_interface(part):
            ends_sentence = len(word := part.rpartition(" ")[2]) > 4 and word.count(".") == 1
            names.append(part.removesuffix(".") if ends_sentence else part)
    return names


def _without_trimmings(byline: str, *, is_stated: bool) -> str:
    label = _CREDIT.match(byline) or _LEADING_LABEL.match(byline)
    is_first_name = label and label[0] in ("Di ", "Von ") and is_stated and byline.count(" ") == 1
    if label and not is_first_name:
        byline = byline[label.end() :]
    if end := _END.search(byline):
        byline = byline[: end.start()]
    # "Ann Miller in Oslo", but "Center for Drug Evaluation".
    if (end := _GOES_ON.search(byline)) and (not is_stated or is_person(byline[: end.start()])):
        byline = byline[: end.start()]
    return byline.strip(_AROUND)


def stated_names(value: str, *, is_citation: bool) -> list[str]:
    """Read a value that is meant to hold names. Citations write "Miller, Ann"."""
    if "://" in value or ".com/" in value or value.startswith(("/", "#", "@")):
        return []
    if "@" in value and value.endswith(")"):  # As in feeds: "ann@example.org (Ann Miller)".
        value = value[:-1].rpartition("(")[2] if "@" in value.partition(" ")[0] else value
    names = []
    for part in map(str.strip, value.split(";", _MOST_PARTS)):
        family, comma, given = part.partition(", ")
        is_inverted = is_citation or (" " not in family and " " not in given)
        if comma and is_inverted and "," not in given and not _ROLE.search(given):
            is_list = is_person(family) and is_person(given) and not given.endswith(".")
            part = part if is_list or given in _SUFFIXES else f"{given} {family}"
        names += names_in(part, is_stated=True)
    return names


def is_person(text: str) -> bool:
    """Whether it has the shape of a full name."""
    words = text.split()
    if len(words) == 1:
        return 1 < len(text) < 5 and min(text) >= "\u4e00" and text.isalpha()
    if not 1 < len(words) < 5 or words[-1] in _PARTICLES or "_" in text:
        return False
    for word in words:
        is_capital = word[0].isupper() or (word[0] > _FIRST_WITHOUT_CASE and word[0].isalpha())
        if not (is_capital or word in _PARTICLES) or word[-1] in ":：!?0123456789":
            return False
    return True


def _is_name(text: str) -> bool:
    is_short = 1 < len(text) <= _LONGEST_NAME and text.count(" ") < _MOST_WORDS
    return is_short and not _NOBODY.fullmatch(text) and not _NO_NAME.search(text)


def _is_interface(text: str) -> bool:
    words = text.lower().split()
    is_date = text[0].isdigit() or (len(words) == 1 and is_month(text))
    return is_date or not _INTERFACE.isdisjoint(words)


def _is_like(name: str, first: str) -> bool:
    """After a full name and a comma, one word is a place or an employer."""
    return is_person(name) or (not is_person(first) and " " not in name and name[:1].isupper())
