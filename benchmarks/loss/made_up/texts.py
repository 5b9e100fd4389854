"""Documents that are nearly the same, sentences that many pages share, and true copies."""

from benchmarks.loss.made_up.plan import Plan, link, listing
from tests.support.server import reply


def tribunal_decisions(plan: Plan) -> None:
    """The ruling is a few words within one long paragraph."""
    plan.speak("en")
    before, after = (" ".join(plan.write.paragraph() for _ in range(12)) for _ in range(2))
    targets = plan.numbered("decision", 6)
    for target in targets:
        result = plan.chance.choice(("allowed", "dismissed"))
        ruling = f"The appeal of {plan.write.name()} is {result}."
        plan.page(target, "Decision", f"<p>{before} {ruling} {after}</p>", tell=ruling)
    plan.home(targets)


def dosage_leaflets(plan: Plan) -> None:
    """One number in mid-paragraph tells the leaflets apart."""
    plan.speak("en")
    title, opening, rest = plan.write.title(), plan.write.paragraph(), plan.write.paragraphs(20)
    targets = plan.named("leaflet", 12)
    for target, dose in zip(targets, plan.chance.sample(range(5, 500, 5), 12), strict=True):
        advice = f"Take no more than {dose} mg a day."
        plan.page(target, title, f"<p>{opening} {advice}</p>{rest}", tell=advice)
    plan.home(targets)


def amended_statute(plan: Plan) -> None:
    """Each edition is the one before it, with a sentence added."""
    title, sections = plan.write.title(), [plan.write.paragraph() for _ in range(10)]
    targets = plan.numbered("edition", plan.about(14))
    for _, target, links in plan.chain(targets):
        amendment = plan.write.sentence()
        sections[plan.chance.randrange(10)] += f" {amendment}"
        body = "".join(f"<p>{section}</p>" for section in sections)
        plan.page(target, title, body, links, tell=amendment)
    plan.home(targets[:1])


def allergy_warning(plan: Plan) -> None:
    plan.speak("en")
    food = plan.chance.choice(("peanuts", "sesame", "almonds"))
    warning = (
        f"Allergy warning: this product contains {food}, and is made in a kitchen that also"
        " handles milk, eggs and soya. It is not suitable for anyone with an allergy to them."
    )
    targets = plan.named("shop", 30)
    warned = plan.chance.sample(targets, 12)
    for target in targets:
        tell = warning if target in warned else ""
        blocks = [plan.write.paragraphs(1) for _ in range(plan.chance.randint(3, 6))]
        blocks.insert(plan.chance.randint(1, len(blocks)), f"<p>{tell}</p>")
        plan.page(target, plan.write.title(), "".join(blocks), tell=tell)
    plan.home(targets)


def errors_section(plan: Plan) -> None:
    """The shared section often comes last, where a pitch would."""
    plan.speak("en")
    errors = (
        "This function will return an error if the path does not exist, or if the user lacks"
        " the permission to read it. Other errors may be returned by the operating system."
    )
    targets = plan.named("api", plan.about(36))
    for index, target in enumerate(targets):
        tell = errors if index % 3 else ""
        body = f"<pre>pub fn {plan.write.name().lower()}(path: &amp;Path)</pre>"
        body += plan.write.paragraphs(4) + (f"<h2>Errors</h2><p>{errors}</p>" if tell else "")
        body += f"<h2>Examples</h2>{plan.write.paragraphs(1)}" * (index % 2)
        plan.page(target, plan.write.title(), body, tell=tell)
    plan.home(targets)


def pitch_at_foot(plan: Plan) -> None:
    """Here the shared sentence should go, and each page's last own sentence stay."""
    plan.speak("en")
    pitch = f"Readers like you keep {plan.name} going, so please consider giving a little today."
    plan.unwanted.append(pitch)
    targets = plan.named("news", plan.about(30))
    for target in targets:
        last = plan.write.paragraph()
        body = f"{plan.write.paragraphs()}<p>{last}</p><p>{pitch}</p>"
        plan.page(target, plan.write.title(), body, tell=last)
    plan.home(targets)


def short_entries(plan: Plan) -> None:
    """A line of its own, above a long note that every entry has."""
    note = plan.write.paragraphs(3)
    targets = plan.named("entry", plan.about(50))
    for target in targets:
        meaning = plan.write.sentence()
        plan.page(target, plan.write.name(), f"<p>{meaning}</p>{note}", tell=meaning)
    plan.home(targets)


def articles_about_errors(plan: Plan) -> None:
    plan.speak("en")
    subjects = ("404 Not Found", "Access Denied", "Coming Soon", "Domain for Sale", "CAPTCHA")
    subjects += ("503 Service Unavailable", "Under Construction", "Please Log In")
    targets = plan.named("essay", len(subjects))
    for target, subject, sequel in zip(targets, subjects, plan.named("notes", 8), strict=True):
        opening = f"<p>Why do so many pages say “{subject}”? This essay traces the phrase.</p>"
        plan.page(target, subject, opening + plan.write.paragraphs(4), link(sequel, "Notes"))
        plan.article(sequel)
    plan.home(targets)


def syndicated_articles(plan: Plan) -> None:
    """Two other hosts copy five articles each. One of each pair should be exported."""
    articles = {
        target: (plan.write.title(), plan.write.paragraphs(5)) for target in plan.named("news", 10)
    }
    for target, (title, body) in articles.items():
        plan.page(target, title, body)
    plan.home(articles)
    originals = {}
    for share in (list(articles)[:5], list(articles)[5:]):
        publisher, routes = f"{plan.write.name()} {plan.write.name()}", {}
        for target, copy in zip(share, plan.named("wire", 5), strict=True):
            title, body = articles[target]
            originals[copy] = target
            routes[copy] = reply(
                f"<title>{title} - {publisher}</title><article><h1>{title}</h1>{body}</article>"
            )
        index = listing(link(copy, plan.write.title()) for copy in routes)
        routes["/"] = reply(f"<title>{publisher}</title>{plan.write.paragraphs()}{index}")
        plan.other_hosts.append(routes)
    plan.plain_form = lambda target: originals.get(target, target)


SHAPES = (
    tribunal_decisions,
    dosage_leaflets,
    amended_statute,
    allergy_warning,
    errors_section,
    pitch_at_foot,
    short_entries,
    articles_about_errors,
    syndicated_articles,
)
