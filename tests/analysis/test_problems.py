"""The detectors on made-up pages. These show that each kind of page is understood; how accurate
the detectors are on real ones is in docs/methods."""

import pytest

from crawlsift import analyze
from tests.support.server import PROSE

MENU = "".join(f'<li><a href="/{n}">Department {n}</a></li>' for n in range(25))
MORE_PROSE = (
    "Herons fish below the second weir from March onwards, and in a dry summer the ford can be"
    " crossed without boots. The parish keeps the towpath clear as far as the old tannery."
)


def bare(title, text, extra=""):
    return f"<title>{title}</title><h1>{title}</h1><p>{text}</p>{extra}"


def in_template(heading, text, extra=""):
    """The title is the site's own, as on most soft 404s."""
    return (
        f"<!doctype html><title>Miller &amp; Daughters</title><div class=top><ul>{MENU}</ul></div>"
        f"<div class=content><h1>{heading}</h1><p>{text}</p>{extra}</div>"
        "<div class=bottom><p>Miller &amp; Daughters have sold garden tools since 1952.</p>"
        f"<p>Open Monday to Saturday, 9 to 6.</p><ul>{MENU}</ul></div><script src=/a.js></script>"
    )


def found(html, **exchange):
    return [f"{p.kind} {p.severity}" for p in analyze(html, **exchange).problems]


NOTICES = {
    "error": [
        ("Oops!", "We looked everywhere, but we couldn't find the page you wanted."),
        ("Hmm.", "This page doesn't exist. Try searching for something else."),
        ("Product not found", "This item has been removed from our catalogue."),
        ("Access denied", "Your IP address has been blocked. Reference 18.2f3a."),
        ("We'll be back soon", "We are performing scheduled maintenance right now."),
        ("Something went wrong", "Our engineers have been told. Please try again later."),
        ("Too many requests", "Slow down and retry in a minute."),
        ("Sorry", "This content is not available in your country."),
        ("Hoppla", "Diese Seite gibt es leider nicht mehr."),
        ("Wartungsarbeiten", "Wir sind in Kürze wieder für Sie da."),
        ("Page introuvable", "La page que vous cherchez a peut-être été déplacée."),
        ("Site en maintenance", "Nous revenons très vite."),
        ("Vaya", "No hemos podido encontrar la página que buscas."),
        ("Acceso denegado", "No tiene permiso para ver este directorio."),
        ("Página não encontrada", "O endereço pode ter mudado."),
        ("Pagina non trovata", "Il contenuto che cerchi potrebbe essere stato spostato."),
        ("Serviço indisponível", "Tente mais tarde."),
        ("Oeps", "Deze pagina bestaat niet meer."),
        ("Nie znaleziono strony", "Sprawdź, czy adres jest poprawny."),
        ("Przerwa techniczna", "Serwis będzie dostępny po godzinie 14."),
        ("Страница не найдена", "Возможно, она была перемещена."),
        ("Технические работы", "Сайт временно недоступен."),
        ("ページが見つかりません", "お探しのページは移動した可能性があります。"),
        ("メンテナンス中", "ただいまシステムのメンテナンスを行っております。"),
        ("出错了", "您访问的页面不存在。"),
        ("Sayfa bulunamadı", "Aradığınız sayfa taşınmış olabilir."),
        ("페이지를 찾을 수 없습니다", "주소를 다시 확인해 주세요."),
        ("404", "Ukurasa huu haupatikani."),
    ],
    "captcha": [
        ("One quick thing", "Please confirm that you are not a robot to continue."),
        ("Are you human?", "What is seven plus four?"),
        ("Security check", "Type the characters you see in the picture to continue."),
        ("Sicherheitsabfrage", "Bitte bestätigen Sie, dass Sie kein Roboter sind."),
        ("One moment, please", "Your request is being verified."),
        ("Vérification", "Merci de confirmer que vous n'êtes pas un robot."),
        ("Un momento", "Demuestra que no eres un robot para continuar."),
        ("Verificação de segurança", "Confirme que você é humano."),
        ("Controllo di sicurezza", "Conferma di non essere un robot."),
        ("Even geduld", "Bevestig dat je geen robot bent."),
        ("Weryfikacja", "Potwierdź, że nie jesteś robotem."),
        ("Ой!", "Подтвердите, что запросы отправляли вы, а не робот."),
        ("セキュリティチェック", "ロボットではないことを確認してください。"),
        ("安全验证", "请拖动滑块完成拼图。"),
    ],
    "placeholder": [
        ("gullpoint.com", "This domain is for sale. Make an offer today."),
        ("Coming soon", "We are working on something new. Stay tuned."),
        ("Under construction", "Please visit us again."),
        ("Account suspended", "Contact your hosting provider for more information."),
        ("Welcome to nginx!", "If you see this page, the web server is successfully installed."),
        ("It works!", ""),
        ("Hello world!", "Welcome to WordPress. This is your first post. Edit or delete it."),
        ("Willkommen", "Hier entsteht eine neue Internetpräsenz."),
        ("Site en construction", "Revenez nous voir."),
        ("Dominio en venta", "Este dominio está en venta."),
        ("Домен продаётся", "Свяжитесь с владельцем."),
        ("工事中", "このサイトは現在準備中です。"),
        ("网站建设中", "敬请期待"),
    ],
    "login_wall": [
        ("Members only", "You must be logged in to view this page."),
        ("Anmeldung erforderlich", "Bitte melden Sie sich an, um diesen Inhalt zu sehen."),
        ("Connexion", "Veuillez vous connecter pour accéder à cette page."),
        ("Требуется авторизация", "Войдите, чтобы продолжить."),
    ],
}


@pytest.mark.parametrize("layout", [bare, in_template])
@pytest.mark.parametrize(
    ("kind", "heading", "text"),
    [(kind, *notice) for kind, notices in NOTICES.items() for notice in notices],
)
def test_a_notice_is_junk_and_is_quoted(layout, kind, heading, text):
    page = analyze(layout(heading, text), status=200)
    assert (page.ok, [problem.kind for problem in page.problems]) == (False, [kind])
    assert any(f'"{heading}"' in e or f'"{text}"' in e for e in page.problems[0].evidence)


RELOAD = '<script>document.cookie = "pass=" + answer(); location.reload()</script>'


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("unrendered", "<script src=/main.js></script>"),
        ("unrendered", "<shop-front></shop-front><script>import('/start.js')</script>"),
        ("unrendered", f"<ul>{MENU}</ul><main><div></div></main><script src=/main.js></script>"),
        ("captcha", f"<p>Please wait a few seconds.</p>{RELOAD}"),
        ("captcha", '<p>Karibu tena.</p><form><div class="h-captcha"></div></form>'),
        ("login_wall", "<form><input name=a><input type=password><button>Ingia</button></form>"),
    ],
)
def test_markup_gives_away_a_wall_that_has_no_telling_words(kind, body):
    assert found(f"<title>Miller</title><body>{body}") == [f"{kind} major"]


HONEST = [
    ("Page 17", "page 17"),
    ("Page 404", "page 404"),
    ("Item 503", "item 503"),
    ("Home", "Hello, world."),
    ("Test", "ok"),
    ("Welcome", "Welcome to my website."),
    ("Contact", "Write to anna@example.org."),
    ("Thank you", "Your message has been sent."),
    ("River 404", PROSE),
    ("River 404", "It flows north."),
    ("Error Handling", "Functions return a negative number when they fail."),
    ("Errors and exceptions", "A syntax error is reported before the program runs."),
    ("The Forbidden City", "The palace has 980 buildings."),
    ("Bicycle maintenance", "Oil the chain once a month."),
    ("Lost and found", "A blue umbrella was left in the hall on Tuesday."),
    ("Opening hours", "Sorry, we are closed on Mondays."),
    ("Canoe for sale", "Five metres, two paddles, hardly used."),
    ("New bridge under construction", f"It opens in May. {PROSE} {MORE_PROSE} {PROSE}"),
    ("Spring menu", "Asparagus is coming soon, and the terrace opens in April."),
    ("Search", "No results found for “heron”."),
    ("Your basket", "Your basket is empty."),
    ("Loading the kiln", "Put the tall pots at the back."),
    ("Robots", "Our club builds a robot every winter."),
    ("Impressum", "Anna Weber, Hafenstraße 3, Kiel."),
    ("Bienvenue", "La boulangerie ouvre à sept heures."),
    ("О нас", "Мы печём хлеб с 1998 года."),
    ("お知らせ", "明日は休業いたします。"),
    ("关于我们", "我们是一家小茶馆。"),
    ("Adults-only hotel", "Our guests must be at least 18 years old. The pool opens at eight."),
    ("Find your domain", f"Register a domain from $9 a year, with hosting and mail. {PROSE}"),
    ("Our cookie policy", f"We use two cookies, and ask for your consent first. {PROSE}"),
]


@pytest.mark.parametrize("layout", [bare, in_template])
@pytest.mark.parametrize(("heading", "text"), HONEST)
def test_a_short_honest_page_has_no_problem(layout, heading, text):
    assert found(layout(heading, text)) == []


@pytest.mark.parametrize("layout", [bare, in_template])
@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("How to fix a 404 Not Found error", "“Page not found” means that the link is broken."),
        (
            "The 404 Not Found status",
            "A server sends this status when it cannot find the requested page.",
        ),
        ("Why CAPTCHAs annoy us", "“Verify you are human”, they say. I'm not a robot, we reply."),
        ("What is domain parking?", "A parked page often says that this domain is for sale."),
        ("Fehler 404: Ursachen und Lösungen", "„Seite nicht gefunden“ liest niemand gern."),
        ("Access denied: a year without a passport", "The letter came in January."),
    ],
)
def test_an_article_about_such_pages_is_not_one(layout, heading, text):
    assert found(layout(heading, text, f"<p>{PROSE}</p><p>{MORE_PROSE}</p>" * 3)) == []


@pytest.mark.parametrize(
    "html",
    [
        "<title>Page 17</title><p>page 17</p>",
        "<title>Page 17</title><p>page 17</p><script src=/app.js></script>",
        "<title>Page 17</title><p>page 17</p>" + "<script src=/app.js></script>" * 2,
        '<title>Heron</title><img src="heron.jpg">' + "<script src=/app.js></script>" * 2,
        bare("Notes", "Welcome to WordPress. This is your first post.", f"<p>{PROSE}</p>" * 12),
        f"<title>Notes – Just another WordPress site</title>{f'<p>{PROSE}</p>' * 12}",
        f'<p>{PROSE}</p><div id="blazor-error-ui">An unhandled error has occurred.</div>',
        "hello",
        '<a href="/a">a</a> <a href="/b">b</a>',
        f"<ul>{MENU}</ul>",
        '<title>Index of /pub</title><h1>Index of /pub</h1><hr><pre><a href="../">../</a>\n'
        '<a href="a.txt">a.txt</a> 01-Jan-2024 10:00 404\n</pre><hr>',
        '<title>Directory listing for /</title><h1>Directory listing for /</h1><a href="a">a</a>',
        '<frameset cols="20%,*"><frame src="menu.html"><frame src="main.html"></frameset>',
        '<title>Heron</title><img src="heron.jpg">',
        '<title>Map</title><iframe src="/map"></iframe>',
        f'<noscript>Please enable JavaScript.</noscript><div id="root"><p>{PROSE}</p></div>'
        '<script src="/bundle.js"></script>',
        f'<div id="app"></div><noscript>{f"<p>{PROSE}</p>" * 6}</noscript><script src=a></script>',
        bare("The river", PROSE, '<script src="https://www.google.com/recaptcha/api.js"></script>'),
        bare("The river", PROSE, '<script src="/cdn-cgi/challenge-platform/main.js"></script>'),
        bare("The river", PROSE, '<script src="/_Incapsula_Resource?SWJIYLWA=7"></script>'),
        bare("The river", PROSE, "<div>We use cookies. <button>Accept all</button></div>"),
        "<h2>We value your privacy</h2><p>We use cookies.</p><button>Accept all</button>"
        + bare("The river", f"{PROSE} {MORE_PROSE}"),
        bare("The river", PROSE, "<aside><form>Log in <input type=password></form></aside>"),
        bare("A tip", "Look for <code>_cf_chl_opt</code> in the source."),
        bare("Help", PROSE, "<pre>Warning: Division by zero in /var/www/a.php on line 3</pre>"),
        bare("The river", PROSE, "<div hidden><h2>Page not found</h2></div><dialog>Hi</dialog>"),
    ],
)
def test_plain_and_odd_pages_have_no_problem(html):
    assert found(html) == []


@pytest.mark.parametrize(
    ("html", "vendor"),
    [
        ("<title>Bir dakika…</title><script>window._cf_chl_opt={}</script>", "Cloudflare"),
        ('<script src="https://ct.captcha-delivery.com/c.js"></script>', "DataDome"),
        ('<div id="px-captcha"></div>', "PerimeterX"),
        ('<div id="sec-if-cpt-container"></div>', "Akamai"),
        ('<iframe src="/_Incapsula_Resource?CWUDNSAI=9&edet=12&cinfo=4"></iframe>', "Imperva"),
        ('<script src="/_Incapsula_Resource?SWJIYLWA=5"></script>', "Imperva"),
        ("<script>window.gokuProps = {}</script>", "AWS WAF"),
        ('<script src="/.well-known/ddos-guard/js-challenge/index.js"></script>', "DDoS-Guard"),
        ('<script id="anubis_challenge" type="application/json">{}</script>', "Anubis"),
        ("<script>var s={},sucuri_cloudproxy_js=''</script>", "Sucuri"),
        ('<form action="/checkcaptcha?key=1"></form>', "Yandex"),
        ('<form action="/errors/validateCaptcha"></form>', "Amazon"),
    ],
)
def test_a_vendors_challenge_needs_no_words(html, vendor):
    (problem,) = analyze(html).problems
    assert (problem.kind, problem.severity) == ("captcha", "major")
    assert vendor in problem.evidence[0]


def test_a_challenge_comes_before_the_status_that_it_is_sent_with():
    page = analyze("<p>…</p>", status=403, headers={"CF-Mitigated": "challenge"})
    assert [(problem.kind, problem.evidence[0]) for problem in page.problems] == [
        ("captcha", 'header: "cf-mitigated: challenge"'),
        ("error", "HTTP status 403 Forbidden"),
    ]


PHP_WARNING = "<br><b>Warning</b>: Undefined variable $a in <b>/srv/a.php</b> on line <b>7</b><br>"
CONTACT_FORM = "<form><input name=name><input name=mail><textarea></textarea>{}</form>"
SLOT = '<div class="ad-slot">Advertisement <ins class="adsbygoogle"></ins></div>'


@pytest.mark.parametrize(
    ("html", "problem"),
    [
        (PHP_WARNING + bare("The river", PROSE), "error minor"),
        (in_template("The river", PROSE, PHP_WARNING), "error minor"),
        (
            bare("The river", PROSE, "[an error occurred while processing this directive]"),
            "error minor",
        ),
        (PHP_WARNING.replace("Warning", "Fatal error"), "error major"),
        ("<pre>Cannot GET /tides</pre>", "error major"),
        ("<h1>Error establishing a database connection</h1>", "error major"),
        (
            bare("Contact", "Write to us.", CONTACT_FORM.format("<div class=g-recaptcha></div>")),
            "captcha minor",
        ),
        (
            bare("Kontakt", "", CONTACT_FORM.format("Sicherheitscode <img src=captcha.php>")),
            "captcha minor",
        ),
        (
            bare(
                "Contact", PROSE, CONTACT_FORM.format("I'm not a robot <div class=h-captcha></div>")
            ),
            "captcha minor",
        ),
        ("<form><div class=g-recaptcha></div><button>OK</button></form>", "captcha major"),
        (
            bare("Sign in", "", "<form>Email <input> Password <input type=password></form>"),
            "login_wall major",
        ),
        (
            '<title>Shop</title><div id="root"></div><script src="/main.js"></script>',
            "unrendered major",
        ),
        ("<app-root>Loading…</app-root><script src=main.js></script>", "unrendered major"),
        (
            "<noscript>Bitte aktivieren Sie JavaScript.</noscript><script src=a></script>",
            "unrendered major",
        ),
        (
            f"<nav>{MENU}</nav><div id=app>Loading...</div><script src=/app.js></script>",
            "unrendered major",
        ),
        ('<html data-adblockkey="MFww"><script src="/p.js"></script>', "placeholder major"),
        (
            bare("Before you continue", "We use cookies and data to deliver our services.")
            + "<button>Reject all</button> <button>Accept all</button>",
            "consent_wall major",
        ),
        (
            "<title>Tagblatt</title><h2>Wie möchten Sie lesen?</h2><p>Mit Werbung weiterlesen: Wir"
            " und unsere Partner nutzen Cookies und Tracking.</p><button>Zustimmen</button>"
            "<p>Oder ohne Tracking im Pur-Abo.</p>",
            "consent_wall major",
        ),
        (
            "<title>Le Journal</title><h1>Votre vie privée</h1><p>Pour accéder au site, vous devez"
            " accepter les cookies.</p><form><input type=submit value='Tout accepter'></form>",
            "consent_wall major",
        ),
        (bare("Best deals", "Top offers", SLOT * 8), "ads major"),
        (bare("The river", PROSE, "<dialog open>Join our newsletter</dialog>"), "popup major"),
        (
            f'<body class="modal-open"><p>{PROSE}<div class="modal show">Join us</div>',
            "popup major",
        ),
    ],
)
def test_other_problems(html, problem):
    assert found(html) == [problem]


def in_a_site(title, body, beside=""):
    return (
        f"<title>{title} | Eastbrook</title><ul>{MENU}</ul><div><div><h1>{title}</h1>{body}</div>"
        f"<div class=sidebar>{beside}</div></div>"
    )


@pytest.mark.parametrize(
    "html",
    [
        in_a_site(
            "Reading room closed for maintenance",
            "<p>From Monday 3 June the room is unavailable while we mend its roof. Sorry.</p>",
        ),
        in_a_site("500 Internal Server Error", f"<p>{PROSE}</p><p>{MORE_PROSE}</p>" * 6),
        in_a_site(
            "Garden fork, ash handle",
            "<img src=a.jpg><p>£29.00</p><p>Sorry, this product is currently unavailable.</p>"
            "<p>Four tines of forged steel, for heavy soil.</p>",
        ),
        in_a_site("Our committee", f"<p>{PROSE}</p>", "<form><input><input type=password></form>"),
        in_a_site("Comic 12", f"<img src=a.png height=400>{SLOT * 5}"),
    ],
    ids=["announcement", "help page", "sold out", "login box", "comic"],
)
def test_a_working_site_may_speak_of_trouble(html):
    assert found(html) == []


def test_adverts_around_an_article_are_no_problem():
    assert found(bare("The river", PROSE, f"{SLOT}<p>{MORE_PROSE}</p>" * 5)) == []


@pytest.mark.parametrize(
    "html",
    [
        '<meta name="RATING" content="RTA-5042-1996-1400-1577-RTA"><p>Welcome',
        '<meta name="rating" content="adult"><p>Welcome',
        '<meta name="rating" content="adult">'
        + in_template("Neu", f"Porno, nackt und geil. {PROSE}"),
        "<title>Gallery</title>"
        + "".join(f'<img src={n}.jpg alt="{n} porn pics">' for n in ("milf", "hentai", "bdsm")),
        bare("Warning", "This site contains sexually explicit material. Enter if you are over 18."),
        bare("hotsexdates.test", "You must be over 18 to enter."),
        bare("Free porn videos", "XXX movies, milf and hentai clips, live sex cams."),
        bare("Kostenlose Pornos", "Sexfilme, Pornovideos und Sexcams, täglich neu."),
        bare("Порно видео", "Смотрите порно онлайн: хентай, секс видео и эротика."),
        bare("無料エロ動画", "無修正のアダルト動画と巨乳のAV女優。"),
    ],
)
def test_an_adult_page_is_marked_but_stays_ok(html):
    assert (found(html), analyze(html).ok) == (["adult major"], True)


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Sexual health", "Anal sex and oral sex can pass on infections. Ask a doctor for a test."),
        ("Sexy lingerie", "Lace bras in nude and black. Erotic, comfortable, and made to last."),
        ("Meet singles", "Dating for adults. You must be over 18 to join."),
        (
            "Porn sites face age checks",
            "The law covers porn and adult content, the government said.",
        ),
        ("Are you over 18?", "You must be of legal drinking age to enter our brewery's site."),
        ("Garden birds", "Blue tits and great tits feed beside the cock pheasant."),
        ("Sizes", "Call xxx-xxx-xxxx for XXX large."),
    ],
)
def test_health_dating_and_lingerie_stay_clean(heading, text):
    assert found(bare(heading, text)) == []


@pytest.mark.parametrize("rating", ["adult", "Mature"])
def test_a_blog_behind_a_content_warning_is_not_pornographic(rating):
    review = f"A sexy, erotic romance novel, now in paperback. Rating: adult. {PROSE} {MORE_PROSE}"
    assert found(f'<meta name="rating" content="{rating}">{in_template("Review", review)}') == []
