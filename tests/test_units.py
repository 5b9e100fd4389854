from datetime import timedelta

import pytest

from crawlsift import UsageError
from crawlsift.units import parse_duration, parse_size


@pytest.mark.parametrize(
    ("text", "size"),
    [("500MB", 5 * 10**8), ("2GiB", 2**31), (" 1.5 kb", 1500), (7, 7), ("3k", 3000)],
)
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("10h", 36000), ("1h 30min", 5400), (0.05, 0.05), (timedelta(days=1), 86400)],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "-1", "1,5", "nan", "inf", "5 parsecs", "1 2", True])
@pytest.mark.parametrize("parse", [parse_size, parse_duration])
def test_anything_else_is_refused_with_an_example(parse, text):
    with pytest.raises(UsageError, match="write it like"):
        parse(text)
