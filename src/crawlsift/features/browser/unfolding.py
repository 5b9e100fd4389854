"""Clicking "load more", tabs and accordions, for the content that comes only then."""

import asyncio
import re
from collections import Counter
from dataclasses import dataclass
from time import monotonic

from crawlsift.analysis.side_effects import names_an_action
from crawlsift.features.browser.tab import Tab
from crawlsift.rendering import STOPPED_CLICKING
from crawlsift.rendering.layout import load
from crawlsift.units import format_count

MOST_CLICKS = 60
MOST_REPEATS = 20
_SECONDS_TO_REACT = 0.06
_SECONDS_FOR_CONTENT = 1.5
_LONGEST_BUTTON_LABEL = 60
_WORDS_OF_A_QUESTION = 4

_LOADS_MORE = re.compile(
    r"""\b(?:load|fetch)\W?(?:\d+\W)?(?:more|older|earlier|next|previous)|\bmore\W(?:results|posts|stories)
    |(?:mehr|weitere|ältere)\b.{0,25}\bladen|charger\W(?:plus|la\Wsuite)|cargar\Wmás|carregar\Wmais
    |carica\Waltr|meer\b.{0,25}\bladen|laad\Wmeer|(?:załaduj|wczytaj)\Wwięcej|загрузить\Wещ[её]|加载更多
    |さらに読み込む""",
    re.VERBOSE | re.IGNORECASE,
)
# On a link, these words lead to another page.
_SHOWS_MORE = re.compile(
    r"""\b(?:show|see|view|read|display)\W?(?:\d+\W)?(?:more|all|older|earlier|comments|replies)
    |^\W*(?:more|older|expand)\b|\b(?:mehr|weitere|weiterlesen|alle\Wanzeigen)\b|(?:voir|afficher|lire)\W(?:plus|la\Wsuite|tout)
    |\bplus\Wd|\b(?:más|mais|meer|więcej|více|daha\Wfazla)\b|(?:mostra|vedi)\W(?:altr|di\Wpiù|tutt)
    |(?:visa|vis)\W(?:fler|mer)|näytä\Wlisää|ещ[её]|больше|більше|もっと|さらに|更多|더\W?보기|المزيد""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Opener:
    """Something to click that is visible, and submits no form."""

    handle: int = 0
    label: str = ""
    hint: str = ""
    names: str = ""
    opens_panel: bool = False
    """Whether it is a tab, or a title of an accordion, whose content is not in the page yet."""
    leads_away: bool = False

    @property
    def brings_more(self) -> bool:
        wordings = (self.label, self.hint) if len(self.label) <= _LONGEST_BUTTON_LABEL else ()
        if any(map(_LOADS_MORE.search, (*wordings, self.names.replace("_", "-")))):
            return True
        return not self.leads_away and any(map(_SHOWS_MORE.search, wordings))

    @property
    def looks_like_an_action(self) -> bool:
        """ "How do I cancel my order?" only names one."""
        is_question = self.label.endswith("?") and len(self.label.split()) >= _WORDS_OF_A_QUESTION
        label = "" if is_question and self.opens_panel else self.label
        return names_an_action(f"{label} {self.hint} {self.names}")


class Unfolder:
    def __init__(self, tab: Tab, actions: list[str], *, until: float) -> None:
        self._tab, self._actions, self._until = tab, actions, until
        # Some applications draw a button anew after each click, and it is then known by its words.
        self._clicks: Counter[str] = Counter()
        self._done: set[int | str] = set()
        self._fruitful = 0

    async def next_opener(self) -> Opener | None:
        """What loads more goes first, since a tab may take its button away."""
        found = (load(Opener, each) for each in await self._tab.call("openers"))
        openers = [
            opener
            for opener in found
            if (opener.opens_panel or opener.brings_more)
            and not opener.looks_like_an_action
            and self._done.isdisjoint((opener.handle, _name(opener)))
        ]
        return min(openers, key=lambda opener: opener.opens_panel, default=None)

    async def click_all(self) -> bool:
        """Return whether the page has gained by it."""
        try:
            while opener := await self.next_opener():
                if self._clicks.total() >= MOST_CLICKS or monotonic() >= self._until:
                    self._note_bound("its tabs, accordions and buttons")
                    break
                if not await self._click(opener):
                    break
        finally:
            if self._fruitful:
                self._actions.append(
                    f"brought more content by {format_count(self._fruitful, 'click')}"
                )
        return self._fruitful > 0

    async def _click(self, opener: Opener) -> bool:
        """Return whether the page is still the one that was asked for."""
        tab, traffic, name = self._tab, self._tab.traffic, _name(opener)
        asked, blocked, loaded = traffic.asked, traffic.blocked, traffic.successes
        self._clicks[name] += 1
        effect = "nothing"
        if await tab.call("click", opener.handle):
            await asyncio.sleep(_SECONDS_TO_REACT)
            if await tab.call("hasReacted") or await tab.has_timers() or traffic.asked > asked:
                await tab.settle(patience=_SECONDS_FOR_CONTENT, until=self._until)
            was_refused = traffic.blocked > blocked and traffic.successes == loaded
            effect = await tab.call("finishClick", was_refused)
            effect = "nothing" if was_refused and effect == "more" else effect
        self._fruitful += effect == "more" or traffic.successes > loaded
        if opener.opens_panel or effect != "more":
            self._done.add(opener.handle)
        if opener.opens_panel and not await tab.call("isStillThere", opener.handle):
            self._done.add(name)
        elif self._clicks[name] >= MOST_REPEATS:
            self._done.add(name)
            self._note_bound(f'"{(opener.label or opener.hint)[:_LONGEST_BUTTON_LABEL]}"')
        return effect != "elsewhere"

    def _note_bound(self, what: str) -> None:
        self._actions.append(f"{STOPPED_CLICKING} {what}, which may have had more")


def _name(opener: Opener) -> str:
    return f"{opener.label} {opener.hint}"
