"""Whether two similar pages are the same page.

How much differs does not settle that: a shoe in another size differs by one word, and an article
under another banner by twenty. So this looks at what kind of thing differs.
"""

from collections import Counter
from collections.abc import Iterator

from crawlsift.analysis.volatile import lasting_words, without_echo
from crawlsift.page import Page

Words = tuple[str, ...]

# Shares of the text.
_MOST_ADDED = 0.12
_MOST_REPLACED = 0.06
_MOST_REWORDED = 0.03
_SLACK_OF_A_CANONICAL = 2
_LONGEST_DETAIL = 8
"""A line of up to this many words is a label and its value, where every word counts."""
_MOST_DIFFERING_LINES = 40
_NEGATIONS = frozenset({"not", "no", "never", "cannot", "t", "nicht", "kein", "pas", "non", "не"})
_WORDS_OF_A_VIEW = frozenset(
    {"print", "printer", "printable", "friendly", "version", "view", "mobile", "amp", "mirror"}
    | {"druckversion", "druckansicht", "imprimable", "imprimir", "stampa", "версия", "печати"}
)


def are_duplicates(one: Page, other: Page, *, is_canonical: bool = False) -> bool:
    """``is_canonical``: one of them names the other so, which is a hint but no proof."""
    if not (one.text and other.text and _have_one_title(one, other)):
        return False
    if one.text == other.text:
        return True
    slack = _SLACK_OF_A_CANONICAL if is_canonical else 1
    lines, other_lines = Counter(one.text.splitlines()), Counter(other.text.splitlines())
    if ((lines - other_lines) + (other_lines - lines)).total() > _MOST_DIFFERING_LINES:
        return False
    own, others = _words_of(lines - other_lines, one), _words_of(other_lines - lines, other)
    own, others = own - others, others - own
    reworded = 0
    for line, twin in _twins(own, others):
        removed, added = Counter(line) - Counter(twin), Counter(twin) - Counter(line)
        is_detail = min(len(line), len(twin)) <= _LONGEST_DETAIL
        if is_detail or any(not w.isalpha() or w in _NEGATIONS for w in (*removed, *added)):
            return False
        reworded += max(_size(tuple(removed.elements())), _size(tuple(added.elements())))
    if all(any(len(line) <= _LONGEST_DETAIL // 2 for line in side) for side in (own, others)):
        return False  # Bare values, such as the cells "M" and "L".
    smaller, larger = sorted(sum(map(_size, side.elements())) for side in (own, others))
    allowance = slack * min(len(one.text), len(other.text))
    return (
        larger <= _MOST_ADDED * allowance
        and smaller <= _MOST_REPLACED * allowance
        and reworded <= _MOST_REWORDED * allowance
    )


def _have_one_title(one: Page, other: Page) -> bool:
    own, others = (lasting_words(without_echo(p.title or "", p.url)) for p in (one, other))
    return not own or not others or set(own) ^ set(others) <= _WORDS_OF_A_VIEW


def _words_of(lines: Counter[str], page: Page) -> Counter[Words]:
    return Counter(
        filter(None, (lasting_words(without_echo(x, page.url)) for x in lines.elements()))
    )


def _twins(own: Counter[Words], others: Counter[Words]) -> Iterator[tuple[Words, Words]]:
    """Take out and yield the pairs in which one line is an edit of the other."""
    for line in list(own.elements()):
        for twin in others:
            if _have_one_wording(line, twin):
                own -= Counter([line])
                others -= Counter([twin])
                yield line, twin
                break


def _have_one_wording(line: Words, other: Words) -> bool:
    """Numbers aside, since they are what differs between two rows of a table."""
    own, others = ({word for word in words if word.isalpha()} for words in (line, other))
    return 2 * len(own & others) >= max(len(own), len(others))


def _size(words: Words) -> int:
    return sum(map(len, words)) + len(words)
