import pytest

from crawlsift.frontier.scope import Seed
from crawlsift.options.url_lists import list_entries
from crawlsift.page import Role
from crawlsift.seeds import ScopeRules, ScopeType, parse_seeds
from crawlsift.urls import duplicate_key

SEED = "https://www.example.org/docs/start"
FROM_NARROW_TO_WIDE = {
    "page": "http://example.org/docs/start",
    "prefix": "http://example.org/docs/deep/page",
    "host": "https://www.example.org/docs-old/",
    "domain": "https://blog.example.org/",
    "any": "https://notexample.org/docs/",
}


def refusal(url, role=Role.PAGE, **rules):
    return Seed(1, SEED, ScopeRules(**rules)).filter_reason(url, duplicate_key(url), role, depth=2)


@pytest.mark.parametrize(("width", "scope_type"), list(enumerate(FROM_NARROW_TO_WIDE, start=1)))
def test_each_scope_type_covers_the_narrower_ones(width, scope_type):
    covered = [
        not refusal(u, scope_type=ScopeType(scope_type)) for u in FROM_NARROW_TO_WIDE.values()
    ]
    assert covered == [True] * width + [False] * (5 - width)


def test_include_widens_and_exclude_wins():
    url = "https://b.test/news/print"
    assert refusal(url) == "out_of_scope"
    assert refusal(url, include=("/news/",)) is None
    assert refusal(url, include=("/news/",), exclude=("print$",)) == "excluded"


def test_assets_ignore_scope_and_depth_but_not_exclusions():
    assert refusal(f"{SEED}/next", depth=1) == "too_deep"
    assert refusal("https://cdn.test/a.png", Role.ASSET, depth=1) is None
    assert refusal("https://cdn.test/a.png", Role.ASSET, exclude=("cdn",)) == "excluded"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_seed_list_as_people_save_it(encoding, line_end):
    lines = [
        "# museums",
        "  HTTPS://Bücher.test/a#top  # the shop",
        "",
        '"b.test/x"',
        "localhost:8080",
        "ftp://c.test/",
        "see the other list",
        "http://[broken",
        "https://b.test/x",
    ]
    seeds = parse_seeds(list_entries("list", line_end.join(lines).encode(encoding)))
    assert seeds.urls == (
        "https://xn--bcher-kva.test/a",
        "https://b.test/x",
        "http://localhost:8080/",
    )
    assert [(bad.where, bad.cause) for bad in seeds.bad] == [
        ("list, line 6", "is not an http or https URL"),
        ("list, line 7", "is not a URL"),
        ("list, line 8", "is not a valid URL"),
    ]
