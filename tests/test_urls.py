import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.seeds import seed_url
from crawlsift.urls import (
    duplicate_key,
    parent_folders,
    registered_domain,
    resolve,
    split,
    web_url,
)


@pytest.mark.parametrize(
    "variant",
    [
        "HTTP://A.Test:80/x/p?a=1&b=2#part",
        "http://a.test./x/./y/../p?b=2&a=1",
        "http://a.test/%78/p?a=%31&b=2",
        "http://a.test/x/p;jsessionid=0A1B2C?a=1&b=2",
        "http://a.test/(S(lit3py55t21z5v55vlm25s55))/x/p?a=1&b=2",
        "http://a.test/x/p?utm_source=mail&a=1&fbclid=x&b=2&PHPSESSID=abc&gclid=1",
        f"http://user:secret@a.test/x/p?a=1&b=2&sid={'0f' * 16}",
    ],
)
def test_spellings_of_one_url_share_a_key(variant):
    assert duplicate_key(variant) == "http://a.test/x/p?a=1&b=2"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a%2Fb", "/a/b"),
        ("/A", "/a"),
        ("/a/", "/a"),
        ("/?q=a%26b", "/?q=a&b"),
        ("/?sid=17", "/?sid=18"),
        ("/?session_id=3", "/?session_id=4"),
        ("/?step=1&step=2", "/?step=2&step=1"),
    ],
)
def test_different_resources_keep_different_keys(one, other):
    assert duplicate_key(f"http://a.test{one}") != duplicate_key(f"http://a.test{other}")


@given(st.text(st.sampled_from("ab/%2eE5.?&=;#:@[] \\é"), max_size=30))
def test_any_resolved_url_splits_and_has_a_key_on_its_own_host(reference):
    if url := web_url(reference, "http://a.test/b/"):
        assert split(url).origin + split(url).target == url
        assert split(duplicate_key(url)).port == split(url).port


@given(st.from_regex(r"https?://[a0-2.x-]{1,9}(:[048]{1,4}3?)?[/a._A-]{0,8}", fullmatch=True))
def test_a_fragment_never_changes_the_key(url):
    """The fragment takes the URL off the short cut for those that are their own key."""
    assert duplicate_key(url) == (duplicate_key(f"{url}#part") if web_url(url) else url)


def test_parent_folders_run_up_to_the_root():
    assert parent_folders("http://a.test/x/y/?q") == [
        "http://a.test/x/y/",
        "http://a.test/x/",
        "http://a.test/",
    ]
    assert parent_folders("http://a.test/") == []


def test_registered_domain_knows_public_suffixes():
    assert registered_domain("a.b.example.co.uk") == "example.co.uk"
    assert registered_domain("127.0.0.1") == "127.0.0.1"


def cases_of(path):
    return [case for case in json.loads(path.read_text("utf-8")) if isinstance(case, dict)]


def test_all_cases_of_the_url_standard(conformance):
    cases = cases_of(conformance / "urls/urltestdata.json")
    wrong = [case for case in cases if resolve(case["input"], case["base"]) != case.get("href")]
    assert (len(cases), wrong) == (891, [])


def test_all_cases_of_international_host_names(conformance):
    for case in cases_of(conformance / "urls/toascii.json"):
        expected = case["output"] and f"https://{case['output']}/x"
        assert resolve(f"https://{case['input']}/x") == expected


def test_keys_agree_with_an_independent_normaliser_on_all_web_urls(conformance):
    lines = (conformance / "urls/normaliser.jsonl").read_text("utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if web_url(case["expected"])]
    assert len(cases) > 100
    for case in cases:
        url = web_url(case["input"]) or seed_url(case["input"]).replace("https", "http")
        assert duplicate_key(url) == case["expected"]


@given(
    st.sampled_from(["a.test", "localhost", "127.0.0.1", "1.2.3", "a.0x1", "xn--a.test", "-.a"]),
    st.sampled_from(["", ":80", ":443", ":0443", ":8080", ":39999", ":64999", ":65535", ":65536"]),
    st.text("a/.~-%", max_size=8),
)
def test_the_short_cut_agrees_with_the_url_parser(host, port, path):
    for url in (f"http://{host}{port}/{path}", f"https://{host}{port}/{path}"):
        assert web_url(url) == resolve(url)
