"""Notices in words that no list holds, shells in a site's frame, and pages that only look like
either. All pages are made up."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift import analyze
from crawlsift.analysis.document import parse_document
from crawlsift.analysis.models import FOLDER
from crawlsift.analysis.problems import Subject
from crawlsift.analysis.problems.meaning.pieces import Pieces, piece_key
from crawlsift.analysis.problems.model import shipped_model
from crawlsift.analysis.problems.observation import observe
from tests.analysis.test_problems import MENU, MORE_PROSE, bare, found, in_a_site
from tests.support.server import PROSE

UNLISTED = [
    ("error", "Well, this is awkward", "Whatever used to live at this address has moved out."),
    ("error", "잠시 쉬어 갑니다", "더 나은 서비스를 위해 서버를 손보고 있습니다."),
    ("error", "Здесь пусто", "Похоже, вы перешли по устаревшему адресу."),
    ("error", "Chwila przerwy", "Naprawiamy serwer, wróć za kilka godzin."),
    ("error", "Já voltamos", "Estamos a fazer melhorias no servidor."),
    ("error", "Even weg", "We sleutelen aan de server en zijn straks weer online."),
    ("placeholder", "Bezet", "Iemand anders was u voor en heeft deze naam bij ons vastgelegd."),
    ("placeholder", "Площадка готова", "Осталось залить сюда ваш проект."),
    ("placeholder", "호스팅 개설 완료", "이제 홈페이지 파일을 업로드하세요."),
    ("placeholder", "Hospedagem ativada", "Envie os arquivos do seu site para começar."),
]


def test_most_notices_need_no_phrase_of_the_lexicon():
    """The model is not sure of all, and which ones it misses varies with each training."""
    hits = 0
    for kind, heading, text in UNLISTED:
        html = bare(heading, text).encode()
        observation = observe(Subject(document=parse_document(html), html=html))
        assert not any(notice.is_firm for notice in observation.notices[kind])
        for problem in analyze(html, status=200).problems:
            assert any(heading in line or text in line for line in problem.evidence)
            hits += problem.kind == kind
    assert hits >= 7


HEADER = f"<header><img src=brand.png><nav><ul>{MENU}</ul></nav></header>"
FOOTER = (
    "<footer><p>© 2024 Eastbrook Ltd. All rights reserved.</p><a href=/terms>Terms</a></footer>"
)
COOKIES = "<div><p>We use cookies to improve your visit.</p><button>Accept all</button></div>"
BUNDLES = "<script src=/vendor.js></script><script src=/main.js></script>"
SPLASH = '<img width="80px" height="80px" src="data:image/png;base64,AAAA">'


@pytest.mark.parametrize("mount", ['<div id="root"></div>', "<main></main>", "<div id=a1></div>"])
@pytest.mark.parametrize(
    "frame", [HEADER, FOOTER, COOKIES, SPLASH, HEADER + FOOTER + COOKIES], ids=range(5)
)
def test_a_shell_is_one_in_any_frame(frame, mount):
    assert found(f"<title>Eastbrook</title>{mount}{frame}{BUNDLES}") == ["unrendered major"]


@pytest.mark.parametrize(
    "html",
    [
        '<a href="/next"></a>',
        "<title>Eastbrook</title><div></div>",
        "<title>Privacy settings</title><div id=gate></div><script>openGate()</script>",
        "<title>Eastbrook</title><img src=logo.svg><script>start()</script>",
    ],
)
def test_a_page_with_nothing_of_its_own_is_never_ok(html):
    assert not analyze(html, status=200, threshold={"error": 0.99, "unrendered": 0.99}).ok


TEASERS = (
    "<h2>Borrow</h2><p>Take up to ten books home for three weeks.</p>"
    "<h2>Study</h2><p>The reading room has forty desks, and good light.</p>"
    "<h2>Join</h2><p>Membership is free for all who live in the parish.</p>"
)
ADDRESS = "<label>Name <input></label><label>Street <input></label><label>Postcode <input></label>"
SEARCH = (
    "<form><p>Search for keywords:</p><input name=q><p>Search for author:</p><input name=by>"
    "<select><option>All forums</select><input type=radio><input type=submit value=Search></form>"
)
LOGIN_BOX = "<form>Username: <input name=u> Password: <input type=password> Log in</form>"


@pytest.mark.parametrize(
    "html",
    [
        "<title>Eastbrook Library</title><div><p>Our catalogue is down for maintenance until noon."
        f" We apologise for the inconvenience.</p></div><h1>Eastbrook Library</h1>{TEASERS}",
        in_a_site("Delivery address", f"<form>{ADDRESS}<p class=error>Invalid postcode</p></form>"),
        in_a_site("Search", SEARCH, LOGIN_BOX),
        f"<title>Eastbrook forum - Search</title><div>{LOGIN_BOX}</div><h2>Search</h2>{SEARCH}",
        in_a_site(
            "Function std::fs::remove_dir",
            "<pre>pub fn remove_dir(path: P)</pre><p>Removes an empty directory.</p><h2>Errors</h2>"
            "<p>This function will return an error in these situations:</p><ul><li>The directory"
            " doesn't exist.<li>The user lacks permissions to remove it.</ul>",
        ),
        f"{HEADER}<main><p>{PROSE}</p><p>{MORE_PROSE}</p></main>{FOOTER}{COOKIES}{BUNDLES}",
        f"{HEADER}<main><img src=heron.jpg></main>{FOOTER}{BUNDLES}",
    ],
    ids=["banner", "field", "search", "search below a box", "reference", "short", "picture"],
)
def test_a_working_page_is_not_accused(html):
    assert found(html) == []


@pytest.mark.parametrize(
    ("text", "location"),
    [
        ("<title>Moved</title><p>This page has moved to a new address.", "http://a.test/new"),
        ("<title>Umgezogen</title><p>Diese Seite ist umgezogen.", "http://a.test/new"),
        ("<title>Not found</title><p>We could not find that page. Taking you home.", None),
    ],
)
def test_a_page_that_has_moved_is_a_redirect_and_no_error(text, location):
    html = f'<meta http-equiv=refresh content="3;url=/new">{text}'
    assert analyze(html, url="http://a.test/old").location == location


VOCABULARY = [" ", " a", " ab", "a", "b", "abc", "bb", "川"]


@given(st.lists(st.text("abc 川", max_size=30), max_size=3))
def test_each_piece_is_the_longest_that_is_known(texts):
    keys = np.array(list(map(piece_key, VOCABULARY)), dtype=np.uint64)
    pieces, ends = Pieces(keys).split(texts)
    for text, numbers in zip(texts, np.split(pieces, ends), strict=False):
        rest, expected = "".join(f" {word}" for word in text.split()), []
        while rest:
            piece = max(filter(rest.startswith, VOCABULARY), key=len, default="")
            expected += [piece] * bool(piece)
            rest = rest[len(piece) or 1 :]
        assert [VOCABULARY[number] for number in numbers] == expected


@given(st.lists(st.text(max_size=300), max_size=4))
def test_a_passage_means_the_same_beside_any_others(texts):
    meanings = shipped_model().meanings
    together = meanings.chances(texts)
    assert np.allclose(together.sum(axis=1), 1, atol=1e-4)
    for text, row in zip(texts, together, strict=True):
        assert np.allclose(meanings.chances([text])[0], row, atol=1e-4)


def test_the_model_stays_small():
    assert (FOLDER / "problems.npz").stat().st_size < 10_000_000
