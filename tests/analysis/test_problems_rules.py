"""Cut pages, thresholds, the archive's resources, and what must hold for any input."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift import analyze
from crawlsift.analysis.document import parse_document
from crawlsift.analysis.models import load_arrays
from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.problems import Subject, detect_problems, lexicon
from crawlsift.analysis.problems.features import measure
from crawlsift.analysis.problems.model import shipped_model
from crawlsift.analysis.problems.notices import WORDINGS
from crawlsift.analysis.problems.observation import observe
from crawlsift.analysis.problems.reading import read_passages
from crawlsift.page import Kind
from tests.support.archives import read_all, warc_record
from tests.support.server import PROSE, html, reply

START = f"<!doctype html><html><head><title>The river</title></head><body><div><p>{PROSE}</p>"


def subject(markup, **exchange):
    return Subject(document=parse_document(markup.encode()), html=markup.encode(), **exchange)


def detect(markup, *, thresholds=None, domains=(), **exchange):
    problems, _ = detect_problems(
        subject(markup, **exchange),
        known=(),
        thresholds=thresholds or {},
        adult_domains=frozenset(domains),
    )
    return [f"{problem.kind} {problem.severity}" for problem in problems]


@pytest.mark.parametrize(
    ("ending", "where"),
    [
        ('<a href="/wei', "inside a tag"),
        ("</di", "inside a tag"),
        ("<script>var weirs = [1, 2", "inside a script"),
        ("<!-- the weirs", "inside a comment"),
        ("<p>Below the second weir the stream tur", "in the middle of its text"),
        ("<p>A weir.</p>" * 40 + "<main><article><ul><li>", "with 4 elements left open"),
    ],
)
def test_markup_that_breaks_off_is_truncated(ending, where):
    (problem,) = analyze(START + ending).problems
    assert (problem.kind, problem.evidence[0]) == ("truncated", f"the markup ends {where}")


@pytest.mark.parametrize(
    "markup",
    [
        START + "</div>",
        START + "<p>The end.",
        START + "</div></body>",
        START + "</div></body></html><!-- served in 3 ms",
        "<!doctype html><title>Notes</title><p>One<p>Two<ul><li>three<li>four</ul><p>and so on",
        "<p>if a <b",
    ],
)
def test_omitted_end_tags_are_no_cut(markup):
    assert detect(markup) == []


@pytest.mark.parametrize(
    ("body", "headers", "evidence"),
    [
        (START, {}, [f"the body has {len(START)} of the 9,000 bytes that Content-Length states"]),
        (html(), {}, []),
        (START, {"Content_Encoding": "gzip"}, []),
    ],
    ids=["cut", "only the header is wrong", "stored decoded"],
)
def test_an_archived_body_shorter_than_its_content_length(body, headers, evidence):
    (capture,) = read_all(
        warc_record("http://a.test/", reply(body, Content_Length=9000, **headers))
    )
    problems = analyze_capture(capture).page.problems
    assert [problem.evidence[0] for problem in problems] == evidence


def test_a_threshold_moves_only_its_own_kind():
    shell = '<div id="root"></div><script src="/main.js"></script>'
    assert detect(shell, thresholds={Kind.ERROR: 1}) == ["unrendered major"]
    assert detect(shell, thresholds={Kind.UNRENDERED: 1.01}) == []
    doubtful = "<title>Ferry</title><h1>Ferry</h1><p>The ferry is unavailable today."
    assert (detect(doubtful), detect(doubtful, thresholds={Kind.ERROR: 0.01})) == (
        [],
        ["error major"],
    )


@pytest.mark.parametrize(
    ("url", "problems"),
    [("http://www.A.test/x", ["adult major"]), ("http://nota.test/", []), ("http://[", [])],
)
def test_a_listed_domain_covers_its_subdomains(url, problems):
    assert detect(html(), url=url, domains=["a.test"]) == problems


@pytest.mark.parametrize(
    ("path", "problems"),
    [
        ("api2/anchor?size=normal", ["captcha minor"]),
        ("api2/anchor?size=invisible", []),
        ("api.js", []),
    ],
)
def test_the_archive_shows_a_captcha_that_a_script_put_in(path, problems):
    assert detect(html(), resources=(f"https://www.google.com/recaptcha/{path}",)) == problems


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("NIE ZOSTAŁA ZNALEZIONA", {"missing"}),
        ("nie zostala znaleziona", {"missing"}),
        ("We couldn’t find it", {"missing"}),
        ("Prove to us you’re human", {"prove_human"}),
        ("Prove that five or more words later is human", set()),
        ("Forbidden City", {"harmless"}),
        ("ｴﾗｰ404", {"trouble", "status"}),
    ],
)
def test_phrases_are_found_however_they_are_written(text, cues):
    assert set(lexicon.find_cues(lexicon.words_of(text))) == cues


def test_the_main_languages_have_every_clear_claim():
    languages = {}
    for cue, language, phrase in lexicon.phrases():
        assert lexicon.words_of(phrase)
        assert not set("(|)") & set(phrase)
        languages.setdefault(cue, set()).add(language)
    claims = [cue for w in WORDINGS.values() for cue, strength in w.claims.items() if strength >= 2]
    for cue in claims:
        assert languages[cue] >= {"en", "de", "fr", "es", "pt", "it", "nl", "pl", "ru", "ja", "zh"}


def test_the_model_was_trained_on_todays_features():
    observation = observe(subject(html()))
    reading = read_passages(observation.skim, shipped_model().meanings)
    names = list(measure(observation, reading, []))
    assert list(load_arrays("problems")["features"][: len(names)]) == names


PIECES = (
    *(
        "<title>",
        "</title>",
        "<h1>",
        "<p>",
        "<main>",
        "<noscript>",
        "<script>",
        "</script>",
        "<!--",
    ),
    *("<form>", "<input type=password>", "<div class=g-recaptcha>", "<dialog open>", "<frameset>"),
    *(
        "<a href=//[>",
        "<div hidden>",
        "<ins class=adsbygoogle>",
        "<!doctype html>",
        "“",
        "”",
        " | ",
    ),
    *("404 ", "not found ", "cookies ", "accept all ", "porn ", "人机验证", "Ã©", "\0", "…", "<"),
)


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=14).map("".join))
def test_any_page_gets_one_explained_problem_per_kind(markup):
    every_kind = dict.fromkeys(Kind, 0.0)
    problems, _ = detect_problems(
        subject(markup), known=(), thresholds=every_kind, adult_domains=frozenset()
    )
    assert len({problem.kind for problem in problems}) == len(problems)
    assert all(0 <= p.score <= 1 and p.evidence and all(p.evidence) for p in problems)
