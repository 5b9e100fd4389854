"""Made-up fingerprints show the rules at work; the real manuals show that they are accurate."""

import random
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import replicas as benchmark
from crawlsift.features.mirrors.candidates import MOST_PARTNERS, find_candidates
from crawlsift.features.mirrors.comparison import compare
from crawlsift.features.mirrors.detection import Method, detect, questions
from crawlsift.features.mirrors.keeping import Contender, choose
from crawlsift.features.mirrors.reduction import Reduction, measure_reduction
from crawlsift.features.mirrors.sites import Root, Site, prefixes_of


def work(name, size=30, prefix="/", noise=0, paths=None):
    """Pages with the same text for the same name, but for ``noise`` bits."""
    texts, chance = random.Random(str(name)), random.Random(prefix + str(paths))
    return {
        prefix + path: blur(texts.getrandbits(63), noise, chance)
        for path in paths or (f"p{number}.html" for number in range(size))
    }


def blur(fingerprint, bits, chance):
    return fingerprint ^ sum(1 << bit for bit in chance.sample(range(63), bits))


def sites_of(*works):
    return [Site(f"http://s{number}.test", pages) for number, pages in enumerate(works)]


def replicas(*works):
    found = (finding for finding in detect(sites_of(*works)) if finding.is_replica)
    return [[root.url for root in finding.comparison.roots] for finding in found]


def test_a_blurred_copy_is_found_under_another_prefix():
    found = replicas(work("a"), work("b"), work("a", prefix="/pub/a/", noise=9))
    assert found == [["http://s0.test/", "http://s2.test/pub/a/"]]


def test_a_folder_that_two_large_hosts_mirror_is_named():
    shared = work("a", prefix="/debian/")
    found = replicas(shared | work("b", 200, "/cran/"), shared | work("c", 200, "/ctan/"))
    assert found == [["http://s0.test/debian/", "http://s1.test/debian/"]]


def test_a_copy_that_renames_its_pages_is_found():
    assert replicas(work("a"), work("a", paths=[f"?id={number}" for number in range(30)]))


@pytest.mark.parametrize("folders", [("/legal/", "/legal/"), ("/legal/", "/about/")])
def test_a_few_stock_pages_make_no_replica(folders):
    one, other = (
        work("terms", 6, folder) | work(n, 40, f"/{n}/") for n, folder in enumerate(folders)
    )
    assert replicas(one, other) == []


@pytest.mark.parametrize("bits", range(8))
def test_pages_that_are_all_template_make_no_replica(bits):
    chance = random.Random(bits)
    one, other = ({path: blur(7, bits, chance) for path in work("a", 300)} for _ in "ab")
    assert replicas(one, other) == []


def test_missing_pages_count_against_a_copy_and_unknown_ones_do_not():
    assert replicas(work("a"), work("a", 10))
    assert not replicas(work("a"), dict.fromkeys(work("a")) | work("a", 10))


def test_every_one_of_hundreds_of_mirrors_is_found_with_few_comparisons():
    chance = random.Random(0)
    sites = sites_of(
        *({p: blur(f, 3, chance) for p, f in work("a", 8).items()} for _ in range(200))
    )
    assert len(find_candidates(sites)) <= MOST_PARTNERS * len(sites)
    assert {site for f in detect(sites) if f.is_replica for site in f.sites} == set(sites)


def test_one_popular_page_makes_no_candidates():
    assert find_candidates(sites_of(*(work(n) | {"/licence": 1} for n in range(100)))) == []


fingerprints = st.none() | st.sampled_from(list(work("a", 6).values())) | st.integers(-(2**63), -1)
paths = st.lists(st.sampled_from(["/", "a", "b", "index.html", "?", "=/"])).map("".join)
any_pages = st.dictionaries(paths.map("/{}".format), fingerprints, max_size=12)


@given(any_pages, any_pages)
def test_any_two_sites_can_be_compared(one, other):
    sites = sites_of(one, other)
    comparison = compare(*sites)
    assert 0 < comparison.tally.score < 1
    assert all(root.prefix.endswith("/") and "?" not in root.prefix for root in comparison.roots)
    assert all(len(questions(finding)) <= 10 for finding in detect(sites))


def test_prefixes_are_what_a_common_end_leaves():
    assert prefixes_of("/a/x/y.html?u=/1", "/pub/b/x/y.html?u=/1") == ("/a/", "/pub/b/")
    assert prefixes_of("/x/", "/x/x/") == ("/", "/x/")


def test_the_choice_of_site_is_the_same_in_either_order():
    urls = ["http://a.test/", "https://b.test/", "http://c.test/", "http://d.test/long/"]
    contenders = [Contender(Root.parse(url)) for url in urls]
    contenders += [Contender(Root.parse(f"http://s{n}.test/"), seed_rank=n) for n in (1, 2)]
    for one, other in combinations(contenders, 2):
        assert choose(one, other) == choose(other, one)
        assert choose(one, other, [other.root.host]).kept == other.root


def test_a_page_that_is_redundant_in_two_ways_counts_once():
    found = detect(sites_of(work("a", 10), work("a", 10)))
    duplicates = [
        ("http://s0.test/print", "http://s1.test/p1.html"),
        ("http://s0.test/p1.html", "http://s1.test/p1.html"),
        ("http://elsewhere.test/quoted", "http://s0.test/p2.html"),
    ]
    assert measure_reduction(22, duplicates, found) == Reduction(22, 12, 1, 10, 11)


@pytest.mark.parametrize(("method", "threshold"), [(Method.LEARNED, None), (Method.PAPER, 0.3)])
def test_the_learners_find_a_copy_that_is_no_seed(method, threshold):
    def site(host, name, address):
        paths = ["", "about", *(f"{name}-{number}" for number in range(10))]
        return Site(f"http://{host}", work(name, paths=paths), address)

    sites = [site(f"{w}site{n}.test", n, f"192.0.2.{n}") for n in range(10) for w in ("", "www.")]
    sites += [site(f"{'other' * (n % 4)}{n}.example", n, f"198.18.{n}.1") for n in range(10, 30)]
    sites += [site(host, "hidden", "192.0.2.99") for host in ("web.books.test", "books.test")]
    found = [f for f in detect(sites, method, threshold=threshold) if f.is_replica]
    assert {"web.books.test", "books.test"} in [{site.host for site in f.sites} for f in found]
    assert len(found) == 11


def test_real_copies_are_told_from_translations_and_shared_themes(data):
    manuals = benchmark.read_manuals(data / "replicas")
    flagged = benchmark.flagged_pairs(manuals, detect(list(map(manuals.site, manuals.pages))))
    assert flagged["copy"] == 15
    assert flagged["translation"] == flagged["same-generator"] == flagged["unrelated"] == 0
