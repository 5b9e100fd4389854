"""Telling from verdicts that a host has put up a wall."""

from dataclasses import dataclass, field

from crawlsift.analysis.side_effects import is_gate_url, is_sign_in_url
from crawlsift.frontier.politeness import back_off
from crawlsift.frontier.twins import Twins, TwinWatch
from crawlsift.media import may_be_html
from crawlsift.page import Kind, Page, Role, Sign, junk_kinds, signs_of
from crawlsift.request import Request
from crawlsift.store.spellings import HostStatus

_WALL_KINDS = {Kind.CAPTCHA, Kind.LOGIN_WALL, Kind.CONSENT_WALL}
_REFUSAL_KINDS = {Kind.ERROR, Kind.PLACEHOLDER}
_SILENT_KINDS = {Kind.ERROR, Kind.UNRENDERED}
_WALLS_BEFORE_SLOWING = 3
_SLOW_STEPS = 2
# An error that a retry may cure weighs less, and its steps of 1, 2, 4 and 8 s outlast a restart.
_ERRORS_PER_WALL = 3
_SLOW_STEPS_ON_ERRORS = 4


def is_missing(page: Page) -> bool:
    return page.status in (404, 410) or Sign.TEXT_OF_MADE_UP_URL in signs_of(page)


def may_be_wall(page: Page) -> bool:
    """Whether the host may have refused us, as opposed to not having the page."""
    if page.url and page.location:
        return is_gate_url(page.location) and not is_gate_url(page.url)
    kinds = junk_kinds(page) if page.has_content else set()
    if Kind.PAYWALL in kinds:  # A teaser is what the host gives everyone, whatever its status.
        return False
    return bool(kinds & _WALL_KINDS) or (bool(kinds & _REFUSAL_KINDS) and not is_missing(page))


def may_be_silent_wall(request: Request, page: Page) -> bool:
    """Whether it is an answer that only its twins could show to be a wall."""
    if page.role not in (Role.PAGE, Role.FILE) or may_be_wall(page):
        return False
    if page.location:
        return not request.hops  # A loop comes to the same place again and again.
    return (
        page.has_content and 200 <= (page.status or 0) < 300 and junk_kinds(page) <= _SILENT_KINDS
    )


def asks_to_sign_in(page: Page) -> bool:
    """True only in place of another page: a link to the sign-in page is no loss of the login."""
    if page.url is None or is_sign_in_url(page.url):
        return False
    is_sent_away = page.location is not None and is_sign_in_url(page.location)
    return is_sent_away or page.status == 401 or Kind.LOGIN_WALL in junk_kinds(page)


@dataclass(slots=True)
class WallDetector:
    """One host's run of walls.

    A closed section looks just like a host that has shut us out. So after slowing down, it is
    suspect, until one of the ``witnesses`` shows that it is blocking, or none does.
    """

    unjudged: int = 0
    walled: list[Request] = field(default_factory=list)
    erring: list[Request] = field(default_factory=list)
    """Those that got a server error, and wait for their first retry."""
    last_good: Request | None = None
    patience: int = _WALLS_BEFORE_SLOWING
    is_blocking: bool = False
    has_login: bool = False
    """Whether the user has given secrets for this host."""
    wants_login: bool = False
    """Whether its last wall was a request to sign in."""
    is_broken: bool = False
    """Whether its last wall was a server error, as when a site has lost its database."""
    twins: TwinWatch = field(default_factory=TwinWatch)

    @property
    def status(self) -> HostStatus:
        if self.wants_login:
            return HostStatus.LOGGED_OUT
        return HostStatus.DOWN if self.is_broken else HostStatus.BLOCKING

    def must_await_verdicts(self, most_unjudged: int) -> bool:
        is_wary = self.walled or self.twins.due or self._errors_beyond_patience >= 0
        return self.unjudged >= (1 if is_wary else most_unjudged)

    @property
    def is_in_use(self) -> bool:
        return bool(self.walled or self.unjudged or self.needs_attention)

    @property
    def needs_attention(self) -> bool:
        return self.is_blocking or self.is_suspect

    @property
    def is_suspect(self) -> bool:
        return bool(self.first_suspect or self.twins.due)

    @property
    def gap(self) -> float:
        step = max(
            min(self._walls_beyond_patience, _SLOW_STEPS - 1),
            min(self._errors_beyond_patience, _SLOW_STEPS_ON_ERRORS - 1),
        )
        return back_off(step) if step >= 0 else 0

    @property
    def first_suspect(self) -> Request | None:
        """The first URL of a run of walls or errors, once that is long enough to look into."""
        if self._walls_beyond_patience >= _SLOW_STEPS:
            return self.walled[0]
        return self.erring[0] if self._errors_beyond_patience >= _SLOW_STEPS_ON_ERRORS else None

    @property
    def _walls_beyond_patience(self) -> int:
        return len(self.walled) - self.patience

    @property
    def _errors_beyond_patience(self) -> int:
        return len(self.erring) - _ERRORS_PER_WALL * self.patience

    def observe(self, request: Request, page: Page) -> None:
        # The redirect that led there has been counted, and a link to it says nothing.
        if (request.hops and is_gate_url(request.url)) or (
            self.has_login and is_sign_in_url(request.url)
        ):
            return
        self.wants_login = self.has_login and asks_to_sign_in(page)
        if page.ok and may_be_html(page.media_type):
            self._end_run()
            self.last_good = request
        elif page.ok:
            # A web server goes on handing out files when the application behind it is down.
            if not self.is_broken:
                self._end_run()
        elif self.wants_login or may_be_wall(page):
            self.walled.append(request)
            self.is_broken = _is_server_error(page)

    def observe_retried(self, request: Request, page: Page) -> None:
        """Or a fast crawl would ask for its whole queue before any URL had run out of tries."""
        if request.attempts == 0 and _is_server_error(page):
            self.erring.append(request)
            self.is_broken = True

    def clear(self) -> None:
        """The walls were a closed section."""
        self._end_run()
        self.patience *= 2

    def expose(self, twins: Twins) -> None:
        """These were walls, though one of them may have passed for the last good page."""
        self.twins.expose(twins)
        self.last_good = self.twins.last_good.request if self.twins.last_good else None
        self.is_broken = False

    def _end_run(self) -> None:
        self.walled.clear()
        self.erring.clear()


def _is_server_error(page: Page) -> bool:
    return (page.status or 0) >= 500 and not junk_kinds(page) & _WALL_KINDS
