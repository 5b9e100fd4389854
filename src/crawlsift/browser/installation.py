"""Finding Playwright and a browser, or saying how to get them."""

import os
import shutil

from crawlsift.errors import CrawlsiftError, require_extra

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
HOW_TO_GET_A_BROWSER = (
    "install Chromium or Chrome (on Debian: apt install chromium),"
    " or run: python -m playwright install chromium"
)


def require_playwright() -> None:
    require_extra("browser", "playwright", needed_by="rendering")


def find_browser(named: str | None) -> str | None:
    """Return the browser that was named or is on PATH. None leaves it to Playwright's own."""
    if named is None:
        return next(filter(None, map(shutil.which, _COMMANDS)), None)
    if found := shutil.which(os.path.expanduser(named)):  # noqa: PTH111
        return found
    raise CrawlsiftError(f"the browser {named!r} is not an executable file; {HOW_TO_GET_A_BROWSER}")
