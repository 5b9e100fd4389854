"""Sites that look like traps or copies and are neither: figures, gaps, editions, deep paths."""

from datetime import date, timedelta

from benchmarks.loss.made_up.plan import Plan, link, listing


def daily_readings(plan: Plan) -> None:
    """Only the numbers change from one day to the next."""
    first = date(plan.chance.choice((1893, 1961, 2019, 2041)), plan.chance.randint(1, 12), 1)
    days = [first + timedelta(offset) for offset in range(plan.about(110))]
    spelling = plan.chance.choice(("/tides/%Y/%m/%d", "/tides?date=%Y-%m-%d"))
    targets = [day.strftime(spelling) for day in days]
    title, note = plan.write.title(), plan.write.sentence()
    for number, target, links in plan.chain(targets):
        rows = "".join(
            f"<tr><td>{hour:02}:{plan.chance.randrange(60):02}</td>"
            f"<td>{plan.chance.uniform(0, 7):.2f} m</td></tr>"
            for hour in range(0, 24, 6)
        )
        plan.page(target, title, f"<p>{days[number - 1]}. {note}</p><table>{rows}</table>", links)
    plan.home(targets[:1])


def lottery_draws(plan: Plan) -> None:
    targets = plan.numbered("draw", plan.about(90))
    title, rules = plan.write.title(), plan.write.paragraphs(2)
    for _, target, links in plan.chain(targets):
        balls = " ".join(map(str, sorted(plan.chance.sample(range(1, 50), 6))))
        plan.page(target, title, f"<p><b>{balls}</b></p>{rules}", links)
    plan.home(targets[-1:])


def blog_with_gap(plan: Plan) -> None:
    """Posts are reached by month alone, and four years of months are empty."""
    start, gap = 12 * plan.chance.randint(2004, 2012), plan.about(48)
    spelling = plan.chance.choice(("/archive/{}/{:02}/", "/?m={}{:02}", "/blog?y={}&month={}"))
    months = [(index // 12, index % 12 + 1) for index in range(start, start + 32 + gap)]
    targets = [spelling.format(*month) for month in months]
    for number, target, links in plan.chain(targets):
        posts = [] if 28 < number <= 28 + gap else plan.named("post", 3)
        for post in posts:
            plan.article(post)
        teasers = (f"{link(post, plan.write.title())}{plan.write.sentence()}" for post in posts)
        plan.passage(target, "{}-{:02}".format(*months[number - 1]), listing(teasers), links)
    plan.home(targets[-1:])


def withdrawn_records(plan: Plan) -> None:
    plan.speak("en")
    targets = plan.numbered("record", 100)
    start = plan.chance.randint(8, 20)
    withdrawn = range(start, start + plan.about(30))
    for number, target, links in plan.chain(targets):
        if number in withdrawn:
            plan.passage(target, f"Record {number}", "<p>This record was withdrawn.</p>", links)
        else:
            plan.article(target, links)
    plan.home(targets[:1])


def manual_versions(plan: Plan) -> None:
    """Each version repeats the last, and has two pages of its own behind repeated ones."""
    chapters = {
        plan.write.slug(): (plan.write.title(), plan.write.paragraphs())
        for _ in range(plan.about(25))
    }
    spelling = plan.chance.choice(("/docs/{v}/{c}.html", "/manual/{c}?version={v}"))
    versions = [f"2.{minor}" for minor in range(6)]
    first_forms = {}
    for version in versions:
        targets = {name: spelling.format(v=version, c=name) for name in chapters}
        extended = plan.chance.sample(list(chapters), 2)
        for name, (title, body) in chapters.items():
            links = ""
            if name in extended:
                added = spelling.format(v=version, c=plan.write.slug())
                plan.article(added)
                links = link(added, plan.write.next)
            plan.passage(targets[name], title, body, links)
            plan.real[first_forms.setdefault(targets[name], name)] = ""
        contents = listing(link(targets[name], chapters[name][0]) for name in chapters)
        plan.passage(spelling.format(v=version, c="index"), version, contents)
    plan.plain_form = lambda target: first_forms.get(target, target)
    plan.home(spelling.format(v=version, c="index") for version in versions)


def partial_translation(plan: Plan) -> None:
    plan.speak("en")
    count = plan.about(50)
    originals = [(plan.write.title(), plan.write.paragraphs()) for _ in range(count)]
    targets = plan.named("guide", count)
    language = plan.chance.choice(("de", "fr", "es", "ru"))
    spelling = plan.chance.choice((f"/{language}{{}}", f"{{}}?lang={language}"))
    plan.home(targets)
    for target, original in zip(targets, originals, strict=True):
        plan.page(target, *original, link(spelling.format(target), language))
        plan.passage(spelling.format(target), *original)
    untranslated = {spelling.format(target): target for target in targets}
    plan.speak(language)
    for target in plan.chance.sample(list(untranslated)[count // 2 :], 6):
        plan.article(target)
        del untranslated[target]
    plan.plain_form = lambda target: untranslated.get(target, target)


def family_tree(plan: Plan) -> None:
    """Folder names repeat, many levels deep, and each level is a different person."""
    steps = plan.chance.choice((("father", "mother"), ("parent", "parent"), ("reply", "reply")))
    targets = ["/tree/"]
    for depth in range(plan.about(18)):
        targets.append(f"{targets[-1]}{steps[depth % 2]}/")
    for _, target, links in plan.chain(targets):
        plan.article(target, links)
    plan.home(targets[:1])


def sliding_listing(plan: Plan) -> None:
    """Most of each listing is pinned, and its one other entry is a bare link."""
    pinned = plan.named("notice", 8)
    board = listing(f"{link(each, plan.write.title())}{plan.write.paragraph()}" for each in pinned)
    posts = plan.numbered("item", plan.about(60))
    targets = [f"/board?offset={index}" for index in range(len(posts))]
    for number, target, links in plan.chain(targets):
        plan.passage(target, plan.name, board + link(posts[number - 1], f"#{number}"), links)
    for target in pinned + posts:
        plan.article(target)
    plan.home(targets[:1])


SHAPES = (
    daily_readings,
    lottery_draws,
    blog_with_gap,
    withdrawn_records,
    manual_versions,
    partial_translation,
    family_tree,
    sliding_listing,
)
