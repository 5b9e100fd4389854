"""Finding Playwright and a browser, or saying how to get them."""

import os
import shutil
import sys

from crawlsift.errors import CrawlsiftError, require_extra

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# On these systems a browser is not put on the PATH.
_USUAL_PLACES = {
    "darwin": (
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ),
    "win32": (
        r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
        r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    ),
}
HOW_TO_GET_A_BROWSER = (
    "install Chromium or Chrome (on Debian: apt install chromium),"
    " or run: python -m playwright install chromium"
)


def require_playwright() -> None:
    require_extra("browser", "playwright", needed_by="rendering")
    # Playwright would take a browser from that grid, which is not cut off from the network.
    if os.environ.get("SELENIUM_REMOTE_URL"):
        raise CrawlsiftError("rendering needs a browser on this machine; unset SELENIUM_REMOTE_URL")


def find_browser(named: str | None) -> str | None:
    """Return the browser that was named or is installed. None leaves it to Playwright's own."""
    if named is None:
        places = map(os.path.expandvars, _USUAL_PLACES.get(sys.platform, ()))
        return next(filter(None, map(shutil.which, (*_COMMANDS, *places))), None)
    if found := shutil.which(os.path.expanduser(named)):  # noqa: PTH111
        return found
    raise CrawlsiftError(f"the browser {named!r} is not an executable file; {HOW_TO_GET_A_BROWSER}")
