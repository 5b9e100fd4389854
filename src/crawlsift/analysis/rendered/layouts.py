"""Problems that show in a page's measurements. Scores rank the signs; they are not calibrated."""

from collections.abc import Iterator

from crawlsift.page import Kind, Problem, Severity
from crawlsift.rendering.layout import Layout
from crawlsift.rendering.popups import find_popups

# Visible characters. A challenge or loading screen has a few lines; an article has far more.
_SENTENCE = 50
_FEW_LINES = 300
_ARTICLE = 1500
_LONGEST_QUOTE = 120


def revised(known: tuple[Problem, ...], layout: Layout) -> tuple[Problem, ...]:
    """Drop or soften what the markup suggested and the screen contradicts."""
    return tuple(filter(None, (_revised(problem, layout) for problem in known)))


def findings(layout: Layout, *, is_explained: bool) -> Iterator[Problem]:
    """``is_explained``: a problem is known already that accounts for an empty screen."""
    yield from _popup(layout)
    yield from _captcha(layout)
    yield from _adverts(layout)
    if not is_explained and not layout.captcha:
        yield from _emptiness(layout)
    if layout.clipped_length > max(_FEW_LINES, layout.text_length / 2):
        evidence = (
            f"a box cuts off {layout.clipped_length / max(1, layout.text_length):.0%} of the text"
        )
        # Minor, since the capture holds the text that the visitor cannot reach.
        yield Problem(Kind.TRUNCATED, Severity.MINOR, 0.7, (evidence,))


def _revised(problem: Problem, layout: Layout) -> Problem | None:
    has_article = layout.text_length >= _ARTICLE
    if problem.kind is Kind.UNRENDERED and has_article and not layout.spinner:
        return None
    if problem.kind is Kind.CAPTCHA and problem.severity is Severity.MINOR and not layout.captcha:
        # A widget whose script was blocked is not drawn either, but nor did anyone see it.
        return None
    if problem.kind is Kind.POPUP:
        return None
    return problem


def _popup(layout: Layout) -> Iterator[Problem]:
    remaining = find_popups(layout.screen)
    popups = [*(find_popups(layout.screen_before) if layout.screen_before else ()), *remaining]
    if not popups:
        return
    popup = min(popups, key=lambda popup: popup.severity is Severity.MINOR)
    layer = popup.layer
    size = f"takes {layer.box.area:.0%} of the screen"
    evidence = [f"{popup.topic} {layer.selector}: {', '.join((size, *popup.signs))}"]
    if layer.text:
        evidence.append(f'text: "{layer.text[:_LONGEST_QUOTE]}"')
    if not remaining:
        evidence.append("it was closed before the page was read")
    score = round(min(0.99, 0.6 + 0.1 * len(popup.signs)), 2)
    yield Problem(Kind.POPUP, popup.severity, score, tuple(evidence))


def _captcha(layout: Layout) -> Iterator[Problem]:
    if layout.captcha is None:
        return
    evidence = f"a CAPTCHA is visible: {layout.captcha}"
    blocking = [
        popup
        for popup in find_popups(layout.screen)
        if popup.layer.has_captcha and popup.severity is Severity.MAJOR
    ]
    if any(not _is_form(popup.layer.fields) for popup in blocking):
        yield Problem(Kind.CAPTCHA, Severity.MAJOR, 0.9, (f"{evidence}, in front of the page",))
    elif (
        layout.text_length < _FEW_LINES and len(layout.fields) <= 1 and not _is_form(layout.fields)
    ):
        yield Problem(Kind.CAPTCHA, Severity.MAJOR, 0.85, (f"{evidence}, and little else",))
    else:
        yield Problem(Kind.CAPTCHA, Severity.MINOR, 0.9, (evidence,))


def _is_form(fields: tuple[str, ...]) -> bool:
    """Beside such fields, a CAPTCHA guards a form and not the page."""
    return "email" in fields or "password" in fields


def _adverts(layout: Layout) -> Iterator[Problem]:
    if layout.advert_share < 0.3:
        return
    is_most = layout.advert_share >= 0.5 and layout.text_length < _ARTICLE
    evidence = f"adverts take {layout.advert_share:.0%} of the first screen"
    yield Problem(Kind.ADS, Severity.MAJOR if is_most else Severity.MINOR, 0.75, (evidence,))


def _emptiness(layout: Layout) -> Iterator[Problem]:
    waiting = (f"{layout.unanswered} requests were still open",) if layout.unanswered else ()
    says_little = layout.text_length < _FEW_LINES and layout.prose_length < _SENTENCE
    if layout.spinner and says_little and layout.picture_share < 0.3:
        evidence = f"still loading: {layout.spinner} is visible, and little else"
        yield Problem(Kind.UNRENDERED, Severity.MAJOR, 0.85, (evidence, *waiting))
    elif layout.text_length == 0 and layout.picture_share == 0:
        yield Problem(Kind.UNRENDERED, Severity.MAJOR, 0.95, ("the screen stays blank", *waiting))
