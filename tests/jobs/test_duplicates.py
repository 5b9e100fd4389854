import random

import pytest

from crawlsift import audit
from tests.support.archives import warc_record
from tests.support.prose import article
from tests.support.running import archived_responses, exported, run_crawl
from tests.support.server import html, reply


def test_equal_payloads_are_stored_once_and_still_lead_on(serve, tmp_path):
    same = article("same", "next")
    routes = {"/": article("home", "/a/", "/b/"), "/a/": same, "/b/": same}
    site = serve(routes | {"/b/next": article("only under b")})
    result = run_crawl(site.url, collection=tmp_path)
    assert (result["/b/"].outcome, result["/b/"].duplicate_of) == ("unchanged", result["/a/"].id)
    assert result["/b/next"].ok

    stored = archived_responses(tmp_path)
    original, revisit = stored["/a/"], stored["/b/"]
    assert (revisit["WARC-Type"], revisit["payload"]) == ("revisit", b"")
    assert revisit["WARC-Payload-Digest"] == original["WARC-Payload-Digest"]
    assert revisit["WARC-Refers-To"] == original["WARC-Record-ID"]
    assert revisit["WARC-Refers-To-Date"] == original["WARC-Date"]
    assert [r["url"].removeprefix(site.origin) for r in exported(tmp_path)] == [
        "/",
        "/a/",
        "/b/next",
    ]
    audited = {p.url: (p.outcome, p.text, p.duplicate_of) for p in audit(tmp_path / "archive")}
    assert audited == {p.url: (p.outcome, p.text, p.duplicate_of) for p in result.pages}


def test_junk_forms_no_clusters(serve):
    site = serve({"/": article("home", "/a", "/b")}, default=reply(html(), 404))
    assert {found.duplicate_of for found in run_crawl(site.url).pages} == {None}


def captured(path, year, block):
    return warc_record(f"http://a.test{path}", block, date=f"{year}-01-01T00:00:00Z")


def stamped(year):
    return article(
        "story", extra=f"<p>This page was generated on {year}-01-01 10:00:{year % 60}.</p>"
    )


def exported_paths(folder, records):
    (folder / "a.warc").write_bytes(b"".join(records))
    list(audit(folder / "a.warc", collection=folder / "c", workers=0))
    return [record["url"].removeprefix("http://a.test") for record in exported(folder / "c")]


@pytest.mark.parametrize("seed", range(3))
def test_the_earliest_of_near_duplicates_is_kept_in_any_order(tmp_path, seed):
    records = [captured(f"/{year}", year, stamped(year)) for year in range(2010, 2016)]
    random.Random(seed).shuffle(records)
    assert exported_paths(tmp_path, records) == ["/2010"]
    by_url = {record["url"]: record for record in exported(tmp_path / "c", "--all")}
    assert {r["duplicate_of"] for r in by_url.values()} == {
        None,
        by_url["http://a.test/2010"]["id"],
    }


@pytest.mark.parametrize(
    ("later", "kept"),
    [(stamped(2012), ["/a"]), (article("rewritten"), ["/b", "/a"]), (reply(html(), 410), ["/b"])],
    ids=["recaptured", "changed", "gone"],
)
def test_no_text_is_lost_or_doubled_when_the_kept_page_is_captured_again(tmp_path, later, kept):
    records = [captured("/a", 2010, stamped(2010)), captured("/b", 2011, stamped(2011))]
    assert exported_paths(tmp_path, [*records, captured("/a", 2012, later)]) == kept


def test_a_wrong_canonical_merges_nothing(serve):
    head = '<link rel="canonical" href="/">'
    site = serve({"/": article("home", "/a", title="T"), "/a": article("a", title="T", head=head)})
    assert run_crawl(site.url)["/a"].duplicate_of is None


def variant_site(serve, variant, real_page=lambda target: None):
    """150 pages, each listed on the home page and linking to a variant of itself."""
    paths = [f"/doc/{number}.html" for number in range(150)]
    routes = {"/": article("home", *paths)}
    for path in paths:
        routes[path] = article(path, variant(path))
        routes[variant(path)] = real_page(path) or article(path, extra="<!-- a variant -->")
    return serve(routes)


@pytest.mark.parametrize(
    ("variant", "rule"),
    [
        (lambda path: f"{path}?from=menu", "the parameter from does not matter"),
        (lambda path: f"/mobile{path}", "/mobile/* is the same as /*"),
        (lambda path: f"{path}/print", "*/print is the same as *"),
    ],
)
def test_a_few_variants_of_each_page_are_learnt_and_still_fetched(serve, variant, rule):
    site = variant_site(serve, variant)
    summary = run_crawl(site.url).summary
    (learnt,) = summary["url_rules"]
    assert learnt["rule"] == f"{site.origin}: {rule}"
    assert summary["ok"] - summary["duplicates"] == 151
    assert (summary["duplicates"], learnt["skipped"], summary["skipped"]) == (150, 0, {})
    assert summary["seeds"][0]["outcome"] == "complete"


def test_a_rule_that_fails_is_withdrawn_and_its_urls_are_fetched(serve):
    def translated_from_the_fortieth_on(path):
        return article(("translated", path)) if int(path[5:-5]) >= 40 else None

    site = variant_site(serve, lambda path: f"{path}?lang=de", translated_from_the_fortieth_on)
    summary = run_crawl(site.url).summary
    assert (summary["url_rules"], summary["skipped"]) == ([], {})
    assert summary["ok"] - summary["duplicates"] == 151 + 110


def test_a_rule_that_has_seen_one_value_does_not_skip_another(serve):
    def answer(request):
        path, _, number = request.target.partition("?page=")
        following = [f"{path}?page=1", *[f"{path}?page=2"] * (path == "/thread/37")]
        return article((path, number == "2"), *following)

    site = serve({"/": article("home", *(f"/thread/{n}" for n in range(40)))}, default=answer)
    result = run_crawl(site.url, no_sitemaps=True)
    assert "the parameter page does not matter" in result.notices[0].message
    assert result["/thread/37?page=2"].ok


def test_the_pages_of_lists_are_not_taken_for_variants(serve):
    def answer(request):
        path, _, number = request.target.partition("?page=")
        if not path.startswith("/list"):
            return article(path)
        number = int(number or 0)
        following = [f"{path}?page={number + 1}"] if number < 45 else []
        return article(path, f"/item{path[5:]}-{number}", *following)

    site = serve({"/": article("home", "/list-a", "/list-b")}, default=answer)
    run_crawl(site.url, no_sitemaps=True)
    assert sum(target.startswith("/item") for target in site.targets) == 2 * 46


def test_an_audit_reports_the_rules_too(tmp_path):
    queries = ("", "?ref=a")
    records = [captured(f"/{n}{query}", 2020, article(n)) for n in range(12) for query in queries]
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    pages = audit(tmp_path / "a.warc", workers=0)
    assert sum(found.duplicate_of is not None for found in pages) == 12
    assert "parameter ref" in pages.summary["url_rules"][0]["rule"]


def test_saved_files_can_be_duplicates(tmp_path):
    for name in ("a.html", "b.html"):
        (tmp_path / name).write_text(html(body="<p>① ²</p>"), "utf-8")
    first, second = pages = audit(tmp_path, workers=0)
    assert (second.duplicate_of, pages.summary["url_rules"]) == (first.id, [])


def test_the_revisit_of_a_refresh_leads_to_its_own_target(serve, tmp_path):
    stub = reply('<meta http-equiv="refresh" content="0; url=home">')
    site = serve({"/": article("home", "/a/", "/b/"), "/a/": stub, "/b/": stub})
    run_crawl(site.url, collection=tmp_path / "c")
    list(audit(tmp_path / "c/archive", collection=tmp_path / "d", workers=0))
    locations = {record["location"] for record in exported(tmp_path / "d", "--latest")}
    assert locations == {None, f"{site.url}a/home", f"{site.url}b/home"}
