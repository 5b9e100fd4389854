"""The analysis of an HTML page: one parse serves links, text and problems."""

import re
from dataclasses import replace
from functools import cached_property, partial

from crawlsift.analysis import content, problems
from crawlsift.analysis.browser_notes import with_browser_notes
from crawlsift.analysis.completeness.pages import PageNeeds
from crawlsift.analysis.content.anchors import read_anchors
from crawlsift.analysis.directives import Refresh, parse_refresh, robots_directives
from crawlsift.analysis.document import Document, detect_language, parse_document
from crawlsift.analysis.duplicates import LONGEST_CAPTION, landmarks
from crawlsift.analysis.fingerprint import Sketch, sketch
from crawlsift.analysis.forms import read_forms
from crawlsift.analysis.limits import fit_for_parsing
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.metadata import page_metadata
from crawlsift.analysis.mhtml import html_of_mhtml
from crawlsift.analysis.needs import MAX_NEEDS, Need
from crawlsift.analysis.opt_outs.pages import stated_in_meta
from crawlsift.analysis.pictures import pictures_of_caption, pictures_of_text
from crawlsift.analysis.resources.findings import Findings
from crawlsift.analysis.resources.markup import add_references, links_of_inline_frames
from crawlsift.analysis.result import Analysis, Form, RenderingNeed
from crawlsift.analysis.routes import route_links
from crawlsift.analysis.script_redirects import exits_of_stub
from crawlsift.analysis.selectors import NO_SELECTORS, Selectors
from crawlsift.analysis.served_html import look_of_document
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.analysis.trained.terms import profile_of
from crawlsift.capture import Capture
from crawlsift.media import MHTML_TYPE
from crawlsift.page import (
    Kind,
    Outcome,
    Page,
    Problem,
    Severity,
    Sign,
    junk_kinds,
    signs_of,
    with_signs,
)
from crawlsift.rendering import Rendering
from crawlsift.urls import is_http, resolve, web_url
from crawlsift.version import PRODUCT_TOKEN

# Up to this delay nobody gets to read the page; a longer one is a page with a link.
_LONGEST_REDIRECTING_REFRESH = 5
_SCORE_BEYOND_DOUBT = 0.9
_NOFOLLOW = "asks that its links not be followed"
_MANY_NEEDS = f"only {MAX_NEEDS:,} of its resources were looked for in the archive"
_GAIN_BY_SCRIPTS = 1.5
_LONGEST_ANCHOR = 200
_SCRIPT = re.compile(rb"<script", re.IGNORECASE)


class HtmlPage:
    def __init__(self, capture: Capture, html: bytes, settings: AnalysisSettings) -> None:
        self._capture = capture = _without_broken_rendering(capture, html)
        self._settings, self._served = settings, html
        self._rendered = capture.rendering if capture.rendering and capture.rendering.dom else None
        url, media_type, charset = capture.url, capture.headers.media_type, capture.headers.charset
        if self._rendered is not None:
            html, charset = self._rendered.dom.encode(errors="replace"), "utf-8"
            url, media_type = self._rendered.final_url or url, "text/html"
        elif media_type == MHTML_TYPE:
            html = html_of_mhtml(html)
        self._html = html = fit_for_parsing(html)
        is_xhtml = media_type == "application/xhtml+xml"
        self._parse = partial(parse_document, html, charset=charset, is_xhtml=is_xhtml)
        self._document = self._parse(
            with_assets=settings.with_assets, with_needs=settings.with_needs
        )
        self._base_url = _base_url(self._document, url or None)

    def subject(self) -> problems.Subject:
        capture = self._capture
        return problems.Subject(
            document=self._document,
            html=self._html,
            url=capture.url or None,
            status=capture.status,
            headers=capture.headers,
            resources=(self._rendered or capture.context).resources,
        )

    def extract(self) -> content.Extraction:
        return self._extract(self._settings.selectors)

    def _extract(self, selectors: Selectors) -> content.Extraction:
        """Selectors get a parse of their own: what they cut still counts for links and problems."""
        model, residual = self._settings.model, None
        if model.has_say_in_text:
            residual = model.for_text(profile_of(self._document, self._capture.url))
        return content.extract(
            self._parse(selectors=selectors) if selectors else self._document,
            base_url=self._base_url,
            favor=self._settings.favor,
            template=self._capture.context.template,
            redirects=self._capture.context.offsite_redirects,
            residual=residual,
            selectors=selectors,
        )

    def analyze(self, page: Page) -> Analysis:
        """Complete a page that so far holds what the exchange itself shows."""
        document, headers = self._document, self._capture.headers
        references = document.references
        resolver = LinkResolver(self._base_url, document.encoding, self._settings.schemes)
        links = [*references.links, *links_of_inline_frames(references, resolver)]
        if target := self._script_redirect():
            return _redirect(page, target)
        detection = self._detect(known=page.problems)
        if detection.problems != page.problems:
            page = replace(page, problems=detection.problems)
        for refresh in self._refreshes():
            if target := resolver.resolve(refresh.target.partition("#")[0]):
                if _is_redirect(refresh.seconds, target, page, is_blank=not len(document.blocks)):
                    return _redirect(page, target)
                links = [*links, target]
        page = self._with_own_redirect(page, resolver)

        by_model = self._extract(NO_SELECTORS)
        extraction = self.extract() if self._settings.selectors else by_model
        robots = robots_directives(
            [*headers.get_all("x-robots-tag"), *document.meta_contents("robots", PRODUCT_TOKEN)]
        )
        urls = self._with_routes(resolver.resolve_all(links), links)
        page = self._described(page, extraction, by_model, urls, noindex=robots.noindex)
        page = with_browser_notes(page, self._capture.rendering)
        if robots.nofollow:
            page = with_signs(
                replace(page, notes=(*page.notes, _NOFOLLOW)),
                signs_of(page) | {Sign.NOFOLLOW: _NOFOLLOW},
            )
        add_references(references, findings := Findings(resolver))
        outlinks = replace(
            findings.outlinks(),
            nofollow=robots.nofollow,
            anchors=self._anchors(),
            forms=self._forms(resolver),
        )
        needs = self._needs(page, by_model) if self._settings.with_needs else None
        if notes := findings.notes + (_MANY_NEEDS,) * (len(needs or ()) == MAX_NEEDS):
            page = replace(page, notes=page.notes + notes)
        summary = sketch(extraction.text) if self._settings.with_sketch else Sketch(0, ())
        return Analysis(
            page,
            outlinks,
            length=int(document.blocks.length.sum()),
            kept_links=extraction.kept_links,
            fingerprint=summary.simhash,
            bands=summary.bands and summary.bands + landmarks(extraction.text),
            pictures=self._pictures(extraction.text) if self._settings.with_sketch else 0,
            look=self._look(),
            suspicion=detection.suspicion,
            favor=self._settings.favor,
            selectors=self._settings.selectors,
            rendering_need=self._rendering_need(page),
            needs=needs,
        )

    def _look(self) -> int | None:
        """Only a crawl can check on it, and its checks get no browser."""
        if self._rendered or self._capture.seed is None:
            return None
        return look_of_document(self._document, self._capture.url)

    def _needs(self, page: Page, extraction: content.Extraction) -> tuple[Need, ...] | None:
        """Nobody misses the pictures of an error page, and a saved file is no archive."""
        capture = self._capture
        is_saved = not is_http(capture.url) or capture.headers.media_type == MHTML_TYPE
        if is_saved or junk_kinds(page) - {Kind.UNRENDERED}:
            return None
        resolver = LinkResolver(self._base_url, self._document.encoding)
        return PageNeeds(self._document, extraction.chosen, resolver, capture.url).all(
            text_is_scripted=self._is_text_scripted(page),
            loaded=self._rendered.resources if self._rendered else (),
        )

    def _is_text_scripted(self, page: Page) -> bool:
        if not (self._rendered and self._document.script_sources):
            return Kind.UNRENDERED in junk_kinds(page)
        from crawlsift.analysis.rendered.breakage import own_length

        served = own_length(self._served, self._capture.headers.charset)
        return own_length(self._html, "utf-8") > _GAIN_BY_SCRIPTS * served

    def _with_routes(self, urls: tuple[str, ...], references: list[str]) -> tuple[str, ...]:
        """Only a browser can tell one route from another."""
        if not (self._rendered or self._settings.has_browser):
            return urls
        dom = self._rendered.dom if self._rendered else ""
        return tuple(dict.fromkeys((*urls, *route_links(references, self._base_url, dom))))

    def _model_versions(self) -> str:
        shipped, trained = (
            f"{problems.model_version()}+{content.model_version()}",
            self._settings.model,
        )
        return f"{shipped}+{trained.name}" if trained else shipped

    def _anchors(self) -> dict[str, str]:
        if not (self._settings.with_anchors or self._settings.topic):
            return {}
        texts: dict[str, str] = {}
        for anchor in read_anchors(self._document, self._base_url):
            # The first words for a page name it; later links mostly lead to its sections.
            if url := web_url(anchor.url, None, self._settings.schemes):
                texts.setdefault(url, anchor.text[:_LONGEST_ANCHOR])
        return texts

    def _pictures(self, text: str) -> int:
        if len(text) < LONGEST_CAPTION:
            return pictures_of_caption(self._document, self._base_url)
        return pictures_of_text(self._document)

    def _forms(self, resolver: LinkResolver) -> tuple[Form, ...]:
        if not self._settings.with_forms:
            return ()
        return read_forms(self._document.elements, resolver, self._capture.url)

    def _refreshes(self) -> list[Refresh]:
        declared = self._capture.headers.get("refresh") or self._document.references.refresh
        return [*filter(None, [parse_refresh(declared or "")]), *self._exits]

    @cached_property
    def _exits(self) -> list[Refresh]:
        """A browser has shown where the scripts lead."""
        return [] if self._rendered else exits_of_stub(self._document, self._capture.url)

    def _with_own_redirect(self, page: Page, resolver: LinkResolver) -> Page:
        """Nobody gets to read a stub that only leads to itself."""
        targets = [e.target for e in self._exits if e.seconds <= _LONGEST_REDIRECTING_REFRESH]
        is_circle = any("#" not in t and resolver.resolve(t) == page.url for t in targets)
        if not (is_circle and page.url) or junk_kinds(page) - {Kind.UNRENDERED}:
            return page
        error = Problem(Kind.ERROR, Severity.MAJOR, 1.0, f"it only redirects to itself: {page.url}")
        others = (p for p in page.problems if p.kind not in (Kind.ERROR, Kind.UNRENDERED))
        return replace(page, problems=(error, *others))

    def _script_redirect(self) -> str | None:
        """A script that only rewrites the address bar has loaded nothing from there."""
        target = web_url(self._rendered.final_url or "") if self._rendered else None
        if self._rendered is None or target == web_url(self._capture.url):
            return None
        return target if target in self._rendered.resources else None

    def _rendering_need(self, page: Page) -> RenderingNeed:
        rendering = self._capture.rendering
        was_tried = rendering is not None and bool(rendering.dom or rendering.failure)
        is_challenge = any(p.kind is Kind.CAPTCHA and p.makes_junk for p in page.problems)
        if not self._settings.has_browser or was_tried or is_challenge or (page.status or 0) >= 400:
            return RenderingNeed.NONE
        from crawlsift.analysis.rendered import needs_rendering

        is_likely = _SCRIPT.search(self._html) and needs_rendering(self._document, page.problems)
        return RenderingNeed.LIKELY if is_likely else RenderingNeed.POSSIBLE

    def _described(
        self,
        page: Page,
        extraction: content.Extraction,
        by_model: content.Extraction,
        links: tuple[str, ...],
        *,
        noindex: bool,
    ) -> Page:
        document = self._document
        stated = document.declared_language or self._capture.headers.get("content-language")
        language = detect_language(extraction.text, declared=stated)
        metadata = page_metadata(
            document,
            by_model.chosen,
            url=self._capture.url,
            base_url=self._base_url,
            language=language.code,
        )
        rendering = self._capture.rendering or Rendering()
        return replace(
            page,
            title=document.title,
            lang=language.code,
            lang_score=language.score,
            text=extraction.text,
            comments=extraction.comments(),
            headline=metadata.headline,
            site_name=metadata.site_name,
            license=metadata.license,
            author=metadata.author,
            date=metadata.date,
            canonical=metadata.canonical,
            description=metadata.description,
            rendered=self._rendered is not None,
            actions=rendering.actions,
            noindex=noindex,
            model=self._model_versions(),
            links=links,
            _stated=stated_in_meta(document.meta),
            notes=(*page.notes, *extraction.notes),
        )

    def _detect(self, known: tuple[Problem, ...]) -> problems.Detection:
        capture, settings = self._capture, self._settings
        found = problems.detect_problems(
            self.subject(),
            known=known,
            thresholds=settings.thresholds,
            adult_domains=settings.adult_domains,
            residuals=settings.model.verdicts,
        )
        if capture.rendering is None:
            return found
        from crawlsift.analysis.rendered import rendered_problems

        with_rendered = rendered_problems(
            capture.rendering,
            known=found.problems,
            thresholds=settings.thresholds,
            captcha_logos=settings.captcha_logos,
        )
        return found._replace(problems=with_rendered)


def _without_broken_rendering(capture: Capture, html: bytes) -> Capture:
    if capture.rendering is None or capture.headers.media_type == MHTML_TYPE:
        return capture
    from crawlsift.analysis.rendered import unless_broken

    rendering = unless_broken(capture.rendering, html, capture.headers.charset)
    return replace(capture, rendering=rendering)


def _redirect(page: Page, target: str) -> Analysis:
    return Analysis(replace(page, outcome=Outcome.REDIRECT, location=target, problems=()))


def _base_url(document: Document, url: str | None) -> str | None:
    declared = document.references.base
    base = resolve(declared, url) if declared else None
    return base if base and base.startswith(("http:", "https:")) else url


def _is_redirect(seconds: float, target: str, page: Page, *, is_blank: bool) -> bool:
    """Challenges and error pages like to refresh too, and remain what they are.

    "This page has moved" reads much like an error, so one that is in doubt is a redirect.
    """
    junk = (problem for problem in page.problems if problem.makes_junk)
    kinds = {p.kind for p in junk if p.score >= _SCORE_BEYOND_DOUBT or p.kind is Kind.CAPTCHA}
    is_error = Kind.ERROR in kinds and (not is_blank or (page.status or 200) >= 400)
    is_junk = is_error or Kind.CAPTCHA in kinds or Kind.PLACEHOLDER in kinds
    return not is_junk and seconds <= _LONGEST_REDIRECTING_REFRESH and target != page.url
