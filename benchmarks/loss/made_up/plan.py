"""A made-up site as it is put together, and its life on loopback."""

import io
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from html import escape
from urllib.parse import unquote

from PIL import Image

from benchmarks.loss.scoring import Truth
from benchmarks.loss.writing import LANGUAGES, Writer
from tests.support.server import Request, Site, reply

_LAYOUTS = (
    "<header>{head}</header><main><article>{body}</article><nav>{links}</nav></main>"
    "<footer>{foot}</footer>",
    '<div id="header">{head}</div><div id="content">{body}<div class="pager">{links}</div></div>'
    '<div id="footer">{foot}</div>',
    '<div class="top">{head}</div><main>{body}</main><p>{links}</p><hr><small>{foot}</small>',
)


def link(target: str, text: object) -> str:
    return f'<a href="{escape(target)}">{text}</a> '


def listing(links: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{each}</li>' for each in links)}</ul>"


class Plan:
    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.write = Writer(chance, chance.choice(LANGUAGES))
        self.name = self.write.name()
        self._layout = chance.choice(_LAYOUTS)
        self.routes: dict[str, object] = {}
        """Every target here is worth a request."""
        self.other_hosts: list[dict[str, bytes]] = []
        self.real: dict[str, str] = {}
        self.unwanted: list[str] = []
        self.plain_form: Callable[[str], str] = lambda target: target
        """Takes any spelling of a real page to the one under which it is listed."""
        self.otherwise: Callable[[str], bytes | None] = lambda _: None
        """Answers the targets that have no route."""
        self.is_endless = False

    def speak(self, language: str) -> None:
        self.write = Writer(self.chance, language)

    def about(self, count: int) -> int:
        return round(count * self.chance.uniform(0.85, 1.15))

    def token(self, digits: int = 12) -> str:
        return f"{self.chance.getrandbits(4 * digits):0{digits}x}"

    def numbered(self, word: str, count: int) -> list[str]:
        spellings = ("/{}/{}", "/{}/{:03}.html", "/{}.php?id={}", "/{}-{}/", "/view?{}={}")
        spelling = self.chance.choice(spellings)
        return [spelling.format(word, number) for number in range(1, count + 1)]

    def named(self, folder: str, count: int) -> list[str]:
        ending = self.chance.choice(("", "/", ".html"))
        return [f"/{folder}/{self.write.slug()}{ending}" for _ in range(count)]

    def render(
        self, title: str, body: str, links: str = "", *, head: str = "", status: int = 200
    ) -> bytes:
        frame = self._layout.format(
            head=f"<b>{self.name}</b> {link('/', self.write.home)}",
            body=f"<h1>{title}</h1>{body}",
            links=links,
            foot=f"© {self.name}. {self.write.rights}.",
        )
        return reply(
            f'<!doctype html><html lang="{self.write.language}"><head><meta charset="utf-8">'
            f"<title>{title} | {self.name}</title>{head}</head><body>{frame}</body></html>",
            status,
        )

    def page(
        self, target: str, title: str, body: str, links: str = "", *, tell: str = "", head: str = ""
    ) -> None:
        """Add a real page. If `tell` is given, the exported text must hold it."""
        self.routes[target] = self.render(title, body, links, head=head)
        self.real[target] = tell

    def article(self, target: str, links: str = "") -> None:
        body = self.write.paragraphs(self.chance.randint(2, 5))
        self.page(target, self.write.title(), body, links)

    def passage(self, target: str, title: str, body: str, links: str = "", **parts) -> None:
        """Add a page that leads to real ones: it is worth a request, and need not be exported."""
        self.routes[target] = self.render(title, body, links, **parts)
        self.real.pop(target, None)

    def home(self, targets: Iterable[str]) -> None:
        links = listing(link(target, self.write.title()) for target in targets)
        self.passage("/", self.name, self.write.paragraphs(2) + links)

    def chain(self, targets: Sequence[str]) -> Iterator[tuple[int, str, str]]:
        """Each target with its number, and with links to its two neighbours."""
        for index, target in enumerate(targets):
            before = [link(each, self.write.previous) for each in targets[:index][-1:]]
            after = [link(each, self.write.next) for each in targets[index + 1 : index + 2]]
            yield index + 1, target, "".join(before + after)

    def picture(self, target: str) -> str:
        """Add a picture that is like no other, and return its URL for use in an attribute."""
        is_png = ".png" in target
        blocks = Image.frombytes("L", (8, 6), self.chance.randbytes(48))
        file = io.BytesIO()
        blocks.resize((320, 240), Image.Resampling.NEAREST).save(file, "png" if is_png else "jpeg")
        self.routes[target] = reply(file.getvalue(), 200, "image/png" if is_png else "image/jpeg")
        return escape(target)

    def answer(self, request: Request) -> object:
        target = unquote(request.target)
        found = self.routes.get(target) or self.otherwise(target)
        found = found or self.render("404 Not Found", "", status=404)
        return found(request) if callable(found) else found


@contextmanager
def serve(shape: Callable[[Plan], None], seed: int) -> Iterator[Truth]:
    plan = Plan(random.Random(f"{shape.__name__} {seed}"))
    shape(plan)
    needed = set(plan.routes).union(*plan.other_hosts)
    with ExitStack() as running:
        sites = [running.enter_context(Site({}, default=plan.answer, is_soft=True))]
        for number, routes in enumerate(plan.other_hosts, 2):
            sites.append(running.enter_context(Site(routes, address=f"127.0.0.{number}")))
        yield Truth(
            seeds=[site.url for site in sites],
            real=plan.real,
            identify=lambda target: (
                page if (page := plan.plain_form(target)) in plan.real else None
            ),
            is_needed=needed.__contains__,
            requests=lambda: [request.target for site in sites for request in site.requests],
            unwanted=plan.unwanted,
            is_endless=plan.is_endless,
        )
