"""Problems that show in a screenshot alone, as found in other crawlers' archives."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis import screenshots
from crawlsift.page import Kind, Problem, Severity

_FEWEST_ALIGNED_POINTS = 6


def findings(screenshot: bytes, *, is_explained: bool) -> Iterator[Problem]:
    pixels = screenshots.read_pixels(screenshot) if screenshots.can_read_images() else None
    if pixels is None or min(pixels.shape[:2]) < 100:
        return
    light = screenshots.luminance(pixels)
    if np.ptp(light) < 4:
        if not is_explained:
            # Minor, since the fault may be the screenshot's, and the HTML has shown none.
            yield Problem(Kind.UNRENDERED, Severity.MINOR, 0.9, ("the screenshot is blank",))
    elif evidence := _veiling(light):
        yield Problem(Kind.POPUP, Severity.MAJOR, 0.7, (evidence,))


def logo_findings(screenshot: bytes, logos: tuple[bytes, ...]) -> Iterator[Problem]:
    """A logo shows that there is a CAPTCHA; whether it is in the way is for the page to show."""
    for number, logo in enumerate(logos if screenshots.can_match_logos() else (), start=1):
        match = screenshots.match_logo(screenshot, logo)
        if match.aligned >= _FEWEST_ALIGNED_POINTS:
            evidence = f"the screenshot shows CAPTCHA logo {number} ({match.aligned} key points)"
            yield Problem(Kind.CAPTCHA, Severity.MINOR, 0.9, (evidence,))


def _veiling(light: NDArray[np.float32]) -> str | None:
    """Behind a backdrop white turns grey, or black does. Only the panel keeps its full range."""
    # A light design with one column of text looks paled too, so that panel must be small.
    veils = (("dimmed", light, 215, 0.7), ("paled", 255 - light, 150, 0.4))
    for veil, tones, limit, largest in veils:
        is_panel = _panel(tones > limit + 10, solid=veil == "dimmed")
        if not 0.03 < is_panel.mean() < largest:
            continue
        # A dark design has bright text around the panel, and a plain ground has no detail.
        edges = (np.abs(np.diff(light, axis=1)) > 3) & ~is_panel[:, 1:]
        if np.percentile(tones[~is_panel], 99.5) <= limit and edges.mean() > 0.01:
            return f"the screenshot is {veil} but for a panel that takes {is_panel.mean():.0%}"
    return None


def _panel(is_vivid: NDArray[np.bool_], *, solid: bool) -> NDArray[np.bool_]:
    """Return the rectangle around the vivid pixels: a white ground if solid, or else text."""
    is_panel = np.zeros_like(is_vivid)
    rows = np.flatnonzero(is_vivid.mean(axis=1) > (0.1 if solid else 0.005))
    if len(rows):
        top, bottom = rows[0], rows[-1] + 1
        columns = np.flatnonzero(is_vivid[top:bottom].mean(axis=0) > (0.3 if solid else 0.005))
        if len(columns):
            is_panel[top:bottom, columns[0] : columns[-1] + 1] = True
    return is_panel
