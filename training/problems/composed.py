"""Made-up pages for what the real ones lack. They are trained on, and never measured on.

Among the real pages nearly every short one is junk, nearly every page that says "not found" is
an error, and few notices are in a language other than English. So real pages donate their titles,
menus and sentences, the lexicon donates phrases, and both kinds of page are put together from them.
"""

from collections.abc import Callable, Iterator
from html import unescape

from training.problems.corpus import Example, Sample, labels_of
from training.problems.parts import PASSWORD_FORM, SCRIPT, Donor, Parts, donors

_RELOADING_SCRIPT = '<script>document.cookie = "k=1"; location.reload()</script>'
_WIDGETS = (
    '<div class="g-recaptcha" data-sitekey="k"></div>',
    '<div class="cf-turnstile"></div>',
    '<img src="/captcha.png"><input name="captcha">',
    '<input name="answer">',
)

# A pattern is a row of cues; "_" stands for a few of the donor's words and "1" for one.
# Per kind: headlines that say it all, headlines that need a sentence, and sentences.
_NOTICES = {
    "error": (
        "page missing, status page missing, trouble status, status missing, denied, status denied,"
        " failure, status failure, page outage, outage, page unavailable, apology page missing,"
        " 1 missing, status trouble, missing, missing _",
        "apology, trouble, status, unavailable, missing, stoppage, 1",
        "apology page _ missing, page missing _ advice, page 1 missing, failure _ advice,"
        " _ denied 1, page _ outage _ advice, apology _ page unavailable advice, apology failure,"
        " _ outage _ apology, apology _ missing page, denied _ page, _ page _ missing 1",
    ),
    "captcha": (
        "prove_human, 1 prove_human",
        "captcha, wait, 1",
        "1 prove_human proceed, _ prove_human, prove_human _ wait, _ prove_human _ captcha _,"
        " captcha _ proceed, _ prove_human _, captcha 1 proceed",
    ),
    "placeholder": (
        "domain for_sale, host for_sale, domain parked, page unfinished, default_page, suspended,"
        " unfinished, host soon, page soon, starter",
        "soon",
        "domain host for_sale, domain 1 parked _, page 1 unfinished, _ default_page _,"
        " suspended _, _ page soon, _ domain _ for_sale, page unfinished _ soon",
    ),
    "login_wall": (
        "members_only",
        "sign_in, 1 sign_in",
        "members_only _, _ members_only, 1 members_only page, sign_in _ proceed",
    ),
}
_WEAK_CUES = (
    *("trouble", "status", "for_sale", "soon", "unfinished", "unavailable", "missing", "loading"),
    *("wait", "apology", "parked", "outage", "sign_in", "advice", "domain", "stoppage"),
)
_MENTIONS = (
    "1 for_sale, _ for_sale, _ for_sale _, _ soon _ _, _ _ soon, 1 status, status _, _ trouble _,"
    " trouble _, _ unfinished _ _, _ _ apology _, _ loading _, _ wait _ _,"
    " page number, page number, 1 number, page _ _"
)
_TOPICS = (
    "status missing, trouble status, page missing, denied, failure, captcha, prove_human, outage,"
    " domain for_sale, default_page, unfinished, members_only, needs_script, status, trouble"
)


class Composer(Parts):
    def mention(self, donor: Donor) -> str:
        self.donor = donor
        self.language = donor.language if donor.language in self.phrases["missing"] else "en"
        return unescape(self._say(_MENTIONS))

    def compose(self, donor: Donor) -> Sample:
        self.donor = donor
        self.language = self.random.choice(["en", "en", *self.phrases["missing"]])
        self.lines = self.wordings[self.random.choice(["en"] * 9 + [*self.wordings])]
        recipes: dict[Callable[[], tuple[str, dict[str, str | None]]], int] = {
            self._notice: 20,
            self._worded_notice: 16,
            self._look_alike: 14,
            self._page_under_a_banner: 10,
            self._form: 10,
            self._reference_page: 6,
            self._shell: 7,
            self._browser_check: 2,
            self._bare_form: 4,
            self._short_page: 20,
            self._wordless_page: 6,
            self._page_with_a_weak_cue: 18,
            self._article: 18,
            self._announcement: 9,
            self._help_page: 9,
            self._sold_out: 4,
            self._page_with_a_box: 10,
        }
        (recipe,) = self.random.choices(list(recipes), list(recipes.values()))
        html, problems = recipe()
        return Sample(
            name=recipe.__name__,
            html=html.encode(errors="replace"),
            group=donor.group,
            labels=labels_of(**problems),
            source="composed",
        )

    def _notice(self):
        (kind,) = self.random.choices(list(_NOTICES), (5, 2, 2, 2))
        clear, vague, sentences = _NOTICES[kind]
        is_clear = self._chance(0.6)
        headline = self._say(clear if is_clear else vague)
        body = [self._say(sentences) for _ in range(self.random.randint(not is_clear, 2))]
        if kind == "error" and self._chance(0.08):  # In a language that the lexicon lacks.
            headline, body = self.random.choice(["404", "Error 404"]), [self._words(3, 9)]
        heading = headline if not body or self._chance(0.7) else ""
        body += self._sentences(0, 1) + [self._say("advice")] * self._chance(0.3)
        if kind in ("error", "placeholder") and self._chance(0.04):
            body.append(self._say("_ day"))
        site = self._words(1, 3)
        title = self.random.choice([headline, f"{headline} | {site}", f"{site} - {headline}", site])
        extra = ""
        if kind == "captcha" and self._chance(0.6):
            extra = f"<form>{self.random.choice(_WIDGETS)}</form>"
        if kind == "login_wall" and self._chance(0.7):
            extra = self._password_form()
        if kind in ("captcha", "login_wall") and title != site and (extra or is_clear):
            body += self._sentences(2, 7) * self._chance(0.3)
        if extra and self._chance(0.25):  # The form says it all.
            body, heading = [], heading * self._chance(0.5)
            extra = extra.replace(_WIDGETS[-1], _WIDGETS[0])
        framed = 0.25 if kind == "placeholder" else 0.5
        return self._page(title, heading, body, extra, framed=framed), {kind: "major"}

    def _worded_notice(self):
        (kind,) = self.random.choices(list(_NOTICES), (5, 2, 4, 2))
        headline, *body = sorted(self._lines(kind, 1, 3), key=len)
        site = self._words(1, 2)
        title = self.random.choice([headline, f"{headline} | {site}", site])
        if len(headline) > 60 or self._chance(0.2):
            title, headline, body = site, site * self._chance(0.5), [headline, *body]
        extra = self._password_form() * (kind == "login_wall" and self._chance(0.7))
        body += self._sentences(0, 1) * self._chance(0.3)
        if extra and title != site:  # A sign-in page likes to say what lies behind it.
            body += self._sentences(1, 5) * self._chance(0.4)
        framed = 0.25 if kind == "placeholder" else 0.5
        return self._page(title, headline, body, extra, framed=framed), {kind: "major"}

    def _look_alike(self):
        headline, *body = sorted(self._lines(None, 1, 3), key=len)
        title = self.random.choice([headline, headline, self._words(1, 3)])
        return self._page(title, headline, body + self._sentences(0, 2) * self._chance(0.7)), {}

    def _page_under_a_banner(self):
        """A home page that works, and says that something does not."""
        kind = self.random.choice(["error", "error", "error", "placeholder", "unrendered"])
        (notice,) = (
            self._lines(kind, 1, 1) if self._chance(0.5) else [self._say("_ outage _, failure _")]
        )
        banner = f"<div><p>{notice}</p></div>"
        parts = [f"<h1>{self._words(1, 4)}</h1>"] + [
            f"<h2>{self._words(1, 5)}</h2><p>{text}</p>{self._links(0, 2)}"
            + '<img src="a.jpg">' * self._chance(0.4)
            for text in self._sentences(2, 6)
        ]
        parts.insert(self.random.choice([0, 0, 1, self.random.randint(1, len(parts))]), banner)
        return f"<title>{self.donor.title}</title>{self._frame(''.join(parts))}", {}

    def _form(self):
        """One that is there to be filled in, with a complaint at a field or a box to sign in."""
        title = self.random.choice([self._words(1, 3), "Search", self._words(1, 1)])
        field = "<p><label>{}</label><input name=a></p>"
        fields = [field.format(self._words(1, 2)) for _ in range(self.random.randint(2, 7))]
        before = ""
        if self._chance(0.5):
            complaint = self._say("trouble 1, trouble _, 1 missing, failure _, _ unavailable")
            fields.insert(self.random.randrange(len(fields)), f"<p>{complaint}</p>")
        else:
            fields += ["<select><option>a</select>", '<input type="radio">' * 3]
            before = self._password_form()
        page = self._page(title, title, self._sentences(0, 2), f"<form>{''.join(fields)}</form>")
        return page.replace("<body>", f"<body><div>{before}</div>"), {}

    def _reference_page(self):
        """A function's page lists the ways in which it fails."""
        name = f"{self._words(1, 1)}_{self._words(1, 1)}"
        causes = ("_ missing", "page missing", "denied _", "_ denied", "failure _", "_ unavailable")
        items = "".join(f"<li>{self._say(each)}</li>" for each in self.random.sample(causes, 3))
        parts = [f"<pre>{name}(path)</pre>", *(f"<p>{text}</p>" for text in self._sentences(1, 3))]
        parts += [
            f"<h2>{self._say('trouble')}</h2><p>{self._say('_ trouble _')}</p><ul>{items}</ul>"
        ]
        parts += [f"<h2>{self._words(1, 1)}</h2><pre>{self._words(3, 9)}</pre>"] * self._chance(0.7)
        return self._page(f"{name} - {self._words(1, 2)}", name, [], "".join(parts), framed=1), {}

    def _shell(self):
        notice = f"<noscript>{self._say('_ needs_script _')}</noscript>" * self._chance(0.3)
        inside = self._say("loading, loading, wait, _ needs_script") * self._chance(0.3)
        inside += '<img src="logo.svg">' * self._chance(0.15)
        if is_framed := self._chance(0.3):
            loading = self._say("loading") * self._chance(0.4)
            heading = f"<h1>{self._words(1, 2)}</h1>" * self._chance(0.5)
            waiting = (self._say("loading, 1 loading"), "{{ item.name }} {{ item.price }}")
            fillings = ('<div id="app"></div>', f"<p>{self.random.choice(waiting)}</p>")
            body = self.random.choice([f"<main>{loading}</main>", *(heading + f for f in fillings)])
        elif self._chance(0.1):
            body = "<p>{{ item.name }}</p>" * self.random.randint(1, 9)
        else:
            name = self.random.choice(["root", "app", "main", self._words(1, 1)])
            body = f'<div id="{name}">{inside}</div>' * self._chance(0.85)
        if is_framed:
            banner = f"<p>{self._say('_ cookies _ _ _ _')}</p>" * self._chance(0.3)
            body = f"{self._links(0, 30)}{body}{self._links(0, 12)}© {self._words(0, 9)}{banner}"
        script = self.random.choice([*[SCRIPT * n for n in (1, 1, 2, 6)], "<script>go()</script>"])
        title = self.random.choice([self.donor.title, self._words(0, 2)])
        return f"<title>{title}</title><body>{notice}{body}{script}", {"unrendered": "major"}

    def _browser_check(self):
        title, line = self._say("wait, wait, 1"), self._say("wait, _ wait, wait _")
        page = self._page(title, "", [line] * self._chance(0.8), _RELOADING_SCRIPT, framed=0)
        return page, {"captcha": "major" if line in page else None, "unrendered": None}

    def _bare_form(self):
        """Without a site around it, the form says it all, in whatever words."""
        title, lines = self._words(1, 3), self._sentences(0, 1)
        if self._chance(0.4):
            form, kind = f"<form>{self.random.choice(_WIDGETS[:2])}</form>", "captcha"
        elif self._chance(0.7):
            form, kind = PASSWORD_FORM.format(self._words(1, 1)), "login_wall"
        else:  # The password comes in a second step.
            title, lines = self._say("sign_in, sign_in 1"), [self._say("credentials")]
            form, kind = '<form><input type="email"></form>' * self._chance(0.7), "login_wall"
        return self._page(title, title * self._chance(0.6), lines, form, framed=0), {kind: "major"}

    def _short_page(self):
        title = self.random.choice([self.donor.title, self._words(1, 3), self._words(1, 1), ""])
        if self._chance(0.2):
            title = f"{self._say('page, 1')} {self.random.choice([404, 503, *range(1, 999, 200)])}"
        body = self.random.choice([self._sentences(1, 3), [self._words(1, 5)], [title or "."]])
        return self._page(title, title * self._chance(0.5), body, self._links(0, 3)), {}

    def _wordless_page(self):
        title = self._words(0, 3)
        frames = '<frameset><frame src="a.html"><frame src="b.html"></frameset>'
        media = ('<img src="a.jpg">', '<iframe src="a.html"></iframe>', '<video src="a"></video>')
        body = self.random.choice([frames, *media, *(self._links(1, n) for n in (2, 5, 40))])
        script = SCRIPT * self.random.choice([0, 0, 1, 2, 3] if body in media else [0, 0, 0, 1])
        return f"<title>{title}</title>{script}{body}{self._links(0, 2)}", {}

    def _page_with_a_weak_cue(self):
        cue = self.random.choice(_WEAK_CUES + ("trouble", "status") * 3)
        title, body = self._words(1, 4), self._sentences(1, 4)
        if self._chance(0.5) and cue not in ("missing", "outage"):
            title = self._say(f"1 {cue}, {cue} 1, _ {cue}, {cue} _")
            body = [title] if cue in ("status", "trouble") and self._chance(0.3) else body
        elif cue in ("stoppage", "for_sale", "parked", "domain") and self._chance(0.4):
            title, body = self._say(cue), self._sentences(2, 6)
        if self._chance(0.5) or title not in body:
            body.insert(self.random.randint(0, len(body)), self._say(f"_ {cue} _, _ _ {cue}"))
        return self._page(title, title * self._chance(0.8), body), {}

    def _article(self):
        topic = self.random.choice(_TOPICS.split(",")).strip()
        forms = f"explainer {topic} 1, explainer _ {topic}, _ {topic} _, {topic} explainer _"
        title = self.donor.title if self._chance(0.2) else self._say(forms)
        paragraphs = self.random.randint(2, 6)
        if self._chance(0.3):
            title, paragraphs = self._say(topic), self.random.randint(4, 9)
        body = [" ".join(self._sentences(1, 3)) for _ in range(paragraphs)]
        for index in self.random.sample(range(paragraphs), self.random.randint(1, 2)):
            mention = self._say(
                f"_ {topic} _, _ page _ {topic} _, explainer _ {topic} _, _ page {topic}"
            )
            body[index] = f"{mention}. {body[index]}"
        extras = ["", "", f"<time>{self._words(1, 2)}</time>", f"<pre>{self._say(topic)}</pre>"]
        return self._page(title, title, body, self.random.choice(extras)), {}

    def _announcement(self):
        """A site that works says that something else will not, and when."""
        title = self._say("1 outage, outage _, _ outage, 1 unavailable, denied _, outage day, _")
        lines = "_ unavailable _ day _, day _ outage _, _ day _ outage _ unavailable, _ _ day _"
        body = [self._say(lines), *self._sentences(0, 2), self._say("apology, apology 1, _")]
        return self._page(f"{title} | {self._words(1, 2)}", title, body, framed=1), {}

    def _help_page(self):
        """A question or an answer, under the message that it is about."""
        topic = self.random.choice(_TOPICS.split(","))
        title = self._say(f"{topic} _, {topic} _, _ {topic}, {topic}")
        body = self._sentences(2 if len(title.split()) > 4 else 4, 6)
        if self._chance(0.4):
            body[0] = f"{self._say(f'_ {topic} _')}. {body[0]}"
        return self._page(f"{title} | {self._words(1, 2)}", title, body, framed=1), {}

    def _sold_out(self):
        title, price = self._words(2, 5), self.random.choice(["$49.00", "89,90 €"])
        remark = self._say("apology page unavailable, page unavailable, unavailable")
        body = [price, remark, *self._sentences(1, 3)]
        return self._page(title, title, body, '<img src="a.jpg">', framed=1), {}

    def _page_with_a_box(self):
        title = self._words(1, 4)
        if self._chance(0.6):
            fields = '<input name="a">' * self.random.randint(1, 4)
            fields += "<textarea></textarea>" * self._chance(0.8)
            label = self._say("captcha, prove_human, 1")
            form = f"<form>{fields}<p>{label}</p>{self.random.choice(_WIDGETS)}</form>"
            return self._page(title, title, self._sentences(0, 3), form), {"captcha": "minor"}
        remark = self._say("members_only _, failure _, _ unavailable advice, 1 missing")
        box = self.random.choice([self._password_form(), f"<p>{remark}</p>"])
        box = f"<aside>{box}</aside>" if self._chance(0.5) else box
        return self._page(title, title, self._sentences(3, 8), box), {}


def composed_pages(examples: list[Example], count: int, seed: int) -> Iterator[Sample]:
    """A page belongs to its donor's group, so nothing crosses from one fold to another."""
    composer = Composer(seed)
    return map(composer.compose, donors(examples, count, composer.random))


def composed_mentions(examples: list[Example], count: int, seed: int) -> Iterator[str]:
    """Yield ordinary words around one that notices use."""
    composer = Composer(seed)
    return map(composer.mention, donors(examples, count, composer.random))
