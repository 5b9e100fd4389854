import random
from datetime import UTC, datetime, timedelta

import pytest

from crawlsift.analysis.changes import Comparison, Version

TEXT = "The ferry leaves at 9:30.\n\nA ticket costs 4 pounds, and a bicycle travels for nothing."
NOON = datetime(2026, 5, 3, 12, 0, 7, tzinfo=UTC)


def version(line, at=NOON):
    return Version(f"{TEXT}\n\n{line}", at)


def differs(old, new, known=()):
    return Comparison(old, new).settled(known) != old.text


def learnt(old, new, again):
    return {each.on_page for each in Comparison(old, new).seen_to_vary(again)}


@pytest.mark.parametrize("gap", [2, 600, 86400, 40 * 86400])
@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ("Applications close on {}.", "3 March", "17 April"),
        ("Applications close on {}.", "3 May", "9 May"),
        ("Open from {}", "12:00", "11:30"),
        ("Open from {}", "12:00", "12:05"),
        ("The card is good for {} visits.", 12, 6),
        ("Pay to account {}", "DE89370400440532013000", "DE02120300000000202051"),
        ("Pay to account {}", 1234567890, 1234567891),
        ("Last updated {}", "1 May 2026", "2 May 2026"),
        ("{}", "2026-05-03 14:30:00", "2026-05-03 14:35:00"),
        ("The accident happened {} ago.", "3 years", "2 days"),
        ("© {} The Ferry Company", 2026, 2027),
        ("Page generated in {} seconds", 0.012, 0.019),
        ("Lens: {}2.5", "+", "-"),
    ],
)
def test_looks_alone_make_nothing_volatile(line, old, new, gap):
    later = NOON + timedelta(seconds=gap)
    assert differs(version(line.format(old)), version(line.format(new), later))


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%Y-%m-%dT%H:%M:%S+02:00",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%a %b %d %H:%M:%S CEST %Y",
        "It is %I:%M %p on %A, %B %d, %Y.",
        "Stand: %d.%m.%Y, %H.%M Uhr",
        "%m/%d/%y %H:%M",
        "Il est %Hh%M.",
        "最終更新%Y年%m月%d日 %H時%M分",
        "Today is %A.",
        "© 2004-%Y",
        "Printed on %d %B",
    ],
)
def test_the_time_of_capture_is_volatile_in_any_zone(form):
    chance = random.Random(form)
    for _ in range(40):
        zone = timedelta(hours=chance.choice([-8, 0, 1, 5.5, 9]))
        first = NOON + timedelta(seconds=chance.randrange(10**8))
        second = first + timedelta(seconds=10 ** chance.uniform(0, 7.7))
        old, new = (version((at + zone).strftime(form), at) for at in (first, second))
        assert not differs(old, new), (old, new)


@pytest.mark.parametrize(
    ("old", "new", "hours", "is_change"),
    [
        ("Sonntag, 3. Mai 2026", "Montag, 4. Mai 2026", 24, False),
        ("3 мая 2026 г., 15:00", "4 мая 2026 г., 16:00", 25, False),
        ("Built at 1777809607", "Built at 1777813207", 1, False),
        ("Posted an hour ago", "Posted 3 hours ago", 2, False),
        ("vor 5 Stunden", "vor 2 Tagen", 48, False),
        ("3時間前", "5時間前", 2, False),
        ("Posted today", "Posted yesterday", 20, False),
        ("Posted 3 days ago", "Posted 4 days ago", 0.01, True),
        ("Closed today", "Closed yesterday", 0.01, True),
        ("Closed yesterday", "Closed today", 0.01, True),
        ("Posted 3 hours ago", "Posted 3 minutes ago", 2, True),
        ("At 12:00 it costs 4 pounds.", "At 14:00 it costs 5 pounds.", 2, True),
        ("Due 9 June 2026, 12:00", "Due 9 June 2026, 14:00", 2, True),
    ],
)
def test_a_stamp_must_agree_with_both_captures(old, new, hours, is_change):
    assert differs(version(old), version(new, NOON + timedelta(hours=hours))) is is_change


def test_only_the_field_that_varied_is_volatile():
    line = "Seen {} times; it costs {} pounds.".format
    known = learnt(*(version(line(views, 4)) for views in (10, 20, 21)))
    assert not differs(version(line(21, 4)), version(line(90, 4)), known)
    assert differs(version(line(21, 4)), version(line(90, 5)), known)


def test_a_line_of_the_same_wording_is_another_line():
    lines = "{} visits\n\nThis page has had\n\n{} visits".format
    known = learnt(*(version(lines(12, count)) for count in (100, 200, 201)))
    assert not differs(version(lines(12, 201)), version(lines(12, 300)), known)
    assert differs(version(lines(12, 201)), version(lines(6, 300)), known)
    assert differs(version("12 visits"), version("6 visits"), known)


@pytest.mark.parametrize(("price", "is_change"), [(4, False), (5, True)])
def test_rotating_words_hide_no_change_beside_them(price, is_change):
    old = version("Tip: walk. Only 4 pounds. Ask Ann")
    new = version(f"Tip: take the bus. Only {price} pounds. Ask Bob")
    again = version(f"Tip: swim across. Only {price} pounds. Ask Cy")
    assert Comparison(old, new).may_be_volatile(())
    assert differs(old, new, learnt(old, new, again)) is is_change


def test_another_order_is_a_change():
    assert differs(Version("One.\n\nTwo.", NOON), Version("Two.\n\nOne.", NOON))
