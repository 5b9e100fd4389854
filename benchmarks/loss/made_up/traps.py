"""Spaces without end, or as good as, beside real pages."""

import random
import re
from collections.abc import Callable
from datetime import date, timedelta
from urllib.parse import parse_qsl, quote, urlencode

from benchmarks.loss.made_up.plan import Plan, link, listing
from benchmarks.loss.writing import Writer


def _beside_articles(plan: Plan, *entrances: str) -> list[str]:
    """Half of the articles lie in a chain, so a crawl that drowns in the trap loses them."""
    plan.is_endless = True
    listed, chained = plan.named("news", plan.about(10)), plan.named("serial", plan.about(10))
    for target in listed:
        plan.article(target)
    for _, target, links in plan.chain(chained):
        plan.article(target, links)
    plan.home([*entrances, *listed, chained[0]])
    return listed


def _months(plan: Plan, contents: Callable[[int], str]) -> Callable[[int], str]:
    """Serve a calendar, and return the target of a month by its distance from the first shown."""
    spelling = plan.chance.choice(("/events/{}/{:02}/", "/cal?year={}&month={}", "/c/{}-{:02}"))
    start = 12 * 2026 + plan.chance.randrange(12)
    grid = "".join(f"<td>{day}</td>" + "</tr><tr>" * (day % 7 == 0) for day in range(1, 31))

    def month(offset: int) -> str:
        return spelling.format((start + offset) // 12, (start + offset) % 12 + 1)

    offsets = {month(offset): offset for offset in range(-2000, 2000)}

    def answer(target: str) -> bytes | None:
        if (offset := offsets.get(target)) is None:
            return None
        links = link(month(offset - 1), plan.write.previous)
        links += link(month(offset + 1), plan.write.next)
        title = "-".join(re.findall(r"\d+", target))
        return plan.render(title, f"<table><tr>{grid}</tr></table>{contents(offset)}", links)

    plan.otherwise = answer
    return month


def empty_calendar(plan: Plan) -> None:
    _beside_articles(plan, _months(plan, lambda _: "")(0))


def calendar_with_events(plan: Plan) -> None:
    """The months from the first event to the last are no junk, even the empty ones."""
    offsets = [*plan.chance.sample(range(-14, 8), 12), -plan.about(30), plan.about(20)]
    events = dict(zip(offsets, plan.named("event", len(offsets)), strict=True))
    entries = {offset: link(target, plan.write.title()) for offset, target in events.items()}
    month = _months(plan, lambda offset: entries.get(offset, ""))
    for target in events.values():
        plan.article(target)
    for offset in range(min(offsets), max(offsets) + 1):
        plan.routes[month(offset)] = plan.otherwise(month(offset))
    _beside_articles(plan, month(0))


def calendar_with_banners(plan: Plan) -> None:
    """Each month shows one of a few banners, and says how long it took to make."""
    banners = [plan.picture(f"/banners/{plan.token()}.jpg") for _ in range(6)]

    def extras(offset: int) -> str:
        chance = random.Random(offset)
        return f'<img src="{chance.choice(banners)}"><p>{chance.random():.4f} s</p>'

    _beside_articles(plan, _months(plan, extras)(0))


def room_bookings(plan: Plan) -> None:
    """Days without end, for several rooms, with the date spelled out."""
    plan.speak("en")

    def answer(target: str) -> bytes | None:
        if not (found := re.fullmatch(r"/book\?room=(\d)&day=([\d-]+)", target)):
            return None
        room, day = found[1], date.fromisoformat(found[2])
        steps = (f"/book?room={room}&day={day + timedelta(days)}" for days in (-7, -1, 1, 7))
        rooms = (f"/book?room={other}&day={day}" for other in range(1, 4))
        links = "".join(link(each, "Show") for each in (*steps, *rooms))
        body = f"<p>There are no bookings for room {room} on {day:%A, %d %B %Y}.</p>"
        return plan.render(f"Room {room}, {day:%d %B %Y}", body, links)

    plan.otherwise = answer
    _beside_articles(plan, f"/book?room=1&day=2026-{plan.chance.randint(1, 12):02}-15")


def facets(plan: Plan) -> None:
    """Thousands of filters over a few products, all of which the plain pager lists."""
    choices = {
        name: [plan.token(4) for _ in range(4)] for name in ("c", "size", "make", "fit", "x")
    }
    products = {
        target: (plan.write.title(), {name: plan.chance.choice(choices[name]) for name in choices})
        for target in plan.named("product", plan.about(36))
    }

    def answer(target: str) -> bytes | None:
        path, _, query = target.partition("?")
        if path != "/shop":
            return None
        chosen = dict(parse_qsl(query))
        page = int(chosen.pop("page", 0))
        matches = [
            link(product, title)
            for product, (title, traits) in products.items()
            if chosen.items() <= traits.items()
        ]
        filters = [chosen | {name: value} for name in choices for value in choices[name]]
        filters += [chosen | {"page": page + 1}] * (len(matches) > 8 * page + 8)
        links = "".join(link(f"/shop?{urlencode(sorted(f.items()))}", "+") for f in filters)
        return plan.render("Shop", listing(matches[8 * page : 8 * page + 8]), links)

    for target, (title, _) in products.items():
        plan.page(target, title, plan.write.paragraphs(2))
    for target in ("/shop", *(f"/shop?page={n}" for n in range(1, (len(products) + 7) // 8))):
        plan.routes[target] = answer(target)
    plan.otherwise = answer
    _beside_articles(plan, "/shop")


def _fresh_tokens(plan: Plan, spelling: str) -> None:
    """Every answer puts a new token in its links."""
    plan.is_endless = True
    targets = [f"/page/{plan.write.slug()}" for _ in range(plan.about(40))]
    digits = plan.chance.choice((8, 12, 32))
    texts = {target: (plan.write.title(), plan.write.paragraphs()) for target in targets}
    plan.real = dict.fromkeys(targets, "")
    marker = re.compile(re.escape(spelling.replace("{target}", "")).replace(r"\{id\}", r"\w+"))
    plan.plain_form = lambda target: marker.sub("", target)

    def answer(target: str) -> bytes | None:
        if (page := plan.plain_form(target)) not in texts:
            return None
        token, index = plan.token(digits), targets.index(page)
        linked = targets[:3] + targets[index + 1 : index + 3]
        links = (link(spelling.format(target=each, id=token), texts[each][0]) for each in linked)
        return plan.render(*texts[page], "".join(links))

    plan.otherwise = answer
    plan.home(targets[:1])


def session_in_query(plan: Plan) -> None:
    _fresh_tokens(plan, f"{{target}}?{plan.chance.choice(('s', 'visit', 'osCsid', 'k'))}={{id}}")


def session_in_path(plan: Plan) -> None:
    _fresh_tokens(plan, plan.chance.choice(("/(S({id})){target}", "/s/{id}{target}")))


def repeating_folders(plan: Plan) -> None:
    """The server ignores what follows a page's path, and the page has relative links."""
    folders = [plan.write.slug() for _ in range(3)]
    plan.article("/about/", "".join(link(f"{folder}/", folder) for folder in folders))
    plan.plain_form = lambda target: "/about/" if target.startswith("/about/") else target
    plan.otherwise = lambda target: plan.routes.get(plan.plain_form(target))
    _beside_articles(plan, "/about/")


def soft_404_with_links(plan: Plan) -> None:
    plan.speak("en")
    links = "".join(link(f"{name}/", name) for name in ("help", "contact", plan.write.slug()))
    plan.otherwise = lambda target: plan.render(
        "Oops", f"<p>We looked everywhere, but there is nothing at {target}.</p>", links
    )
    _beside_articles(plan, "/old/offers/", "/old/team/")


def _pager(plan: Plan, past_the_end: Callable[[int, str], str]) -> None:
    spelling = plan.chance.choice(("/blog/page/{}/", "/blog?page={}", "/index.php?paged={}"))
    numbers = {spelling.format(number): number for number in range(1, 3000)}
    teasers = []
    for _ in range(plan.about(8)):
        posts = plan.named("post", 4)
        for post in posts:
            plan.article(post)
        teasers.append(listing(link(p, plan.write.title()) + plan.write.sentence() for p in posts))

    def answer(target: str) -> bytes | None:
        if not (number := numbers.get(target)):
            return None
        body = teasers[number - 1] if number <= len(teasers) else past_the_end(number, teasers[-1])
        onward = link(spelling.format(number + 1), plan.write.next)
        return plan.render(f"{plan.write.page} {number}", body, onward)

    for target in list(numbers)[: len(teasers)]:
        plan.routes[target] = answer(target)
    plan.otherwise = answer
    _beside_articles(plan, spelling.format(1))


def pager_repeats_last(plan: Plan) -> None:
    _pager(plan, lambda _, last: last)


def pager_with_adverts(plan: Plan) -> None:
    """Past the end there is only an advert, which is never worded the same twice."""
    salt = plan.token()

    def advert(number: int, _: str) -> str:
        write = Writer(random.Random(f"{salt} {number}"), plan.write.language)
        return f'<aside class="advert"><p>{write.sentence()}</p></aside>'

    _pager(plan, advert)


def pager_with_suggestions(plan: Plan) -> None:
    """Past the end there is a random choice from a dozen articles, which link to each other."""
    known = plan.named("tip", 12)
    teasers = [link(target, plan.write.title()) + plan.write.sentence() for target in known]
    _pager(plan, lambda number, _: listing(random.Random(number).sample(teasers, 3)))
    for _, target, links in plan.chain(known):
        plan.article(target, links)


def nested_return_address(plan: Plan) -> None:
    """Each account page links to the others, with its own URL as the place to return to."""
    plan.speak("en")
    form = '<form method="post"><input name="mail"><input type="password" name="word"></form>'

    def answer(target: str) -> bytes | None:
        if not target.startswith(("/login?", "/register?")):
            return None
        back = quote(target, safe="")
        links = link(f"/login?next={back}", "Log in") + link(f"/register?next={back}", "Register")
        return plan.render("Your account", form, links)

    plan.otherwise = answer
    _beside_articles(plan, "/login?next=%2F")


SHAPES = (
    empty_calendar,
    calendar_with_events,
    calendar_with_banners,
    room_bookings,
    facets,
    session_in_query,
    session_in_path,
    repeating_folders,
    soft_404_with_links,
    pager_repeats_last,
    pager_with_adverts,
    pager_with_suggestions,
    nested_return_address,
)
