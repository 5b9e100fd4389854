"""Which requests to make of a form, the most telling first."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, product
from urllib.parse import urlencode

from crawlsift.analysis.result import Form

Choice = dict[int, str | None]
"""The fields, by position, that differ from their defaults."""


def submissions(form: Form, words: Sequence[str], most: int) -> list[tuple[str, str | None]]:
    """Return URLs, each with the name of its series. The user's own words belong to none.

    Each field is first varied alone, since that reaches most records; then pairs, and so on.
    """
    others = {n: field.choices[1:] for n, field in enumerate(form.fields) if field.choices[1:]}
    boxes = [n for n, field in enumerate(form.fields) if field.takes_words]
    typed: list[Choice] = [{box: word} for box in boxes for word in words]
    # A search box that is left empty mostly brings a complaint, unless there is more to the form.
    untouched: list[Choice] = [{}] if others else []
    sizes = range(1, len(others) + 1)
    varied = chain.from_iterable(_varying(others, size, most) for size in sizes)
    both = (word | choice for choice in _varying(others, 1, most) for word in typed)
    choices = islice(chain(typed, untouched, _in_turn([varied, both])), most)
    return [(_url(form, choice), _series(form, choice, others)) for choice in choices]


def _varying(others: dict[int, tuple[str | None, ...]], size: int, most: int) -> Iterator[Choice]:
    def choices(fields: tuple[int, ...]) -> Iterator[Choice]:
        values = product(*(others[field] for field in fields))
        return (dict(zip(fields, each, strict=True)) for each in values)

    return _in_turn(list(map(choices, islice(combinations(others, size), most))))


def _in_turn(series: list[Iterator[Choice]]) -> Iterator[Choice]:
    while series:
        heads = [(one, next(one, None)) for one in series]
        yield from (head for _, head in heads if head is not None)
        series = [one for one, head in heads if head is not None]


def _series(form: Form, choice: Choice, others: dict[int, tuple[str | None, ...]]) -> str | None:
    if not choice.keys() & others.keys():
        return None
    if len(choice) > 1:
        return f"{form.action} by several fields"
    return f"{form.action} by {form.fields[min(choice)].name}"


def _url(form: Form, choice: Choice) -> str:
    values = ((field.name, choice.get(n, field.choices[0])) for n, field in enumerate(form.fields))
    sent = [(name, value) for name, value in values if value is not None]
    return f"{form.action}?{urlencode(sent, encoding=form.codec, errors='xmlcharrefreplace')}"
