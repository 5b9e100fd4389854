"""What a rendering had to go without."""

from dataclasses import replace

from crawlsift.page import Page, Sign, signs_of, with_signs
from crawlsift.rendering import BROKEN_WITHOUT_POST, STOPPED_CLICKING, Rendering
from crawlsift.rendering.layout import Layout

_POST_BLOCKED = "its scripts asked for data by POST, which only --browser-post lets out"


def with_browser_notes(page: Page, rendering: Rendering | None) -> Page:
    if rendering is None:
        return page
    layout = rendering.layout or Layout()
    causes = {
        "not rendered": rendering.failure,
        "requests for scripts, styles or data that were blocked": layout.blocked,
    }
    notes = [f"{what}: {cause}" for what, cause in causes.items() if cause]
    notes += [action for action in rendering.actions if action.startswith(STOPPED_CLICKING)]
    if layout.blocked_posts or rendering.failure == BROKEN_WITHOUT_POST:
        notes.append(_POST_BLOCKED)
        page = with_signs(page, signs_of(page) | {Sign.POST_BLOCKED: _POST_BLOCKED})
    return replace(page, notes=(*page.notes, *notes))
