"""Teasers and whole articles, made up. docs/methods/problems.md has figures for real ones."""

import json

import pytest

from crawlsift import analyze
from tests.support.server import PROSE

LEAD = f"<p>{PROSE}</p><p>Herons fish below the second weir from March on, and so do anglers.</p>"
FADING = f"<p>{PROSE}</p><p>Herons fish below the second weir from March on, and the parish…</p>"
REST = "".join(f"<p>In the year {1800 + n} they built a mill. {PROSE}</p>" for n in range(12))
LONG_REST = REST * 3
CLAIM = "<div><h3>Subscribe to continue reading</h3><a href=/subscribe>See plans</a></div>"
COMMENTS = f"<section id=comments>{f'<div><p>I agree. {PROSE}</p></div>' * 8}</section>"


def not_free(selector=None, **more):
    data = {"@type": "NewsArticle", "isAccessibleForFree": "False", **more}
    if selector:
        data["hasPart"] = {"isAccessibleForFree": False, "cssSelector": selector}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def article(text, wall="", head=""):
    return (
        f"<!doctype html><title>The river</title><meta name=author content='Ann Miller'>{head}"
        "<nav><a href=/>Home</a> <a href=/subscribe>Subscribe</a> <a href=/in>Log in</a></nav>"
        f"<main><article><h1>The river</h1><div class=text>{text}</div>{wall}</article></main>"
        "<footer><p>The Valley Post</p></footer></html>"
    )


def kinds(html):
    return [problem.kind for problem in analyze(html).problems]


@pytest.mark.parametrize(
    "offer",
    [
        "Subscribe to continue reading.",
        "This post is for paying subscribers only",
        "Create a free account to read the full story.",
        "Jetzt mit einem Abo weiterlesen",
        "La suite est réservée aux abonnés.",
        "Suscríbete para seguir leyendo",
        "Abbonati per continuare a leggere",
        "Dit artikel is exclusief voor abonnees",
        "Pozostało 82% artykułu",
        "Чтобы продолжить чтение, оформите подписку",
        "この記事は有料記事です。残り1234文字",
        "订阅后继续阅读全文",
    ],
)
def test_a_text_that_ends_above_a_claim_is_a_teaser(offer):
    page = analyze(article(LEAD, f"<div class=box><p>{offer}</p></div>"))
    (problem,) = page.problems
    assert (page.ok, problem.kind, problem.severity) == (False, "paywall", "major")
    assert f'offer: "{offer}"' in problem.evidence
    assert (page.author, page.title) == ("Ann Miller", "The river")
    assert PROSE in page.text


TEASERS = {
    "fades out, and is not free": article(FADING, head=not_free()),
    "fades out above a vendor's box": article(FADING, "<div id=poool-widget></div>"),
    "fades out above a price": article(
        FADING, "<div><p>Jiunge nasi, $4 kwa mwezi</p><a href=/checkout>Endelea</a></div>"
    ),
    "lacks most of its words": article(LEAD, head=not_free(wordCount=900)),
    "has an empty paid part": article(LEAD, "<div class=paid></div>", not_free(".paid")),
    "has the offer for a paid part": article(
        LEAD, "<div class=paywall><b>Jiunge nasi</b></div>", not_free(".paywall")
    ),
    "is long, but cut by its software": article(
        LONG_REST, "<div><h2 class=paywall-title>This post is for paid subscribers</h2></div>"
    ),
    "has comments": article(LEAD, CLAIM + COMMENTS),
    "has a form to sign in": article(
        LEAD, CLAIM + "<form><input name=user><input type=password><button>Log in</button></form>"
    ),
    "has its claim in two lines": article(
        LEAD, "<div><h3>To continue reading</h3><div><a href=/plans>Subscribe</a></div></div>"
    ),
    "has links to other stories in it": article(
        f"{LEAD}<div><h4><a href=/mills>The mills</a></h4></div>" * 3 + LEAD, CLAIM
    ),
    "is only a headline": article("", CLAIM),
}
WHOLE = {
    "with a pitch": article(REST, "<p>Support our work: subscribe for $4 a month.</p>"),
    "short, with a pitch": article(LEAD, "<p>Already a subscriber? Log in.</p>"),
    "short, with a blog's pitch": article(
        LEAD, "<p>Subscribe now to keep reading and get access to the full archive.</p>"
    ),
    "metered": article(LEAD, "<p>You have 2 free articles left. Subscribe to keep reading.</p>"),
    "not free": article(f"{LEAD}<div class=paid>{REST}</div>", head=not_free(".paid")),
    "short, and not free": article(LEAD, "<div class=paywall></div>", not_free(wordCount=45)),
    "with the rest below the wall": article(LEAD, f"{CLAIM}<div class=paid>{REST}</div>"),
    "with the rest hidden": article(FADING, f"{CLAIM}<div hidden>{REST}</div>", not_free()),
    "with a wall that is not up": article(REST, f"<div class=paywall hidden>{CLAIM}</div>"),
    "long, with a wall for a script to raise": article(LONG_REST, CLAIM, not_free()),
    "with a box at the start of its rest": article(
        LEAD,
        f"<div class=paywall><div class=related><p>{PROSE}</p></div>{REST}</div>",
        not_free(wordCount=470),
    ),
    "with a link to its next page": article(
        LEAD, "<p><a href=/2>Continue reading</a></p><p><a href=/news>Subscribe</a></p>"
    ),
    "with closed comments": article(LEAD, "<p>Log in to read more comments.</p>"),
    "that trails off": article(FADING, "<p>Subscribe to our newsletter</p>"),
    "about paywalls": article(f"{LEAD}<p>Many papers say: subscribe to keep reading.</p>{REST}"),
    "a flat list of teasers": article(f"<h2><a href=/mill>Mill</a></h2>{FADING}" * 4, CLAIM),
    "a list of teasers": article(
        "".join(f"<div><h2><a href=/{n}>Mill {n}</a></h2>{FADING}{CLAIM}</div>" for n in range(6))
    ),
}


@pytest.mark.parametrize("name", TEASERS)
def test_a_teaser_shows_by_its_structure(name):
    assert kinds(TEASERS[name]) == ["paywall"]


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_article_is_no_teaser(name):
    assert kinds(WHOLE[name]) == []


def test_a_threshold_lets_teasers_pass():
    assert analyze(article(LEAD, CLAIM), threshold={"paywall": 1}).ok
