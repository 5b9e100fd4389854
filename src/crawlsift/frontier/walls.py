"""How verdicts steer a crawl: which links to follow, and when a host has put up a wall."""

from dataclasses import dataclass, field, replace

from crawlsift.analysis.side_effects import is_gate_url, is_sign_in_url
from crawlsift.analysis.soft_errors import SAME_AS_MADE_UP
from crawlsift.frontier.politeness import HostStatus, back_off
from crawlsift.media import may_be_html
from crawlsift.page import Kind, Page, Role
from crawlsift.request import Task
from crawlsift.urls import split

_WALL_KINDS = {Kind.CAPTCHA, Kind.LOGIN_WALL, Kind.CONSENT_WALL}
_REFUSAL_KINDS = {Kind.ERROR, Kind.PLACEHOLDER}
# Such a page lacks its content, but what links it has are the site's real ones.
_KINDS_WITH_REAL_LINKS = {Kind.TRUNCATED, Kind.UNRENDERED, Kind.LOGIN_WALL, Kind.CONSENT_WALL}
_WALLS_BEFORE_SLOWING = 3
_SLOW_STEPS = 2
# An error that a retry may mend weighs less, and its steps of 1, 2, 4 and 8 s outlast a restart.
_ERRORS_PER_WALL = 3
_SLOW_STEPS_ON_ERRORS = 4


def follows_links_of(page: Page, *, is_seed: bool) -> bool:
    """A whole site hangs on its seed, so a seed's links get the benefit of the doubt."""
    if not page.has_content or (page.status or 0) >= 400 or page.role is Role.PROBE:
        return False
    return is_seed or _junk_kinds(page) <= _KINDS_WITH_REAL_LINKS


def may_be_wall(page: Page) -> bool:
    """Whether the host may have refused us, as opposed to not having the page."""
    if page.url and page.location:
        return is_gate_url(page.location) and not is_gate_url(page.url)
    kinds = _junk_kinds(page) if page.has_content else set()
    is_missing = page.status in (404, 410) or any(
        SAME_AS_MADE_UP in problem.evidence for problem in page.problems
    )
    return bool(kinds & _WALL_KINDS) or (bool(kinds & _REFUSAL_KINDS) and not is_missing)


def asks_to_sign_in(page: Page) -> bool:
    """True only in place of another page: a link to the sign-in page is no loss of the login."""
    if page.url is None or is_sign_in_url(page.url):
        return False
    is_sent_away = page.location is not None and is_sign_in_url(page.location)
    return is_sent_away or page.status == 401 or Kind.LOGIN_WALL in _junk_kinds(page)


@dataclass(slots=True)
class WallWatch:
    """One host's run of walls.

    A closed section looks just like a host that has shut us out. So after slowing down, a page
    that was good is asked for again: if that is a wall too, the host is blocking.
    """

    unjudged: int = 0
    walled: list[Task] = field(default_factory=list)
    erring: list[Task] = field(default_factory=list)
    """Those that got a server error, and wait for their first retry."""
    last_good: Task | None = None
    patience: int = _WALLS_BEFORE_SLOWING
    is_blocking: bool = False
    has_login: bool = False
    """Whether the user has given secrets for this host."""
    wants_login: bool = False
    """Whether its last wall was a request to sign in."""
    is_broken: bool = False
    """Whether its last wall was a server error, as when a site has lost its database."""

    @property
    def trouble(self) -> HostStatus:
        if self.wants_login:
            return HostStatus.LOGIN
        return HostStatus.SILENCE if self.is_broken else HostStatus.WALLS

    def must_await_verdicts(self, most_unjudged: int) -> bool:
        return self.unjudged >= (
            1 if self.walled or self._errors_beyond_patience >= 0 else most_unjudged
        )

    @property
    def needs_attention(self) -> bool:
        return self.is_blocking or self.control is not None

    @property
    def gap(self) -> float:
        step = max(
            min(self._walls_beyond_patience, _SLOW_STEPS - 1),
            min(self._errors_beyond_patience, _SLOW_STEPS_ON_ERRORS - 1),
        )
        return back_off(step) if step >= 0 else 0

    @property
    def control(self) -> Task | None:
        """The page to ask for again, once that is due. Without a good one, the home page."""
        if self._walls_beyond_patience >= _SLOW_STEPS:
            first = self.walled[0]
        elif self._errors_beyond_patience >= _SLOW_STEPS_ON_ERRORS:
            first = self.erring[0]
        else:
            return None
        return self.last_good or replace(first, url=f"{split(first.url).origin}/")

    @property
    def _walls_beyond_patience(self) -> int:
        return len(self.walled) - self.patience

    @property
    def _errors_beyond_patience(self) -> int:
        return len(self.erring) - _ERRORS_PER_WALL * self.patience

    def observe(self, task: Task, page: Page) -> None:
        # The redirect that led there has been counted, and a link to it says nothing.
        if (task.hops and is_gate_url(task.url)) or (self.has_login and is_sign_in_url(task.url)):
            return
        self.wants_login = self.has_login and asks_to_sign_in(page)
        if page.ok and may_be_html(page.media_type):
            self._end_run()
            self.last_good = task
        elif page.ok:
            # A web server goes on handing out files when the application behind it is down.
            if not self.is_broken:
                self._end_run()
        elif self.wants_login or may_be_wall(page):
            self.walled.append(task)
            self.is_broken = _is_server_error(page)

    def observe_retried(self, task: Task, page: Page) -> None:
        """Or a fast crawl would ask for its whole queue before any URL had run out of tries."""
        if task.attempts == 0 and _is_server_error(page):
            self.erring.append(task)
            self.is_broken = True

    def observe_control(self, page: Page) -> None:
        if may_be_wall(page) or (self.has_login and asks_to_sign_in(page)):
            self.is_blocking = True
        else:
            self._end_run()
            self.patience *= 2

    def _end_run(self) -> None:
        self.walled.clear()
        self.erring.clear()


def _is_server_error(page: Page) -> bool:
    return (page.status or 0) >= 500 and not _junk_kinds(page) & _WALL_KINDS


def _junk_kinds(page: Page) -> set[Kind]:
    return {problem.kind for problem in page.problems if problem.makes_junk}
