import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.frontier.numbered_urls import series_of
from crawlsift.frontier.plugins.invented_pages import with_invented_name

SITE = "http://a.test"


@pytest.mark.parametrize(
    ("before", "now", "sample", "far"),
    [
        ("/p/008", "/p/009", "/p/015", "/p/1000000009"),
        ("/l?start=20", "/l?start=40", "/l?start=160", "/l?start=1000000040"),
        ("/2020/01/", "/2019/12/", "/2019/06/", "/1019/12/"),
        ("/c?m=11&y=2026", "/c?m=12&y=2026", "/c?m=6&y=2027", "/c?m=12&y=2046"),
        ("/day/20260130", "/week/20260131", "/week/20260210", "/week/20460128"),
        ("/p/50", "/p/49", "/p/43", None),
    ],
)
def test_a_series_is_counted_on_in_its_own_spelling(before, now, sample, far):
    series = series_of(SITE + now, SITE + before)
    assert series.samples_ahead()[0] == SITE + sample
    assert series.far_ahead(2026) == (far and SITE + far)


targets = st.lists(
    st.sampled_from(
        ["/", "?a=", "&", "-", ".", "x", "0", "1", "12", "31", "1500", "2026", "9" * 30]
    ),
    max_size=8,
).map(lambda parts: f"{SITE}/{''.join(parts)}")


@given(targets, targets)
def test_invented_urls_stay_on_their_site(url, before):
    series = series_of(url, before)
    ahead = (
        [series.far_ahead(2026), series.long_way_ahead(), *series.samples_ahead()] if series else []
    )
    for invented in filter(None, [*ahead, with_invented_name(url, before)]):
        assert invented.startswith(f"{SITE}/")
