"""Parts of a URL that seem not to matter, and do."""

from benchmarks.loss.made_up.plan import Plan, link


def _mostly_ignored(plan: Plan, targets: list[str], suffix: str, heeding: list[str]) -> None:
    """Every page links to a variant of itself, which only the heeding pages tell apart."""
    same = {target + suffix: target for target in targets if target not in heeding}
    for target in targets:
        title = plan.write.title()
        plan.page(target, title, plan.write.paragraphs(), link(target + suffix, plan.write.next))
        if target in heeding:
            plan.page(target + suffix, title, plan.write.paragraphs())
    plan.plain_form = lambda target: same.get(target, target)
    plan.otherwise = lambda target: plan.routes.get(plan.plain_form(target))
    plan.home(targets)


def forum_threads(plan: Plan) -> None:
    """A short thread has a stale link to some page of itself, and ignores the number."""
    spelling, mark = plan.chance.choice((("/thread/{}", "?"), ("/viewtopic.php?t={}", "&")))
    threads = [spelling.format(number) for number in range(100, 100 + plan.about(40))]
    long_threads = plan.chance.sample(threads[-8:], 3)
    same = {}
    for thread in threads:
        title, pages = plan.write.title(), [f"{thread}{mark}page={n}" for n in range(1, 7)]
        if thread in long_threads:
            for _, target, links in plan.chain([thread, *pages[1:]]):
                plan.page(target, title, plan.write.paragraphs(), links)
        else:
            stale = plan.chance.choice(pages)
            plan.page(thread, title, plan.write.paragraphs(), link(stale, plan.write.page))
            same[stale] = thread
    plan.plain_form = lambda target: same.get(target, target)
    plan.otherwise = lambda target: plan.routes.get(plan.plain_form(target))
    plan.home(threads)


def rare_second_tab(plan: Plan) -> None:
    targets = plan.named("product", plan.about(90))
    suffix = plan.chance.choice(("?tab=reviews", "?view=full", "?print=1", "?mode=notes"))
    _mostly_ignored(plan, targets, suffix, plan.chance.sample(targets[30:], 4))


def rare_subpage(plan: Plan) -> None:
    targets = [f"/story/{plan.write.slug()}" for _ in range(plan.about(60))]
    suffix = plan.chance.choice(("/2", "/amp", "/print", "/index.html", "/"))
    _mostly_ignored(plan, targets, suffix, plan.chance.sample(targets[25:], 4))


def identifiers_like_tracking(plan: Plan) -> None:
    """`sid` names a story, `ref` a part and `session` a sitting of a council."""
    spellings = ("/article.php?sid={}", "/part?ref={}", "/minutes?session={}", "/text?source={}")
    targets = [each.format(plan.token(32)) for each in spellings for _ in range(plan.about(12))]
    for target in targets:
        plan.article(target)
    plan.home(targets)


def case_matters(plan: Plan) -> None:
    """Most titles can be spelled either way, but the last few name two different entries."""
    words = [plan.write.slug() for _ in range(plan.about(35))]
    same = {f"/wiki/{word.title()}": f"/wiki/{word}" for word in words[:-4]}
    for word in words:
        plan.article(f"/wiki/{word}", link(f"/wiki/{word.title()}", word.title()))
    for word in words[-4:]:
        plan.article(f"/wiki/{word.title()}")
    plan.plain_form = lambda target: same.get(target, target)
    plan.otherwise = lambda target: plan.routes.get(plan.plain_form(target))
    plan.home(f"/wiki/{word}" for word in words)


def one_canonical_for_all(plan: Plan) -> None:
    targets = plan.numbered("lesson", plan.about(30))
    head = f'<link rel="canonical" href="{targets[0]}">'
    for _, target, links in plan.chain(targets):
        plan.page(target, plan.write.title(), plan.write.paragraphs(), links, head=head)
    plan.home(targets[:1])


SHAPES = (
    forum_threads,
    rare_second_tab,
    rare_subpage,
    identifiers_like_tracking,
    case_matters,
    one_canonical_for_all,
)
