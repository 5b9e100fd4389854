from datetime import UTC, datetime, timedelta

import pytest

from crawlsift import UsageError
from crawlsift.units import parse_count, parse_duration, parse_moment, parse_rate, parse_size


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


@pytest.mark.parametrize("text", ["", "-1", "1,5,5", "nan", "inf", "5 parsecs", "1 2", True])
@pytest.mark.parametrize("parse", [parse_size, parse_duration])
def test_anything_else_is_refused_with_an_example(parse, text):
    with pytest.raises(UsageError, match="write it like"):
        parse(text)


@pytest.mark.parametrize(
    ("parse", "texts", "number"),
    [
        (
            parse_count,
            ["10,000", "10.000", "10 000", "10\u202f000", "10'000", "10_000", 1e4],
            10**4,
        ),
        (parse_size, ["1,5 GB", "1 500 MB", "1.500,0MB", "1,500,000 kB", "1.5 gigabytes"], 15e8),
        (parse_duration, ["1,5 h", "1:30:00", "1 hour and 30 minutes", "5 400", "1hr, 30m"], 5400),
        (parse_duration, ["1.125", 1.125, "1,1250"], 1.125),
        (parse_rate, ["3,600/h", "3 600 pages per hour", "0,5 / 500ms", "60 a Minute"], 1),
    ],
)
def test_local_spellings(parse, texts, number):
    assert [parse(text) for text in texts] == [number] * len(texts)


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_size, "1,500 MB", "may mean 1500 or 1.5"),
        (parse_size, "1.500 MB", "may mean 1500 or 1.5"),
        (parse_duration, "1,500", "may mean 1500 or 1.5"),
        (parse_duration, "1h30", "like 0.5, 90s or 1h30m"),
        (parse_rate, "10.000/day", "may mean 10000 or 10"),
        (parse_count, "1,5", "not a whole number"),
        (parse_count, 1.125, "not a whole number"),
        (parse_size, "9" * 400, "not a size"),
        (parse_moment, "01/02/2026", "may be 2026-01-02 or 2026-02-01"),
        (parse_moment, "31.02.2026", "not a date"),
    ],
)
def test_what_could_mean_two_things_is_refused(parse, text, message):
    with pytest.raises(UsageError, match=message):
        parse(text)


@pytest.mark.parametrize(
    ("texts", "moment"),
    [
        (["2026-1-31", "2026/01/31", "31.1.2026", "1/31/2026", "Jan 31st, 2026"], "2026-01-31T00"),
        (["20260131200000", "31 January 2026 8:00 pm", "2026-01-31 21:00+01:00"], "2026-01-31T20"),
        (["2026", "2026-01", "January 2026", "2026-01-01 00:00 UTC"], "2026-01-01T00"),
    ],
)
def test_dates(texts, moment):
    assert set(map(parse_moment, texts)) == {datetime.fromisoformat(f"{moment}:00Z")}


@pytest.mark.parametrize("text", ["7d", "1 week", "7 days ago"])
def test_a_duration_as_a_date_is_so_long_ago(text):
    before, moment, after = datetime.now(UTC), parse_moment(text), datetime.now(UTC)
    assert before <= moment + timedelta(days=7) <= after
