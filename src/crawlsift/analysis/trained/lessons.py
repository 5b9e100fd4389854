"""From pages and what people said of them to a trained model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from crawlsift.analysis.corrections import block_choices
from crawlsift.analysis.html import HtmlPage
from crawlsift.analysis.problems import suspected_problems
from crawlsift.analysis.problems.amended import log_odds
from crawlsift.analysis.problems.verdict import explained_by
from crawlsift.analysis.trained import Amendment, TrainedModel
from crawlsift.analysis.trained.fitting import Case, Lesson, Tally, cross_validate, fit
from crawlsift.analysis.trained.terms import block_terms, page_terms, profile_of
from crawlsift.labels import Correction
from crawlsift.page import Kind

TEXT = "text"

# What nobody has spoken of weighs this much per mistake. A page has hundreds of blocks, and a
# person who corrects one has seen the others.
_SILENCE_ON_PAGES, _SILENCE_ON_BLOCKS = 0.2, 0.8
_MOST_SILENT_BLOCKS = 500


@dataclass(frozen=True, slots=True)
class Result:
    """Of learning one decision."""

    amendment: Amendment
    held_out: Tally
    pages: int
    """Those on which the shipped model was wrong."""


@dataclass(slots=True)
class Course:
    """The lessons for each decision: the kinds of problem, and ``TEXT``."""

    lessons: dict[str, list[Lesson]] = field(default_factory=dict)

    def add(self, page: HtmlPage, said: Correction, proven: frozenset[Kind] = frozenset()) -> None:
        """``proven`` are the kinds that the exchange itself shows, on which no model has a say."""
        subject = page.subject()
        profile = profile_of(subject.document, subject.url)
        terms, suspected = page_terms(subject.document, profile), suspected_problems(subject)
        for kind in set(Kind) - proven - explained_by(said.problems or ()):
            truth = None if said.problems is None else kind in said.problems
            case = Case(terms, log_odds(suspected, kind), truth)
            self.lessons.setdefault(kind, []).append(Lesson(profile, [case]))
        if said.changes_text:
            extraction = page.extract()
            choices = block_choices(extraction, said)
            blocks = zip(block_terms(subject.document), extraction.log_odds(), strict=True)
            stride = len(subject.document.blocks) // _MOST_SILENT_BLOCKS + 1
            cases = [
                Case(terms, odds, choices.get(row))
                for row, (terms, odds) in enumerate(blocks)
                if row in choices or row % stride == 0
            ]
            self.lessons.setdefault(TEXT, []).append(Lesson(profile, cases))

    def learn(self) -> dict[str, Result]:
        """Return a result for each decision in which the shipped models made a mistake."""
        results = {}
        for decision in (*Kind, TEXT):
            lessons = self.lessons.get(decision, [])
            silence = _SILENCE_ON_BLOCKS if decision == TEXT else _SILENCE_ON_PAGES
            if amendment := fit(lessons, silence):
                pages = sum(lesson.has_mistake for lesson in lessons)
                results[str(decision)] = Result(amendment, cross_validate(lessons, silence), pages)
        return results


def model_from(results: Mapping[str, Result], decisions: Iterable[str]) -> TrainedModel:
    amendments = {decision: results[decision].amendment for decision in decisions}
    text = amendments.pop(TEXT, None)
    return TrainedModel({Kind(kind): each for kind, each in amendments.items()}, text)
