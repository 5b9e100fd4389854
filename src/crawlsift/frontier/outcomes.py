"""What becomes of a URL once it has an answer."""

from crawlsift.capture import Capture
from crawlsift.frontier.links import redirect_from
from crawlsift.frontier.politeness import is_worth_retrying
from crawlsift.frontier.walls import may_be_wall
from crawlsift.page import Outcome, Page, Role
from crawlsift.request import Request
from crawlsift.store.spellings import UrlState


def should_retry(request: Request, capture: Capture, retries: int) -> bool:
    # A server error is a fair answer to a made-up URL.
    is_answered_probe = request.role is Role.PROBE and capture.status == 500
    return request.attempts < retries and is_worth_retrying(capture) and not is_answered_probe


def final_state(request: Request, page: Page, *, was_sent: bool) -> UrlState:
    if page.outcome is Outcome.REDIRECT:
        return UrlState.REDIRECTED if redirect_from(request, page) else UrlState.DONE
    if _deserves_another_run(request, page, was_sent=was_sent):
        return UrlState.DEFERRED
    return UrlState.SUSPENDED if page.outcome is Outcome.SKIPPED else UrlState.DONE


def has_history(request: Request, page: Page, state: UrlState) -> bool:
    """A redirect only gets one where it has taken a page's place."""
    if not request.may_be_page or page.outcome is Outcome.SKIPPED:
        return False
    return request.is_revisit or (state is UrlState.DONE and page.outcome is not Outcome.REDIRECT)


def _deserves_another_run(request: Request, page: Page, *, was_sent: bool) -> bool:
    """True of a URL behind a failing robots.txt, and of a seed that got no page or a wall."""
    if page.outcome is Outcome.FAILED:
        return request.is_seed or not was_sent
    return request.is_seed and (page.outcome is Outcome.SKIPPED or may_be_wall(page))
