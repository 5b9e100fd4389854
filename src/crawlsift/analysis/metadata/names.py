"""The names in a byline."""

import re

_BY = r"""by|von|par|por|door|av|af|di|przez|oleh|от"""
_CREDIT = rf"""
    (?:(?:written|posted|published|story|words|text|article|reported|reporting|submitted|created
        |geschrieben|verfasst|erstellt|veröffentlicht|gepostet|(?:ein[ ])?(?:gast)?(?:beitrag|artikel
        |kommentar|bericht|interview)|écrit|publié|rédigé|posté|escrito|publicado|scritto|geschreven
        |skrivet|skrevet)[ ])?(?:{_BY})(?::[ ]?|[ ]|$)
    | (?:author(?:s|\(s\))?|autor(?:in|en|innen|a|es|e|/in|\*in|:in)?|auteure?s?|autrice|verfasser(?:in)?
        |texte?|tekst|texto|byline|reporter|writer|yazar|szerző|penulis|автор|текст|作者|记者|記者|撰文|文)
        [ ]?(?:[:：/／|][ ]?|$)
"""
CREDIT = re.compile(rf"(?<!\w)(?:{_CREDIT})", re.VERBOSE | re.IGNORECASE)
_LEADING_LABEL = re.compile(
    r"(?:authors?|autor(?:in)?|about(?: the author:?)?|über|(?:view |see )?(?:all|more) \w+ (?:by|from)"
    r"|alle \w+ von) ",
    re.IGNORECASE,
)
_END = re.compile(
    r"""[|•·(\[（【;:»›]| \s[-–—/]+(?:\s|$) | \s[\d@] | \S+@\S | https?:
    | \s(?:on|am|at|in|le|el|em|op|for|für|from|aus|is|ist|um|vom|under|unter)(?:\s|$)
    | \s?(?:Updated|Published|Posted|Last[ ]|Aktualisiert|Veröffentlicht|Publié|Fotos?\b|Photos?\b)""",
    re.VERBOSE,
)
_AND = re.compile(
    r"\s*(?:[,、，]\s*(?:and\s)?|\s(?:and|und|et|y|e|en|och|og|i|и|&|\+|with|mit)\s)\s*"
)
_ROLE = re.compile(
    r"""\b(?:editor|writer|reporter|correspondent|contributor|columnist|journalist(?:in|e)?|director
    |manager|founder|ceo|redakteur(?:in)?|korrespondent(?:in)?|specialist|expert|analyst|producer
    |ph\.?d|m\.?d|rdn?|mba|cfp|cpa|rn|ms|msc|mph|dvm|esq|lcsw)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_SUFFIXES = frozenset({"Jr", "Jr.", "Sr", "Sr.", "II", "III", "Inc", "Inc.", "LLC", "Ltd", "Ltd."})
_PARTICLES = frozenset(
    "de del della der den van von vom zu da di do dos du la le bin al el v. ten ter".split()
)  # noqa: SIM905
_NOBODY = re.compile(
    r"""admin(?:istrator)?|super[ ]user|webmaster|user|owner|root|unknown|anonymous|none|null|n/?a
    |undefined|true|false|array|default|authors?|autor(?:in|en)?|guest|name|about|by|von|the[ ]author
    |.*(?:\{\{|\$\{|%\w+%|\[object|www\.|[<>=]).*|[\W\d]*|[\da-f-]{24,}""",
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_NAME = 70
_MOST_WORDS = 6
MOST_NAMES = 50


def names_in(byline: str) -> list[str]:
    """Return the names that a line starts with, without "By", job titles, and what follows."""
    if label := CREDIT.match(byline) or _LEADING_LABEL.match(byline):
        is_particle = label[0] in ("Di ", "di ") and byline.count(" ") == 1
        byline = byline if is_particle else byline[label.end() :]
    if end := _END.search(byline):
        byline = byline[: end.start()]
    names: list[str] = []
    parts = _AND.split(byline.strip(" ,-–—/"), MOST_NAMES)
    if len(parts) > 1 and " " not in parts[0] and "," not in byline and byline[0] < "\u2e80":
        parts = [byline.strip()]  # "Smith & Sons", "Food and Wine"
    for part in parts:
        if names and part in _SUFFIXES:
            names[-1] += f", {part}"
        elif names and (_ROLE.search(part) or not _is_like(part, names[0])):
            break
        elif is_name(part):
            names.append(part.removesuffix(".") if len(part.rpartition(" ")[2]) > 4 else part)
    return names


def stated_names(value: str, *, is_citation: bool) -> list[str]:
    """Read a value that is meant to hold names. Citations write "Miller, Ann"."""
    if "://" in value or value.startswith(("/", "#", "@")):
        return []
    names = []
    for part in map(str.strip, value.split(";", MOST_NAMES)):
        family, comma, given = part.partition(", ")
        is_inverted = is_citation or (" " not in family and " " not in given)
        if comma and is_inverted and "," not in given and not _ROLE.search(given):
            is_list = " " in family and " " in given and is_person(family) and is_person(given)
            part = part if is_list or given in _SUFFIXES else f"{given} {family}"
        names += names_in(part)
    return names


def is_name(text: str) -> bool:
    is_short = 1 < len(text) <= _LONGEST_NAME and text.count(" ") < _MOST_WORDS
    return is_short and not _NOBODY.fullmatch(text)


def is_person(text: str) -> bool:
    """Whether it has the shape of a full name."""
    words = text.split()
    if len(words) == 1:
        return 1 < len(text) < 5 and "\u4e00" <= min(text) and text.isalpha()
    return 1 < len(words) < 5 and all(
        (word[0].isupper() and word[-1] not in ":!?" and not word[-1].isdigit())
        or (word in _PARTICLES and word != words[-1])
        or (word[0] > "\u0590" and word[0].isalpha())
        for word in words
    )


def _is_like(name: str, first: str) -> bool:
    """After a full name and a comma, one word is a place or an employer."""
    return is_person(name) or (not is_person(first) and " " not in name and name[:1].isupper())
