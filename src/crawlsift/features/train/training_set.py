"""From pages and what people said of them to a trained model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from crawlsift.analysis.corrections import block_choices
from crawlsift.analysis.html import HtmlPage
from crawlsift.analysis.problems import suspected_problems
from crawlsift.analysis.problems.residuals import log_odds
from crawlsift.analysis.problems.verdict import explained_by
from crawlsift.analysis.trained import TrainedModel
from crawlsift.analysis.trained.terms import block_terms, profile_of, verdict_terms
from crawlsift.features.train.fitting import (
    Evaluation,
    Reach,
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

    model: TrainedModel
    """It has a say in that decision alone."""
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
            if model := _fit(decision, pages):
                held_out = cross_validate(pages, partial(_reach, decision))
                wrong = sum(page.has_mistake for page in pages)
                results[str(decision)] = DecisionFit(model, held_out, wrong)
        return results


def model_from(results: Mapping[str, DecisionFit], decisions: Iterable[str]) -> TrainedModel:
    parts = {decision: results[decision].model for decision in decisions}
    verdicts = {kind: each for part in parts.values() for kind, each in part.verdicts.items()}
    return replace(parts.get(TEXT, TrainedModel()), verdicts=verdicts)


def _fit(decision: str, pages: Sequence[TrainingPage]) -> TrainedModel:
    if decision == TEXT:
        return _fit_text(pages)
    residual = fit(pages, _WITH_PAGES)
    return TrainedModel({Kind(decision): residual} if residual else {})


def _reach(decision: str, pages: Sequence[TrainingPage]) -> Reach:
    model = _fit(decision, pages)
    return model.for_text if decision == TEXT else partial(model.for_verdict, Kind(decision))


def _fit_text(pages: Sequence[TrainingPage]) -> TrainedModel:
    """A kept block holds for its site alone, and a dropped one for all pages of that make.

    Sites that share a theme share their menus and skip links too. That one site's curator wants
    such a block does not make it content on the others.
    """
    keeping = {page.profile.host or "" for page in pages if any(map(_is_wanted, page.samples))}
    own = {
        host: fit([page for page in pages if (page.profile.host or "") == host], _WITH_BLOCKS)
        for host in sorted(keeping)
    }
    drops = [replace(p, samples=[s for s in p.samples if not _is_wanted(s)]) for p in pages]
    shared = fit(drops, _WITH_BLOCKS)
    return TrainedModel(
        text=shared and replace(shared, only_lowers=True),
        site_texts={host: residual for host, residual in own.items() if residual},
    )


def _is_wanted(block: Sample) -> bool:
    return block.is_mistake and bool(block.truth)


def _block_samples(page: HtmlPage, said: Correction) -> Iterator[Sample]:
    document, extraction = page.subject().document, page.extract()
    choices = block_choices(extraction, said)
    stride = len(document.blocks) // _MOST_SILENT_BLOCKS + 1
    blocks = zip(block_terms(document), extraction.log_odds(), document.blocks.text, strict=True)
    for row, (terms, odds, text) in enumerate(blocks):
        if row in choices or row % stride == 0:
            paragraphs = min(len(text) / _LENGTH_OF_A_PARAGRAPH, 1) * (odds > 0)
            yield Sample(terms, odds, choices.get(row), _STAKE_OF_A_PARAGRAPH * paragraphs)
