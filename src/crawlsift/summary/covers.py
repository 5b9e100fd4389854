"""The page that stands for a seed, or for an audit's site, on a contact sheet."""

from dataclasses import dataclass

from crawlsift.analysis.corrections import major_kinds
from crawlsift.page import Role, junk_kinds
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import stored_answer, with_context
from crawlsift.store.rows import Row, read_rows
from crawlsift.summary.counts import SeedSummary
from crawlsift.summary.veil import Veil
from crawlsift.urls import duplicate_key

_LONGEST_OPENING = 220


@dataclass(frozen=True, slots=True)
class Cover:
    seed: SeedSummary
    row: Row | None
    """None if the seed gave no page."""
    has_rendering: bool
    is_adult: bool

    @property
    def title(self) -> str:
        return "" if self.row is None or self.is_adult else self.row.page.title or ""

    @property
    def opening(self) -> str:
        """The page's first words, or why there is no page."""
        if self.row is None:
            return self.seed.verdict.reason if self.seed.verdict else "no page"
        text = "" if self.is_adult else (self.row.page.text or "").removeprefix(self.title)
        return " ".join(text[: 2 * _LONGEST_OPENING].split())[:_LONGEST_OPENING]

    @property
    def tone(self) -> str:
        if self.seed.is_bad or (self.row is not None and junk_kinds(self.row.page)):
            return "bad"
        has_flaw = self.row is None or major_kinds(self.row.page) or self.seed.needs_attention
        return "mixed" if has_flaw else "ok"


def cover_of(collection: Collection, seed: SeedSummary, veil: Veil) -> Cover:
    """It is the seed's own page. An audit's site that lacks one has its first by URL."""
    landing = seed.landing or next(reversed(collection.records.redirect_chain(seed.seed)), None)
    row = None
    if landing is not None and landing.role is Role.PAGE and landing.has_content:
        row = collection.corrections.row(landing.id)
    elif seed.verdict is None:
        condition = """key >= :start AND key < :beyond AND site = :site AND role = 'page'
            AND outcome IN ('content', 'unchanged') ORDER BY key, fetched_us LIMIT 1"""
        start = duplicate_key(seed.seed)
        values = {"start": start, "beyond": f"{start}\x7f", "site": seed.seed}
        row = next(iter(read_rows(collection.database, condition, values)), None)
    query = "SELECT 1 FROM records WHERE key = ? AND role = 'rendering' LIMIT 1"
    rendering = row and collection.database.execute(query, (row.key,)).fetchone()
    is_adult = veil.covers(seed.seed) or (row is not None and veil.covers(row.page.url))
    return Cover(seed, row, bool(rendering), is_adult)


def first_screen(collection: Collection, row: Row) -> bytes | None:
    """Return a page's screenshot, if the archive has one."""
    capture = stored_answer(collection, row)
    rendering = with_context(collection, capture).rendering if capture else None
    return rendering.screenshot if rendering else None
