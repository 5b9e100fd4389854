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
