"""A job's browser, if it wants one."""

from typing import TYPE_CHECKING

from crawlsift.options.declarations import Options

if TYPE_CHECKING:
    from crawlsift.features.browser.stage import Browser


def browser_for(options: Options, *, close_popups: bool) -> "Browser | None":
    if options.browser == "never":
        return None
    # Most runs have no browser, and start sooner without its modules and asyncio.
    from crawlsift.features.browser.stage import Browser

    return Browser(options, close_popups=close_popups)
