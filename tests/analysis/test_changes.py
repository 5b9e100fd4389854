import pytest

from crawlsift.analysis.changes import has_changed

TEXT = "The ferry leaves at 9:30.\n\nA ticket costs 4 pounds."


@pytest.mark.parametrize(
    "stamp",
    [
        "2026-05-03 12:00:01",
        "Mon, 4 May 2026 08:15:59 GMT",
        "start.txt · Last modified: 2020/01/01",
    ],
)
def test_a_stamp_that_comes_or_goes_is_no_change(stamp):
    assert not has_changed(TEXT, f"{TEXT}\n\n{stamp}")


@pytest.mark.parametrize(
    "later",
    [
        TEXT.replace("9:30", "9:45"),
        TEXT.replace("4", "5"),
        f"{TEXT}\n\n3 May 2026",
        "\n\n".join(reversed(TEXT.split("\n\n"))),
    ],
)
def test_a_small_real_change_is_one(later):
    assert has_changed(TEXT, later)


@pytest.mark.parametrize(
    ("line", "old", "new", "is_change"),
    [
        ("Visitor tickets cost {} euros.", 12, 19, True),
        ("Updated price: {} euros", 100, 250, True),
        ("Deadline: {}", "2027-01-05 12:00", "2027-03-09 17:00", True),
        ("The timeout is {} ms.", 500, 2000, True),
        ("Checksum: {}", "9f86d081884c7d65", "60303ae22b998861", True),
        ("Lens: {}2.5", "+", "-", True),
        ("You are visitor number {}", 12, 19, False),
        ("Page generated in {} seconds", 0.012, 0.019, False),
        ("Rendered: {} ms", 12, 19, False),
        ("Updated {}", "3 May", "4 May", False),
        ("{}", "2027-01-05 12:00", "2027-03-09 17:00", False),
        ("© {} The Ferry Company", 2026, 2027, False),
        ("Views: {}", 1041, 1042, False),
        ("This page has been accessed {} times.", "1,041", "1,042", False),
        ("{} users online", 12, 19, False),
        ("Served by {}", "web3", "web7", False),
        ("Posted {} ago", "an hour", "2 hours", False),
        ("Erzeugt am {}", "03.05.2026 12:00", "04.05.2026 08:15", False),
        ("最終更新 {}", "2026年5月3日", "2026年5月4日", False),
        ("Rooms with sea views: {} euros", 120, 140, True),
        ("The bridge was visited by {} ships.", 12, 19, True),
    ],
)
def test_a_number_is_a_stamp_only_where_it_is_about_the_page(line, old, new, is_change):
    texts = (f"{TEXT}\n\n{line.format(value)}" for value in (old, new))
    assert has_changed(*texts) is is_change
