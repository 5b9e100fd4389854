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
    elif evidence := _dimming(light):
        yield Problem(Kind.POPUP, Severity.MAJOR, 0.7, (evidence,))


def logo_findings(screenshot: bytes, logos: tuple[bytes, ...]) -> Iterator[Problem]:
    """A logo shows that there is a CAPTCHA; whether it is in the way is for the page to show."""
    for number, logo in enumerate(logos if screenshots.can_match_logos() else (), start=1):
        match = screenshots.match_logo(screenshot, logo)
        if match.aligned >= _FEWEST_ALIGNED_POINTS:
            evidence = f"the screenshot shows CAPTCHA logo {number} ({match.aligned} key points)"
            yield Problem(Kind.CAPTCHA, Severity.MINOR, 0.9, (evidence,))


def _dimming(light: NDArray[np.float32]) -> str | None:
    """Behind a backdrop even white is grey, so all that is bright lies in one solid panel."""
    is_bright = light > 225
    rows = np.flatnonzero(is_bright.mean(axis=1) > 0.1)
    if not len(rows):
        return None
    top, bottom = rows[0], rows[-1] + 1
    columns = np.flatnonzero(is_bright[top:bottom].mean(axis=0) > 0.3)
    if not len(columns):
        return None
    is_panel = np.zeros_like(is_bright)
    is_panel[top:bottom, columns[0] : columns[-1] + 1] = True
    if not 0.03 < is_panel.mean() < 0.7 or is_bright[is_panel].mean() < 0.5:
        return None
    around = light[~is_panel]
    brightest = float(np.percentile(around, 99.5))
    # A dark design has bright text, and a plain ground has no detail.
    if brightest > 215 or brightest - np.percentile(around, 0.5) < 15:
        return None
    return (
        f"in the screenshot, a bright panel takes {is_panel.mean():.0%} of a screen"
        f" that is otherwise dimmed to {brightest / 255:.0%}"
    )
