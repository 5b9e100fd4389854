"""The main text of one page, in each of its forms."""

from dataclasses import dataclass, field

import numpy as np

from crawlsift.analysis.content.adverts import watched_links
from crawlsift.analysis.content.candidates import Candidates, read_candidates
from crawlsift.analysis.content.markdown import render_markdown
from crawlsift.analysis.content.model import BlockModel, shipped_model
from crawlsift.analysis.content.reasons import Reason, describe_noise
from crawlsift.analysis.content.selection import Favor, chances, rule_out, select_blocks
from crawlsift.analysis.content.text import join_blocks, template_blocks
from crawlsift.analysis.document import Document, Indices, Mask
from crawlsift.analysis.template import strip_template
from crawlsift.urls import duplicate_key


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
    page: Candidates
    kept: Mask
    reasons: Indices
    template: frozenset[int]

    def without_template(self) -> Mask:
        return self.kept & ~template_blocks(self.page.document, self.kept, self.template)


@dataclass(frozen=True, slots=True)
class Extraction:
    text: str
    empty_reason: str | None = None
    """Why a page that has text came out empty."""
    kept_links: tuple[str, ...] = ()
    """URLs of the same host whose blocks would be dropped if they redirected to another site."""
    _choice: _Choice | None = field(default=None, repr=False, compare=False)

    def markdown(self) -> str:
        if self._choice is None:
            return ""
        page = self._choice.page
        return render_markdown(page.document, self._choice.without_template(), page.base_url)

    def blocks(self) -> list[BlockVerdict]:
        if (choice := self._choice) is None:
            return []
        page, kept = choice.page, choice.without_template()
        traits = describe_noise(page.document, page.links, kept.nonzero()[0])
        reasons = np.where(choice.reasons, choice.reasons, traits)
        reasons[choice.kept] = Reason.SITE_TEMPLATE
        columns = (kept.tolist(), chances(page, None).tolist(), reasons.tolist())
        return [
            BlockVerdict(text, is_kept, score, None if is_kept else str(Reason(reason)))
            for text, is_kept, score, reason in zip(
                page.document.blocks.text, *columns, strict=True
            )
        ]


def extract(
    document: Document,
    *,
    base_url: str | None,
    favor: Favor = None,
    template: frozenset[int] = frozenset(),
    redirects: frozenset[str] = frozenset(),
    model: BlockModel | None = None,
) -> Extraction:
    """``redirects`` holds the duplicate keys of the site's URLs that lead to another site."""
    if not len(document.blocks):
        return Extraction("")
    page = read_candidates(document, base_url, model or shipped_model())
    reasons = rule_out(page)
    kept = select_blocks(page, reasons == 0, favor)
    watched = watched_links(page, kept)
    adverts = [row for row, url in watched if redirects and duplicate_key(url) in redirects]
    if len(set(adverts)) < np.count_nonzero(kept):
        kept[adverts], reasons[adverts] = False, Reason.LINK_REDIRECTS_OFF_SITE
    text = strip_template(join_blocks(document, kept), template)
    return Extraction(
        text=text,
        empty_reason=None if text else "all of its text is hidden",
        kept_links=tuple(dict.fromkeys(url for row, url in watched if kept[row])),
        _choice=_Choice(page, kept, reasons, template),
    )
