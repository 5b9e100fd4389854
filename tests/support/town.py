"""A small made-up web behind a proxy, so that its URLs are the same on every machine.

Stored collections were crawled from it. A page that they hold must stay as it is.
"""

from datetime import date, timedelta
from urllib.parse import urlsplit

from tests.support.prose import article, prose
from tests.support.server import redirect, reply, text_file

LIBRARY, COPY = "http://library.test/", "http://copy.test/"
WALLED, BUSY = "http://walled.test/", "http://busy.test/"
CHAPTERS = 60
GONE = "Ezt a lapot elvitte a folyó, kérjük, látogasson vissza máskor"
_CHALLENGE = reply(
    "<title>Just a moment...</title><h1>Verify you are human</h1>"
    "<p>Complete the CAPTCHA below to continue.</p>"
)
_SHELVES = [f"shelf{letter}" for letter in "abcdefghijkl"]


def pitch(number):
    return prose(("pitch", number), 3)


def _framed(title, body):
    return reply(
        f'<title>{title}</title><link rel="stylesheet" href="/style.css">'
        '<nav class="top"><a href="/">Home</a></nav>'
        f'<article class="story">{body}</article><footer class="end">River Society</footer>',
        ETag=f'"{len(body)}"',
    )


class Town:
    """Answers the requests that reach a proxy. Give it to a ``Site`` as its default."""

    def __init__(self):
        self.is_hostile = True
        """Whether one host answers with CAPTCHAs, and another asks for a rest."""
        self.rewritten = set()
        """Chapters that have a new text."""
        self._has_walls = False

    def __call__(self, request):
        url = urlsplit(request.target)
        if url.path == "/robots.txt":
            return text_file("User-agent: *\nDisallow: /staff")
        if url.path == "/sitemap.xml":
            return reply(status=404)
        site = {"walled.test": self._walled, "busy.test": self._busy}.get(url.netloc, self._library)
        return site(url.path, url.query) or reply(status=404)

    def _walled(self, path, _):
        self._has_walls |= path == "/0"
        if self.is_hostile and self._has_walls:
            return _CHALLENGE
        return article(("walled", path), *(f"/{number}" for number in range(20)))

    def _busy(self, path, _):
        if path == "/":
            return article("busy", "/a", "/b")
        return reply(status=429, Retry_After=45) if self.is_hostile else article(("busy", path))

    def _library(self, path, query):
        match path.split("/")[1:]:
            case [""]:
                return self._home()
            case ["style.css"]:
                return reply("article { margin: 1em }", media_type="text/css")
            case ["story", number]:
                first, *rest = (f"<p>{prose((int(number), part))}</p>" for part in range(4))
                body = f'{first}<p class="kq">{pitch(int(number))}</p>{"".join(rest)}'
                return _framed(prose(number, 1), body)
            case ["notice", number]:
                return _framed(f"Elvitte {number}", f"<p>{GONE}. {prose(number, 1)}</p>")
            case ["events"]:
                return _calendar(date.fromisoformat(query.partition("=")[2]))
            case ["chapter", number]:
                name = ("chapter", number, int(number) in self.rewritten)
                return article(name, *[f"/chapter/{int(number) + 1}"][: CHAPTERS - int(number)])
            case ["map", number]:
                return article(("map", number), *(f"/map/{n}?sid={number}x{n}" for n in range(12)))
            case ["find"]:
                return article(("find", query.partition("&")[0]))
            case ["old"]:
                return redirect("/story/0", 301)
        return None

    def _home(self):
        links = [f"/{kind}/{number}" for kind in ("story", "notice") for number in range(8)]
        links += ["/staff", "/old", "/missing", "http://elsewhere.test/", "/map/0"]
        links += ["/events?date=2026-01-01", "/chapter/1"]
        selects = (
            f'<select name="{name}">{"".join(f"<option>{value}" for value in values)}</select>'
            for name, values in (("shelf", _SHELVES), ("style", range(20)))
        )
        return article("library", *links, extra=f'<form action="/find">{"".join(selects)}</form>')


def _calendar(day):
    links = (f'<a href="/events?date={day + timedelta(days)}">go</a>' for days in (-1, 1, 7))
    return reply(
        f"<title>Events for {day:%B %Y}</title><main><p>There are no events on {day:%A, %d %B %Y}."
        f" Please choose another date.</p></main><nav>{' '.join(links)}</nav>"
    )
