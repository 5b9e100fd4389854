"""What a plug-in of the frontier sees, and what it can say."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from crawlsift.analysis.result import Analysis
from crawlsift.analysis.topic import LEAST_RELEVANCE
from crawlsift.capture import Reason
from crawlsift.discovery import Hop
from crawlsift.events import Notice
from crawlsift.frontier.novelty import Novelty
from crawlsift.media import role_of_link
from crawlsift.page import Outcome, Page, Role
from crawlsift.request import Request

_HOPS = {None: Hop.LINK, Role.SITEMAP: Hop.INFERRED}


class Skip(NamedTuple):
    """Why a queued URL is not requested."""

    reason: Reason
    detail: str
    rule: str | None = None
    """A plug-in's rule. The URL waits under it, and ``Frontier.requeue`` gives it back."""


class Postponement:
    """A plug-in's word that a URL should go to the end of the queue."""


@dataclass(slots=True)
class Result:
    """What a request came to. Its record is stored, and its links are not queued yet."""

    request: Request
    analysis: Analysis
    lookalikes: Sequence[str] = ()
    """The URLs of its site that had the same text, its own included."""
    novelty: Novelty = Novelty.NEW
    new_media: Sequence[str] = ()
    """If it has no words of its own, its pictures, frames and files that no other page had."""
    payload: int | None = None
    """A hash of the body of an asset or a file."""
    is_junk: bool = False
    """Whether its links are a junk page's."""
    has_changed: bool = False
    """Since the last visit."""
    follows_links: bool = False
    links: Sequence[Request] = ()
    """Where it leads, filtered ones too. Of a sitemap, one batch at a time."""

    @property
    def page(self) -> Page:
        return self.analysis.page

    @property
    def is_page(self) -> bool:
        """As opposed to a file, an asset, a probe or a redirect. It may have failed."""
        return self.page.role is Role.PAGE and self.page.outcome is not Outcome.REDIRECT

    @property
    def is_novel(self) -> bool:
        return self.novelty is Novelty.NEW

    def link_to(self, url: str, role: Role | None = None, depth: int | None = None) -> Request:
        """Return the request for a URL that was found here."""
        source, relevance = self.request, self.page.relevance
        is_link = role is None
        is_off_topic = is_link and relevance is not None and relevance < LEAST_RELEVANCE
        depth = source.depth + 1 if depth is None else depth
        is_page = role in (None, Role.PAGE)
        return Request(
            url,
            role or role_of_link(url),
            source.seed_id,
            source.seed,
            referrer_id=source.id,
            depth=depth,
            discovery=source.leads_to(_HOPS.get(role, Hop.EMBED), depth if is_page else None),
            is_trusted=self.is_novel or role in (Role.ASSET, Role.SITEMAP),
            tunnelling_depth=source.tunnelling_depth + 1 if is_off_topic else 0,
        )


class CrawlPlugin(Protocol):
    """It is made from the ``Frontier``, which it may also ask to add or requeue URLs."""

    def before_request(self, request: Request) -> Skip | Postponement | None:
        """Asked when a page's turn comes, but never for a seed or for what ``--include`` names."""

    def after_page(self, result: Result) -> Iterable[Request | Notice]:
        """Learn from any answer, be it an asset's or a probe's, and give further requests.

        Scope, budget and strategy hold for them. A long sitemap comes in several calls.
        """
