"""The main text of one page, in each of its forms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from crawlsift.analysis.content.adverts import watched_links
from crawlsift.analysis.content.anchors import Anchor, read_anchors
from crawlsift.analysis.content.candidates import Candidates, read_candidates
from crawlsift.analysis.content.contents import table_of_contents
from crawlsift.analysis.content.exhibits import exhibits
from crawlsift.analysis.content.features import Column
from crawlsift.analysis.content.model import BlockModel, shipped_model
from crawlsift.analysis.content.reasons import DropReason, describe_noise
from crawlsift.analysis.content.reference import with_reference_recognised
from crawlsift.analysis.content.selection import chances, rule_out, select_blocks
from crawlsift.analysis.content.text import join_blocks, template_blocks
from crawlsift.analysis.document import Document, Indices, Mask
from crawlsift.analysis.settings import Favor
from crawlsift.analysis.template import strip_template
from crawlsift.analysis.trained import ResidualModel
from crawlsift.analysis.trained.terms import block_terms
from crawlsift.page import FULL_MARKDOWN, MarkdownStyle
from crawlsift.urls import duplicate_key

# Rules overrule the model, so the odds follow the decision. Corrections can outweigh any of them.
_CHANCES_IF_KEPT, _CHANCES_IF_DROPPED = (0.75, 0.98), (0.02, 0.25)


@dataclass(frozen=True, slots=True)
class BlockVerdict:
    text: str
    kept: bool
    score: float
    """The model's probability that the block is content. Rules may overrule it."""
    reason: str | None
    """Why the block was dropped."""


@dataclass(frozen=True, slots=True)
class _Choice:
    kept: Mask
    explain: Callable[[], tuple[Column, Indices]]
    """Returns each block's score, and the reason that holds if it is not kept."""
    kept_links: tuple[str, ...] = ()

    def log_odds(self) -> Column:
        scores = self.explain()[0]
        sure = np.where(
            self.kept, scores.clip(*_CHANCES_IF_KEPT), scores.clip(*_CHANCES_IF_DROPPED)
        )
        odds: Column = np.log(sure / (1 - sure))
        return odds


@dataclass(frozen=True, slots=True)
class Extraction:
    text: str
    empty_reason: str | None
    """Why a page that has text came out empty."""
    kept_links: tuple[str, ...]
    """URLs of the same host whose blocks would be dropped if they redirected to another site."""
    _document: Document = field(repr=False, compare=False)
    _base_url: str | None = field(repr=False, compare=False)
    _template: frozenset[int] = field(repr=False, compare=False)
    _choice: _Choice = field(repr=False, compare=False)
    _unlinked: frozenset[str] = field(default=frozenset(), repr=False, compare=False)

    def markdown(self, style: MarkdownStyle = FULL_MARKDOWN) -> str:
        from crawlsift.analysis.content.markdown import render_markdown

        return render_markdown(self._document, self._kept(), self._base_url, self._unlinked, style)

    def blocks(self) -> list[BlockVerdict]:
        scores, reasons = self._choice.explain()
        reasons = np.where(self._choice.kept, DropReason.SITE_TEMPLATE, reasons)
        columns = (self._kept().tolist(), scores.tolist(), reasons.tolist())
        return [
            BlockVerdict(text, kept, score, None if kept else str(DropReason(reason)))
            for text, kept, score, reason in zip(self._document.blocks.text, *columns, strict=True)
        ]

    def log_odds(self) -> list[float]:
        """Return for each block what a residual model starts from: above 0 if it is chosen."""
        return list(self._choice.log_odds().tolist())

    def links(self) -> list[Anchor]:
        return read_anchors(self._document, self._base_url)

    def overruled(self, choices: Mapping[int, bool], unlinked: frozenset[str]) -> "Extraction":
        """Keep or drop the blocks in some rows, whatever the model and the template say."""
        kept, (scores, reasons) = self._kept(), self._choice.explain()
        reasons = np.where(self._choice.kept, DropReason.SITE_TEMPLATE, reasons)
        kept[list(choices)] = list(choices.values())
        reasons[list(choices)] = DropReason.CORRECTED_BY_A_PERSON
        choice = replace(self._choice, kept=kept, explain=lambda: (scores, reasons))
        text = join_blocks(self._document, kept)
        return replace(self, text=text, _template=frozenset(), _choice=choice, _unlinked=unlinked)

    @property
    def chosen(self) -> Mask:
        """The blocks of the main text, with those that its site repeats."""
        return self._choice.kept

    def _kept(self) -> Mask:
        chosen = self._choice.kept
        return chosen & ~template_blocks(self._document, chosen, self._template)


def extract(
    document: Document,
    *,
    base_url: str | None,
    favor: Favor | None = None,
    template: frozenset[int] = frozenset(),
    redirects: frozenset[str] = frozenset(),
    model: BlockModel | None = None,
    residual: ResidualModel | None = None,
) -> Extraction:
    """``redirects`` holds the duplicate keys of the site's URLs that lead to another site."""
    has_text = len(document.blocks) > 0
    if has_text:
        page = read_candidates(document, base_url, model or shipped_model())
        choice = _choose(with_reference_recognised(page), favor, redirects)
    else:
        choice = _Choice(np.zeros(0, np.bool_), lambda: (np.zeros(0), np.zeros(0, np.intp)))
    if residual is not None and has_text:
        choice = _corrected(choice, document, residual)
    text = strip_template(join_blocks(document, choice.kept), template)
    empty_reason = "all of its text is hidden" if has_text and not text else None
    return Extraction(text, empty_reason, choice.kept_links, document, base_url, template, choice)


def _corrected(choice: _Choice, document: Document, residual: ResidualModel) -> _Choice:
    log_odds = choice.log_odds() + list(map(residual.shift, block_terms(document)))
    kept, (scores, reasons) = log_odds > 0, choice.explain()
    if not kept.any():
        return choice
    is_changed = kept != choice.kept
    scores = np.where(is_changed, (1 + np.tanh(log_odds / 2)) / 2, scores)
    reasons = np.where(is_changed, DropReason.LIKE_CORRECTED_BLOCKS, reasons)
    return replace(choice, kept=kept, explain=lambda: (scores, reasons))


def _choose(page: Candidates, favor: Favor | None, redirects: frozenset[str]) -> _Choice:
    reasons = rule_out(page, favor)
    kept = select_blocks(page, reasons == 0, favor)
    kept[exhibits(page, kept, reasons == 0)] = True
    if contents := table_of_contents(page, kept):
        kept[contents], reasons[contents] = False, DropReason.TABLE_OF_CONTENTS
    watched = watched_links(page, kept)
    adverts = {row for row, url in watched if redirects and duplicate_key(url) in redirects}
    if adverts and len(adverts) < np.count_nonzero(kept):
        kept[list(adverts)], reasons[list(adverts)] = False, DropReason.LINK_REDIRECTS_OFF_SITE

    def explain() -> tuple[Column, Indices]:
        traits = describe_noise(page.document, page.links, kept.nonzero()[0])
        return chances(page, None), np.where(reasons, reasons, traits)

    return _Choice(kept, explain, tuple(dict.fromkeys(url for row, url in watched if kept[row])))
