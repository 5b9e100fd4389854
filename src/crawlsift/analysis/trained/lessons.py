"""From pages and what people said of them to a trained model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from crawlsift.analysis.corrections import block_choices
from crawlsift.analysis.html import HtmlPage
from crawlsift.analysis.problems import suspected_problems
from crawlsift.analysis.problems.amended import log_odds
from crawlsift.analysis.problems.verdict import explained_by
from crawlsift.analysis.trained import Amendment, TrainedModel
from crawlsift.analysis.trained.fitting import Case, Caution, Lesson, Tally, cross_validate, fit
from crawlsift.analysis.trained.terms import block_terms, profile_of, verdict_terms
from crawlsift.labels import Correction
from crawlsift.page import Kind

TEXT = "text"

# A person who corrects one block of a page has seen the others.
_WITH_PAGES, _WITH_BLOCKS = Caution(silence=0.2, decay=0.005), Caution(silence=2, decay=0.02)
# The few paragraphs of the main text must not drown among a page's hundreds of other blocks.
_STAKE_OF_A_PARAGRAPH, _LENGTH_OF_A_PARAGRAPH = 0.15, 300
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
        terms, suspected = verdict_terms(subject.document, profile), suspected_problems(subject)
        for kind in set(Kind) - proven - explained_by(said.problems or ()):
            truth = None if said.problems is None else kind in said.problems
            case = Case(terms, log_odds(suspected, kind), truth)
            self.lessons.setdefault(kind, []).append(Lesson(profile, [case]))
        if said.changes_text:
            cases = list(_block_cases(page, said))
            self.lessons.setdefault(TEXT, []).append(Lesson(profile, cases))

    def learn(self) -> dict[str, Result]:
        """Return a result for each decision in which the shipped models made a mistake."""
        results = {}
        for decision in (*Kind, TEXT):
            lessons = self.lessons.get(decision, [])
            caution = _WITH_BLOCKS if decision == TEXT else _WITH_PAGES
            if amendment := fit(lessons, caution):
                pages = sum(lesson.has_mistake for lesson in lessons)
                results[str(decision)] = Result(amendment, cross_validate(lessons, caution), pages)
        return results


def model_from(results: Mapping[str, Result], decisions: Iterable[str]) -> TrainedModel:
    amendments = {decision: results[decision].amendment for decision in decisions}
    text = amendments.pop(TEXT, None)
    return TrainedModel({Kind(kind): each for kind, each in amendments.items()}, text)


def _block_cases(page: HtmlPage, said: Correction) -> Iterator[Case]:
    document, extraction = page.subject().document, page.extract()
    choices = block_choices(extraction, said)
    stride = len(document.blocks) // _MOST_SILENT_BLOCKS + 1
    blocks = zip(block_terms(document), extraction.log_odds(), document.blocks.text, strict=True)
    for row, (terms, odds, text) in enumerate(blocks):
        if row in choices or row % stride == 0:
            paragraphs = min(len(text) / _LENGTH_OF_A_PARAGRAPH, 1) * (odds > 0)
            yield Case(terms, odds, choices.get(row), _STAKE_OF_A_PARAGRAPH * paragraphs)
