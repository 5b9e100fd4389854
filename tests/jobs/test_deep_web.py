"""Forms, and sites that need a login."""

import gzip
from urllib.parse import parse_qs, urlsplit

import pytest

from crawlsift import UsageError, crawl
from tests.support.prose import article
from tests.support.running import run_command, run_crawl
from tests.support.server import redirect, reply

TOWNS = [f"town{letter}" for letter in "abcdefghijklmno"]
SECRET = "s3cr3t-t0ken-value"


def select(name, values):
    return f'<select name="{name}">{"".join(f"<option>{v}" for v in values)}</select>'


def register(request):
    """A directory whose entries nothing links to. Its field `style` changes nothing."""
    path, query = urlsplit(request.target)[2:4]
    asked = {name: values[0] for name, values in parse_qs(query).items()}
    if path == "/find":
        hit = asked.get("q") or asked.get("town")
        return reply(f'<title>Results</title><h1>Results</h1><a href="/entry/{hit}">one hit</a>')
    return article(path) if path.startswith("/entry/") else reply(status=404)


def test_a_form_is_submitted_over_its_choices_until_the_results_repeat(serve, tmp_path):
    form = f"""<form action="/find"><input type="hidden" name="lang" value="en"><input name="q">
        {select("town", TOWNS)}{select("style", range(40))}<button>Search</button></form>"""
    site = serve({"/": article("home", extra=form)}, default=register)
    assert run_crawl(site.url).paths == ["/"]
    crawled = run_crawl(site.url, forms=True, form_words="mill, Mühle", collection=tmp_path)
    entries = {path.removeprefix("/entry/") for path in crawled.paths if "/entry/" in path}
    assert entries >= {*TOWNS, "mill"}
    assert "/find?lang=en&q=M%C3%BChle&town=towna&style=0" in site.targets
    asked = [target for target in site.targets if target.startswith("/find")]
    assert len(asked) < 60
    assert len(asked) + crawled.summary["skipped"]["form"] == 100


def test_the_budget_of_a_form_holds_over_all_pages_that_show_it(serve):
    form = f"<form action=/find>{select('town', TOWNS)}</form>"
    routes = {"/": article("home", "/b", extra=form), "/b": article("b", extra=form)}
    site = serve(routes, default=register)
    run_crawl(site.url, forms=True, form_limit=4)
    assert sum(target.startswith("/find") for target in site.targets) == 4


@pytest.mark.parametrize(
    "form",
    [
        "<form action=/x method=POST>",
        "<form action=/x><input type=password name=p>",
        "<form action=/x><input name=user_email>",
        "<form action=/login>",
        "<form action=/cart/add>",
        "<form action=/x><button><span>Buy now</span></button>",
        "<form action=/x><input type=submit value=Löschen>",
        "<form action=/x><input type=hidden name=do value=deleteItem>",
        "<form action=/x><button formmethod=post>Go</button>",
        "<form action=/x><select name=action><option>view<option>remove</select>",
        "<meta name=robots content=nofollow><form action=/x>",
    ],
)
def test_a_form_that_does_something_is_left_alone(serve, form):
    harmless = f"<form action=/find>{select('order', 'ab')}<input type=submit value=Go></form>"
    site = serve({"/": article("home", extra=f"{form}{select('item', 'ab')}</form>{harmless}")})
    run_crawl(site.url, forms=True, form_words="mill")
    allowed = [] if "nofollow" in form else ["/find?order=a", "/find?order=b"]
    assert site.targets == ["/", *allowed]


class Club:
    """Members' pages, for as many requests as the session lasts."""

    def __init__(self, *, lasts=1000, turns_away=None, extra=""):
        self.lasts, self.extra = lasts, extra
        self.turns_away = turns_away or reply("who are you?", 401)
        self.rooms = [f"/room-{letter}" for letter in "abcdefghijkl"]

    def __call__(self, request):
        if request.target.startswith("/login"):
            return reply("<title>Sign in</title><form method=post><input type=password></form>")
        if request.target not in ("/", *self.rooms):
            return reply(status=404)
        self.lasts -= 1
        proofs = (request.headers.get(name, "") for name in ("cookie", "x-key", "authorization"))
        if self.lasts < 0 or not any(SECRET in proof or "Basic" in proof for proof in proofs):
            return self.turns_away
        page = article(request.target, *self.rooms, extra=self.extra)
        return page.replace(b"\r\n", f"\r\nSet-Cookie: renewed={SECRET}2; Path=/\r\n".encode(), 1)


@pytest.fixture
def cookies(tmp_path):
    path = tmp_path / "cookies.txt"
    path.write_text(f"# Netscape\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{SECRET}\n")
    return path


@pytest.mark.parametrize("way", ["--cookies", "--header", "--auth"])
def test_secrets_open_their_host_and_appear_nowhere_else(serve, tmp_path, cookies, way):
    other = serve(address="127.0.0.2")
    club = Club(extra=f'<img src="{other.url}a.png"><img src="/away.png">')
    site = serve({"/away.png": redirect(f"{other.url}b.png")}, default=club)
    value = {"--header": f"{site.host}=X-Key: {SECRET}", "--auth": f"{site.host}=ann:{SECRET}"}
    flags = (way, value.get(way, cookies), "--delay", 0, "--allow-private", "--workers", 0)
    result = run_command("crawl", site.url, "-c", tmp_path / "c", *flags)
    assert "13 of 13 ok" in result.stdout
    assert other.targets == ["/a.png", "/b.png"]
    files = [path for path in (tmp_path / "c").rglob("*") if path.is_file()]
    written = [
        gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files
    ]
    for place in (
        *written,
        *(r.raw for r in other.requests),
        (result.stdout + result.stderr).encode(),
    ):
        assert SECRET.encode() not in place
        assert b"Basic " not in place
    assert any(b"Set-Cookie: renewed=[redacted]; Path=/" in place for place in written)


def test_a_header_is_not_sent_in_the_clear_unless_a_seed_is(serve):
    site = serve({"/": article("plain")}, name="club.test")
    start = serve({"/": article("start", site.url)})
    run_crawl(start.url, scope_type="any", allow_private=True, header="club.test=X-Key: 1")
    assert site.targets == ["/"]
    assert not any("x-key" in request.headers for request in site.requests)


def test_links_that_log_out_or_delete_are_avoided(serve, cookies):
    links = """<a href="/logout.php">bye</a> <a href="/session/end">Sign out</a>
        <a href="/wiki?action=delete">x</a> <a href="/leave">x</a> <img src="/logout.svg">
        <a href="/sql-delete.html">The DELETE command</a>"""
    site = serve({"/leave": redirect("/user/signOut")}, default=Club(extra=links))
    crawled = run_crawl(site.url, cookies=cookies)
    beside = {target for target in site.targets if "room" not in target}
    assert beside == {"/", "/leave", "/logout.svg", "/sql-delete.html"}
    assert crawled.summary["skipped"] == {"unsafe": 4}


@pytest.mark.parametrize("turns_away", [reply("no", 401), redirect("/login?next=x")])
def test_a_lost_login_is_noticed_and_costs_no_page(serve, tmp_path, cookies, turns_away):
    club = Club(lasts=3, turns_away=turns_away)
    site = serve(default=club)
    crawled = run_crawl(site.url, cookies=cookies, collection=tmp_path / "c")
    assert "the login may be lost" in crawled.notices[0].message
    (seed,) = crawled.summary["seeds"]
    assert (seed["outcome"], "--cookies" in seed["next_step"]) == ("blocked", True)
    club.lasts = 1000
    assert run_crawl(site.url, cookies=cookies, collection=tmp_path / "c").summary["ok"] == 13


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("auth", f"ann:{SECRET}", "name the host first"),
        ("auth", f"a.test={SECRET}", "user:password"),
        ("header", f"Authorization: Bearer {SECRET}==", "name the host first"),
        ("header", f"a.test=X: {SECRET}\r\nY: 1", "one line"),
        ("cookies", f"sid={SECRET}", "line 1"),
        ("cookies", f'[{{"value": "{SECRET}"}}]', "Netscape"),
        ("cookies", f"a.test\tFALSE\t/\tFALSE\t5\tsid\t{SECRET}", "expired"),
    ],
)
def test_a_slip_is_named_without_the_secret(tmp_path, option, value, cause):
    if option == "cookies":
        (tmp_path / "cookies.txt").write_text(value)
        value = tmp_path / "cookies.txt"
    with pytest.raises(UsageError, match=cause) as error:
        crawl("https://a.test/", **{option: value})
    assert SECRET not in str(error.value)


def test_a_login_for_no_seeds_host_is_pointed_out(serve):
    site = serve({"/": article("home")}, name="www.a.test")
    [notice] = run_crawl(site.url, auth="a.test=ann:secret").notices
    assert notice.message.endswith("name no seed's host, such as www.a.test")
