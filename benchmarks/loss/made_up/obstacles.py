"""Placeholders, errors and passing failures on the only way to real pages."""

from benchmarks.loss.made_up.plan import Plan, link, listing
from tests.support.server import HANG_UP, in_turn, reply


def _book(plan: Plan) -> list[tuple[int, str, str]]:
    chapters = list(plan.chain(plan.numbered("chapter", plan.about(40))))
    for _, target, links in chapters:
        plan.article(target, links)
    plan.home([chapters[0][1]])
    return chapters


def _fail_at_first(plan: Plan, target: str, *failures: object) -> None:
    plan.routes[target] = in_turn(*failures, plan.routes[target])


def coming_soon(plan: Plan) -> None:
    _, target, links = _book(plan)[plan.chance.randint(3, 8)]
    words = plan.chance.choice(("Coming soon", "Under construction", "Coming soon!"))
    plan.passage(target, words, f"<p>{words}</p>", links)


def missing_chapters(plan: Plan) -> None:
    """Three chapters in a row are gone, and the template still links to their neighbours."""
    start, status = plan.chance.randint(3, 10), plan.chance.choice((200, 404, 410))
    for _, target, links in _book(plan)[start : start + 3]:
        body = "<p>Sorry, the page you are looking for could not be found.</p>"
        plan.passage(target, "Page not found", body, links, status=status)


def members_chapter(plan: Plan) -> None:
    _, target, links = _book(plan)[plan.chance.randint(3, 10)]
    form = (
        '<p>Please log in to read this chapter.</p><form method="post"><input name="user">'
        '<input type="password" name="password"><button>Log in</button></form>'
    )
    plan.passage(target, "Log in", form, links)


def broken_template(plan: Plan) -> None:
    _, target, links = _book(plan)[plan.chance.randint(3, 10)]
    error = "<b>Fatal error</b>: Uncaught Error: Call to undefined function in page.php on line 88"
    plan.passage(target, "Error", error, links)


def unindexed_listings(plan: Plan) -> None:
    """The listings have no text but their links, and ask not to be indexed."""
    pagers = plan.numbered("list", plan.about(30))
    for _, target, links in plan.chain(pagers):
        posts = plan.named("post", 2)
        for post in posts:
            plan.article(post)
        icons = listing(link(post, "→") for post in posts)
        plan.passage(target, "", icons, links, head='<meta name="robots" content="noindex">')
    plan.home(pagers[:1])


def passing_503(plan: Plan) -> None:
    target = _book(plan)[plan.chance.randint(5, 12)][1]
    _fail_at_first(plan, target, *[reply("<h1>503 Service Unavailable</h1>", 503)] * 4)


def passing_refusals(plan: Plan) -> None:
    chapters = _book(plan)
    _fail_at_first(plan, chapters[4][1], reply("Too many requests", 429, Retry_After="1"))
    _fail_at_first(plan, chapters[plan.chance.randint(8, 20)][1], reply("Forbidden", 403))


def lost_connections(plan: Plan) -> None:
    chapters = _book(plan)
    cut, silent = chapters[4][1], chapters[plan.chance.randint(8, 20)][1]
    _fail_at_first(plan, cut, [plan.routes[cut][:-400], HANG_UP])
    _fail_at_first(plan, silent, *[[HANG_UP]] * 4)


SHAPES = (
    coming_soon,
    missing_chapters,
    members_chapter,
    broken_template,
    unindexed_listings,
    passing_503,
    passing_refusals,
    lost_connections,
)
