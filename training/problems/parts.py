"""What made-up pages are put together from: real pages' words, phrases, wordings and frames."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from random import Random

from crawlsift.analysis.problems.lexicon import GAP, find_cues, phrases, words_of
from training.problems.corpus import Example
from training.problems.wordings import is_spared, wordings

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)")
PASSWORD_FORM = '<form><input name="user"><input type="password"><button>{}</button></form>'
SCRIPT = '<script src="/site.js"></script>'


@dataclass(frozen=True)
class Donor:
    group: str
    language: str | None
    title: str
    sentences: list[str]
    labels: list[str]


class Parts:
    donor: Donor
    language: str
    lines: dict[str | None, list[str]]

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.phrases: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for cue, language, phrase in phrases():
            self.phrases[cue][language].append(phrase.replace(GAP, " "))
        self.wordings: dict[str, dict[str | None, list[str]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for language, meaning, text in wordings():
            if is_spared(text):
                self.wordings[language][meaning].append(escape(text))

    def _page(self, title, heading, paragraphs, extra="", *, framed=0.5):
        rank = self.random.choice("1112")
        body = f"<h{rank}>{heading}</h{rank}>" + "".join(f"<p>{p}</p>" for p in paragraphs) + extra
        if self._chance(framed):
            body = self._frame(body)
        if self._chance(0.1):
            body = f"<noscript>{self._say('_ needs_script')}</noscript>{body}"
        scripts = SCRIPT * self.random.choice([0, 0, 0, 1, 1, 2, 5])
        return f"<title>{title}</title>{scripts}<body>{body}"

    def _frame(self, body):
        """Half of the templates say what their parts are; the others are all ``<div>``."""
        top, side, bottom = ("header", "aside", "footer") if self._chance(0.5) else ["div"] * 3
        teasers = "".join(f"<p>{text}</p>" for text in self._sentences(0, 7) * self._chance(0.5))
        name = f"<h1>{self._words(1, 3)}</h1>" * self._chance(0.2)
        footer = f"<{bottom}>{self._links(0, 12)}© {self._words(2, 9)}</{bottom}>"
        return (
            f"<{top}>{name}{self._links(3, self.random.choice([8, 60]))}</{top}><div>{body}</div>"
            f"<{side}>{teasers}</{side}>{footer}"
        )

    def _password_form(self):
        return f"<p>{self._say('credentials')}</p>{PASSWORD_FORM.format(self._say('sign_in'))}"

    def _links(self, fewest, most):
        labels = self.random.choices(self.donor.labels, k=self.random.randint(fewest, most))
        return "".join(f'<li><a href="/{n}">{label}</a></li>' for n, label in enumerate(labels))

    def _lines(self, meaning, fewest, most):
        lines = self.lines[meaning] or self.wordings["en"][meaning]
        return self.random.sample(lines, min(len(lines), self.random.randint(fewest, most)))

    def _say(self, patterns):
        return " ".join(map(self._part, self.random.choice(patterns.split(",")).split()))

    def _part(self, cue):
        match cue:
            case "_":
                return self._words(2, 5)
            case "1":
                return self._words(1, 1)
            case "number":
                return str(self.random.randint(1, 399))
            case "host":
                return "harbour.com"
            case "status" if self._chance(0.6):
                return "404"
        by_language = self.phrases[cue]
        return self.random.choice(
            by_language.get(self.language) or next(iter(by_language.values()))
        )

    def _words(self, fewest, most):
        sentence, count = (
            self.random.choice(self.donor.sentences),
            self.random.randint(fewest, most),
        )
        words = sentence.split() if sentence.count(" ") > 3 else re.findall("..", sentence)
        start = self.random.randint(0, max(0, len(words) - count))
        return " ".join(words[start : start + count])

    def _sentences(self, fewest, most):
        return self.random.choices(self.donor.sentences, k=self.random.randint(fewest, most))

    def _chance(self, probability):
        return self.random.random() < probability


def donors(examples: list[Example], count: int, random: Random) -> Iterator[Donor]:
    by_language = defaultdict(list)
    for example in examples:
        if donor := _donor(example):
            by_language[example.sample.language].append(donor)
    pools = list(by_language.values())
    return map(random.choice, random.choices(pools, [len(pool) ** 0.5 for pool in pools], k=count))


def _donor(example: Example) -> Donor | None:
    if {"major", "minor"} & set(example.sample.labels.values()):
        return None
    document, skim = example.observation.subject.document, example.observation.skim
    blocks = list(zip(document.blocks.text, skim.is_prose, strict=True))
    prose = [text for text, is_prose in blocks if is_prose and len(text) > 50][:12]
    sentences = [s for text in prose for s in _SENTENCE_END.split(text) if 25 < len(s) < 220][:20]
    labels = [text for text, is_prose in blocks if not is_prose and len(text) < 30][:30]
    labels = [label for label in labels if not find_cues(words_of(label))]
    if len(sentences) < 5 or not labels or not document.title:
        return None
    escaped = [list(map(escape, texts)) for texts in (sentences, labels)]
    return Donor(example.sample.group, example.sample.language, escape(document.title), *escaped)
