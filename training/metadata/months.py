"""Write the names of the months from the Unicode CLDR, as Babel carries it.

python -m training.metadata.months
"""

from babel import Locale

from crawlsift.analysis.calendar_names import MONTHS_FILE

LOCALES = """
    af ar ar_DZ ar_MA ar_SY az be bg bn bs ca cs cy da de de_AT el en eo es es_PE et eu fa fi fil fr
    ga gl gu he hi hr hu hy id is it ka kk kn lb lt lv mk ml mr ms mt ne nl no pa pl pt ro ru sk sl
    sq sr sr_Latn sv sw ta te th tr uk ur uz
"""
HEADER = """\
# A language, then its words for each month. Written by training/metadata/months.py from the
# Unicode CLDR, copyright Unicode, Inc., under the Unicode License v3 (unicode.org/license.txt).
"""


def spellings(locale, month):
    names = (
        locale.months[context][width][month].lower().replace(".", "").removeprefix("de ")
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
    )
    words = (name.removeprefix("d’").replace(" ", "_") for name in names)
    return ",".join(dict.fromkeys(word for word in words if not any(map(str.isdigit, word))))


if __name__ == "__main__":
    lines = (
        " ".join([locale.language, *(spellings(locale, month) for month in range(1, 13))])
        for locale in map(Locale.parse, LOCALES.split())
    )
    MONTHS_FILE.write_text(HEADER + "\n".join(lines) + "\n", encoding="utf-8")
