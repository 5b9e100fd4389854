import pytest

from crawlsift.capture import Capture, Failure, Reason
from crawlsift.frontier.politeness import Throttle, retry_after
from crawlsift.page import Role
from crawlsift.wire.head import Headers

NOW = 784111777.0  # Sun, 06 Nov 1994 08:49:37 GMT


def answer(status=200, latency=0.01, failure=None, **headers):
    fields = Headers.from_pairs((name.replace("_", "-"), value) for name, value in headers.items())
    return Capture(
        record_id="", url="", status=status, latency=latency, headers=fields, failure=failure
    )


def after(*answers, attempt=0):
    throttle = Throttle()
    for capture in answers:
        throttle.observe(capture, NOW, attempt=attempt)
    return throttle


def test_the_gap_grows_when_the_server_slows_and_shrinks_gradually():
    slow = answer(latency=3)
    assert after(answer()).gap(Role.PAGE, delay=1) == 1
    assert after(answer(), slow).gap(Role.PAGE, delay=1) == 6
    assert 1 < after(slow, answer()).gap(Role.PAGE, delay=1) < 6
    assert after(slow, *[answer()] * 20).gap(Role.PAGE, delay=1) == 1


def test_a_delay_of_zero_turns_off_the_adaptive_gap_but_nothing_that_the_host_asks_for():
    assert after(answer(latency=3)).next_request_at(Role.PAGE, delay=0) == NOW
    assert after(answer(429, retry_after="7")).next_request_at(Role.ASSET, delay=0) == NOW + 7
    assert Throttle(crawl_delay=4).gap(Role.ASSET, delay=0) == 4


def test_assets_wait_less():
    assert 0 < after(answer()).gap(Role.ASSET, delay=1) < 1


def test_429_slows_the_host_beyond_the_rest():
    assert after(answer(429), answer(429)).gap(Role.PAGE, delay=1) == 4


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry_after": "120"}, 120),
        ({"retry_after": "Sun, 06 Nov 1994 08:50:37 GMT"}, 60),
        ({"retry_after": "Sunday, 06-Nov-94 08:50:37 GMT"}, 60),
        ({"retry_after": "Sun Nov  6 08:50:37 1994"}, 60),
        (
            {
                "retry_after": "Sun, 06 Nov 1994 07:00:05 GMT",
                "date": "Sun, 06 Nov 1994 07:00:00 GMT",
            },
            5,
        ),
        ({"retry_after": "Sat, 05 Nov 1994 08:50:37 GMT"}, 0),
        ({"retry_after": "soon"}, None),
        ({"retry_after": "-5"}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(answer(503, **headers), NOW) == seconds


def test_only_new_urls_failing_in_a_row_mean_that_a_host_is_down():
    failed = answer(None, None, Failure(Reason.CONNECT, "refused"))
    assert after(*[failed] * 8).has_stopped_answering
    assert not after(*[failed] * 7, answer(404), failed).has_stopped_answering
    assert not after(*[failed] * 20, attempt=1).has_stopped_answering
