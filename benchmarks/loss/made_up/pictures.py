"""Chains of pages whose news is a picture or a file, not their text."""

from collections.abc import Callable
from datetime import date, timedelta

from benchmarks.loss.made_up.plan import Plan, link
from tests.support.server import reply


def _album(plan: Plan, targets: list[str], show: Callable[[int], str]) -> None:
    title, caption = plan.write.title(), plan.write.sentence()
    for number, target, links in plan.chain(targets):
        plan.page(target, title, f"{show(number)}<p>{caption}</p>", links)


def _image(plan: Plan, target: str) -> str:
    return f'<img src="{plan.picture(target)}" alt="">'


def iiif_scans(plan: Plan) -> None:
    targets = plan.numbered("folio", plan.about(100))
    size = plan.chance.choice(("800,", "max", "!1024,1024"))
    _album(plan, targets, lambda n: _image(plan, f"/iiif/f{n:04}/full/{size}/0/default.jpg"))
    plan.home(targets[:1])


def daily_strip(plan: Plan) -> None:
    first = date(plan.chance.randint(2005, 2023), plan.chance.randint(1, 12), 1)
    days = [first + timedelta(offset) for offset in range(plan.about(150))]
    spelling = plan.chance.choice(("/strip/%Y-%m-%d", "/%Y/%m/%d/", "/comic.php?date=%Y%m%d"))
    targets = [day.strftime(spelling) for day in days]
    _album(plan, targets, lambda n: _image(plan, f"/comics/{days[n - 1]:%Y/%m/%d}.png"))
    plan.home(targets[-1:])


def two_volumes(plan: Plan) -> None:
    length = plan.about(80)
    leaves = [(volume, leaf) for volume in (1, 2) for leaf in range(1, length + 1)]
    targets = [f"/read/{volume}/{leaf}" for volume, leaf in leaves]
    _album(plan, targets, lambda n: _image(plan, "/scans/v{}/{:04}.png".format(*leaves[n - 1])))
    plan.home([targets[0], targets[length]])


def pictures_by_query(plan: Plan) -> None:
    targets = plan.numbered("photo", plan.about(80))
    spelling = plan.chance.choice(("/thumb.php?w=900&f={}", "/_image?url={}&q=75", "/get?t={}"))
    _album(plan, targets, lambda _: _image(plan, spelling.format(plan.token())))
    plan.home(targets[:1])


def lazy_pictures(plan: Plan) -> None:
    """Every page has the same `src`, if it has one."""
    blank = plan.picture("/static/blank.png")
    markups = (
        f'<img class="lazy" src="{blank}" data-src="{{}}" alt="">',
        f'<picture><source srcset="{{}} 1200w"><img src="{blank}" alt=""></picture>',
        '<div class="slide" style="height:600px;background-image:url({})"></div>',
    )
    albums = [plan.numbered(word, plan.about(45)) for word in ("spring", "summer", "autumn")]
    for targets, markup in zip(albums, markups, strict=True):
        _album(plan, targets, lambda _, m=markup: m.format(plan.picture(f"/m/{plan.token()}.jpg")))
    plan.home(targets[0] for targets in albums)


def wordless_slides(plan: Plan) -> None:
    targets = plan.numbered("slide", plan.about(70))
    title = plan.write.title()
    for number, target, links in plan.chain(targets):
        plan.page(target, title, _image(plan, f"/deck/img{number}.png"), links)
    plan.home(targets[:1])


def file_per_page(plan: Plan) -> None:
    def offer(number: int) -> str:
        target = f"/files/{1000 + number}/readings.csv"
        rows = "".join(f"{hour},{plan.chance.randint(0, 999)}\n" for hour in range(24))
        plan.routes[target] = reply(f"hour,level\n{rows}", media_type="text/csv")
        return f"<p>{link(target, 'readings.csv')}</p>"

    targets = plan.numbered("dataset", plan.about(70))
    _album(plan, targets, offer)
    plan.home(targets[:1])


def recording_per_page(plan: Plan) -> None:
    def player(_: int) -> str:
        target = f"/audio/{plan.token()}/play.mp3"
        plan.routes[target] = reply(b"ID3" + plan.chance.randbytes(400), media_type="audio/mpeg")
        return f'<audio controls src="{target}"></audio>'

    targets = plan.numbered("tape", plan.about(60))
    _album(plan, targets, player)
    plan.home(targets[:1])


SHAPES = (
    iiif_scans,
    daily_strip,
    two_volumes,
    pictures_by_query,
    lazy_pictures,
    wordless_slides,
    file_per_page,
    recording_per_page,
)
