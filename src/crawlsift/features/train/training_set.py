"""From pages and what people said of them to a trained model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from crawlsift.analysis.corrections import block_choices
from crawlsift.analysis.html import HtmlPage
from crawlsift.analysis.problems import suspected_problems
from crawlsift.analysis.problems.residuals import log_odds
from crawlsift.analysis.problems.verdict import explained_by
from crawlsift.analysis.trained import ResidualModel, TrainedModel
from crawlsift.analysis.trained.terms import block_terms, profile_of, verdict_terms
from crawlsift.features.train.fitting import (
    Evaluation,
    Regularisation,
    Sample,
    TrainingPage,
    cross_validate,
    fit,
)
from crawlsift.labels import Correction
from crawlsift.page import Kind

TEXT = "text"

# A person who corrects one block of a page has seen the others.
_WITH_PAGES, _WITH_BLOCKS = (
    Regularisation(silence=0.2, decay=0.005),
    Regularisation(silence=2, decay=0.02),
)
# The few paragraphs of the main text must not drown among a page's hundreds of other blocks.
_STAKE_OF_A_PARAGRAPH, _LENGTH_OF_A_PARAGRAPH = 0.15, 300
_MOST_SILENT_BLOCKS = 500


@dataclass(frozen=True, slots=True)
class DecisionFit:
    """Of learning one decision."""

    residual: ResidualModel
    held_out: Evaluation
    pages: int
    """Those on which the shipped model was wrong."""


@dataclass(slots=True)
class TrainingSet:
    """The pages for each decision: the kinds of problem, and ``TEXT``."""

    pages: dict[str, list[TrainingPage]] = field(default_factory=dict)

    def add(self, page: HtmlPage, said: Correction, proven: frozenset[Kind] = frozenset()) -> None:
        """``proven`` are the kinds that the exchange itself shows, on which no model has a say."""
        subject = page.subject()
        profile = profile_of(subject.document, subject.url)
        terms, suspected = verdict_terms(subject.document, profile), suspected_problems(subject)
        for kind in set(Kind) - {Kind.INCOMPLETE} - proven - explained_by(said.problems or ()):
            truth = None if said.problems is None else kind in said.problems
            sample = Sample(terms, log_odds(suspected, kind), truth)
            self.pages.setdefault(kind, []).append(TrainingPage(profile, [sample]))
        if said.changes_text:
            samples = list(_block_samples(page, said))
            self.pages.setdefault(TEXT, []).append(TrainingPage(profile, samples))

    def learn(self) -> dict[str, DecisionFit]:
        """Return a result for each decision in which the shipped models made a mistake."""
        results = {}
        for decision in (*Kind, TEXT):
            pages = self.pages.get(decision, [])
            regularisation = _WITH_BLOCKS if decision == TEXT else _WITH_PAGES
            if residual := fit(pages, regularisation):
                wrong = sum(page.has_mistake for page in pages)
                results[str(decision)] = DecisionFit(
                    residual, cross_validate(pages, regularisation), wrong
                )
        return results


def model_from(results: Mapping[str, DecisionFit], decisions: Iterable[str]) -> TrainedModel:
    residuals = {decision: results[decision].residual for decision in decisions}
    text = residuals.pop(TEXT, None)
    return TrainedModel({Kind(kind): each for kind, each in residuals.items()}, text)


def _block_samples(page: HtmlPage, said: Correction) -> Iterator[Sample]:
    document, extraction = page.subject().document, page.extract()
    choices = block_choices(extraction, said)
    stride = len(document.blocks) // _MOST_SILENT_BLOCKS + 1
    blocks = zip(block_terms(document), extraction.log_odds(), document.blocks.text, strict=True)
    for row, (terms, odds, text) in enumerate(blocks):
        if row in choices or row % stride == 0:
            paragraphs = min(len(text) / _LENGTH_OF_A_PARAGRAPH, 1) * (odds > 0)
            yield Sample(terms, odds, choices.get(row), _STAKE_OF_A_PARAGRAPH * paragraphs)
