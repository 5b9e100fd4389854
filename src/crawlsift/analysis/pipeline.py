"""The way of every capture to its page record."""

from dataclasses import replace

from crawlsift import media
from crawlsift.analysis.completeness.files import needs_of_file
from crawlsift.analysis.limits import TooLargeError
from crawlsift.analysis.opt_outs.captures import with_statements
from crawlsift.analysis.readers import read_document, reader_for
from crawlsift.analysis.resources.formats import Reader, is_style_sheet, read_resource, reader_of
from crawlsift.analysis.result import Analysis
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.analysis.topic import page_terms
from crawlsift.analysis.transport import transport_problems, with_transport_signs
from crawlsift.capture import Capture, Failure, Reason
from crawlsift.page import Outcome, Page, Problem, Role, Severity
from crawlsift.urls import web_url
from crawlsift.values import changed
from crawlsift.wire.codings import Content, decode_body

_DEFAULT_SETTINGS = AnalysisSettings()
_SNIFFED = 1024


def analyze_capture(capture: Capture, settings: AnalysisSettings = _DEFAULT_SETTINGS) -> Analysis:
    """Return the verdict and text of a capture, and where it leads."""
    page = _bare_page(capture)
    if capture.failure is not None:
        return failed_analysis(capture, capture.failure)
    if capture.is_redirect:
        return _redirect(capture, page)
    if capture.lacks_payload:
        # The store lends it the verdict and text of its original.
        reason = Reason.ORIGINAL_MISSING.value
        page = replace(page, outcome=Outcome.UNCHANGED, reason=reason)
        return Analysis(with_statements(page, capture, b""))
    is_read = _is_judged_by_body(capture, settings)
    content = decode_body(capture.headers, capture.body) if is_read else Content(b"")
    if content.error:
        return failed_analysis(capture, Failure(Reason.DECODE, content.error))
    media_type = media.sniff_media_type(page.media_type, content.data)
    if capture.role is Role.ASSET and capture.status == 200 and media.may_be_html(media_type):
        # Browsers show a picture, and run a script, that is declared as HTML.
        media_type = media.sniff_media_type(None, decode_body(capture.headers, capture.body).data)
    page = replace(
        page,
        role=media.role_of(capture, media_type),
        outcome=Outcome.UNCHANGED if capture.is_revisit else Outcome.CONTENT,
        media_type=media_type,
        problems=transport_problems(capture, content),
        notes=page.notes + content.notes,
    )
    try:
        analysis = _read(capture, content.data, with_transport_signs(page, capture), settings)
    except TooLargeError as error:
        return failed_analysis(capture, Failure(Reason.TOO_LARGE, str(error)))
    analysis = changed(analysis, page=with_statements(analysis.page, capture, content.data))
    if page.role not in (Role.PAGE, Role.PROBE) and (reader := _resource_reader(capture, settings)):
        analysis = _with_resources(analysis, reader, capture, content if is_read else None)
    if analysis.page.role is Role.PAGE and analysis.page.text is not None:
        analysis = _with_relevance(_with_detectors(analysis, capture, content, settings), settings)
    return _with_verdict(analysis)


def _read(capture: Capture, body: bytes, page: Page, settings: AnalysisSettings) -> Analysis:
    media_type = page.media_type
    if page.role in (Role.PAGE, Role.PROBE) and media.may_be_html(media_type):
        # Imported here so that a process which only schedules never loads numpy or the parser.
        from crawlsift.analysis.html import HtmlPage

        return HtmlPage(capture, body, settings).analyze(page)
    if is_style_sheet(capture):
        return Analysis(page)
    if page.role is Role.FILE and (reader := reader_for(capture, media_type, settings)):
        return read_document(reader, capture, body, page, settings)
    return Analysis(page)


def needs_parser(capture: Capture, settings: AnalysisSettings = _DEFAULT_SETTINGS) -> bool:
    """Whether analysing takes a look at the body, and so takes time and carries risk."""
    if capture.failure or capture.is_redirect or capture.lacks_payload:
        return False
    names_others = _resource_reader(capture, settings) is not None
    return names_others or _is_judged_by_body(capture, settings)


def _is_judged_by_body(capture: Capture, settings: AnalysisSettings) -> bool:
    could_be_page = capture.role in (None, Role.PAGE, Role.FILE, Role.PROBE)
    declared = capture.headers.media_type
    if is_style_sheet(capture) or (could_be_page and media.may_be_html(declared)):
        return True
    start = decode_body(capture.headers, capture.body[:_SNIFFED]).data if could_be_page else b""
    return reader_for(capture, media.sniff_media_type(declared, start), settings) is not None


def failed_analysis(capture: Capture, failure: Failure) -> Analysis:
    outcome = Outcome.SKIPPED if failure.reason.is_our_choice else Outcome.FAILED
    page, reason = _bare_page(capture), failure.reason.value
    return Analysis(replace(page, outcome=outcome, reason=reason, detail=failure.detail))


def as_archived(analysis: Analysis, capture: Capture) -> Analysis:
    """Add to a capture's analysis what only archiving it has shown."""
    page = replace(analysis.page, warc=capture.warc)
    if capture.is_revisit and page.outcome is Outcome.CONTENT:
        page = replace(page, outcome=Outcome.UNCHANGED)
    return replace(analysis, page=page)


def _bare_page(capture: Capture) -> Page:
    return Page(
        id=capture.id,
        url=capture.url or None,
        seed=capture.seed,
        referrer=capture.discovery.via,
        depth=capture.discovery.depth,
        fetched_at=capture.fetched_at,
        role=media.role_of(capture, capture.headers.media_type),
        status=capture.status,
        media_type=capture.headers.media_type,
        notes=capture.notes,
        warc=capture.warc,
    )


def _redirect(capture: Capture, page: Page) -> Analysis:
    location = capture.redirect_target
    if location is None and web_url(capture.url):
        detail = f"redirects to {capture.headers.get('location')!r:.200}, which is no http(s) URL"
        return failed_analysis(capture, Failure(Reason.BAD_REDIRECT, detail))
    location = location or capture.headers.get("location")
    return Analysis(replace(page, outcome=Outcome.REDIRECT, location=location))


def _resource_reader(capture: Capture, settings: AnalysisSettings) -> Reader | None:
    return reader_of(capture) if settings.with_assets or settings.with_needs else None


def _with_resources(
    analysis: Analysis, reader: Reader, capture: Capture, content: Content | None
) -> Analysis:
    """What a file names has no bearing on its verdict, which an audit must reach too."""
    content = content or decode_body(capture.headers, capture.body)
    findings = read_resource(reader, capture, content.data)
    if fault := content.error or content.cut:
        findings.note(f"not all that it names was read: {fault}")
    page = replace(analysis.page, notes=analysis.page.notes + findings.notes)
    outlinks = replace(findings.outlinks(), nofollow=analysis.outlinks.nofollow)
    return replace(
        analysis, page=page, outlinks=outlinks, needs=needs_of_file(outlinks, capture.url)
    )


def _with_detectors(
    analysis: Analysis, capture: Capture, content: Content, settings: AnalysisSettings
) -> Analysis:
    """Of two problems of one kind the graver stays, and of equals the earlier."""
    if not settings.detectors:
        return analysis
    page = _with_verdict(analysis).page
    dom = capture.rendering.dom if capture.rendering and page.rendered else None
    body = dom.encode(errors="replace") if dom else content.data
    by_kind = {problem.kind: problem for problem in page.problems}
    for detector in settings.detectors:
        try:
            found = list(map(_checked, detector.detect(page, body)))
        except Exception as error:
            raise RuntimeError(f"the detector {type(detector).__name__}: {error!r}") from error
        for problem in found:
            earlier = by_kind.setdefault(problem.kind, problem)
            if earlier.severity is Severity.MINOR and problem.severity is Severity.MAJOR:
                by_kind[problem.kind] = problem
    return replace(analysis, page=replace(page, problems=tuple(by_kind.values())))


def _checked(problem: object) -> Problem:
    """What cannot be stored must fail here, where it costs one page."""
    if not isinstance(problem, Problem):
        raise TypeError(f"it must yield Problem, not {type(problem).__name__}")
    if not all(isinstance(line, str) for line in problem.evidence):
        raise TypeError("evidence must be str")
    if not 0 <= problem.score <= 1:
        raise ValueError("a score must be from 0 to 1")
    return problem


def _with_relevance(analysis: Analysis, settings: AnalysisSettings) -> Analysis:
    page, topic = analysis.page, settings.topic
    if topic is None:
        return analysis
    terms = page_terms(page.title, page.text or "", topic)
    return replace(analysis, page=replace(page, relevance=topic.relevance(terms)), terms=terms)


def _with_verdict(analysis: Analysis) -> Analysis:
    page = analysis.page
    ok = page.has_content and not any(p.makes_junk for p in page.problems)
    return replace(analysis, page=replace(page, ok=ok))
