"""Learning, host by host, whether rendering pays."""

from collections import deque
from dataclasses import dataclass, field

from crawlsift.analysis.result import Analysis, RenderingNeed
from crawlsift.page import Kind

_RECENT_PAGES = 6
_GAINS_TO_RENDER_ALL = 5
_VAIN_TRIES_TO_GIVE_UP = 4
_SKIPS_BETWEEN_CHECKS = 20


@dataclass(slots=True)
class RenderPolicy:
    """One page's markup can mislead either way; what rendering gave on its host corrects it."""

    recent_gains: deque[bool] = field(default_factory=lambda: deque(maxlen=_RECENT_PAGES))
    vain_tries: int = 0
    skipped: int = 0

    def should_render(self, static: Analysis) -> bool:
        if static.rendering_need is RenderingNeed.NONE:
            return False
        if self._is_worth_it(static):
            return True
        self.recent_gains.append(False)
        return False

    def observe(self, static: Analysis, rendered: Analysis) -> None:
        more_text = len(rendered.page.text or "") > 1.2 * len(static.page.text or "") + 20
        has_gained = more_text or not set(rendered.page.links) <= set(static.page.links)
        self.recent_gains.append(has_gained)
        self.vain_tries = 0 if has_gained else self.vain_tries + 1

    def _is_worth_it(self, static: Analysis) -> bool:
        is_shell = any(p.kind is Kind.UNRENDERED and p.makes_junk for p in static.page.problems)
        if is_shell or sum(self.recent_gains) >= _GAINS_TO_RENDER_ALL:
            return True
        if static.rendering_need is not RenderingNeed.LIKELY:
            return False
        if self.vain_tries < _VAIN_TRIES_TO_GIVE_UP:
            return True
        self.skipped += 1
        return self.skipped % _SKIPS_BETWEEN_CHECKS == 0
