"""What an HTML document loads, be it a page or a frame."""

from collections.abc import Iterator

from crawlsift.analysis.directives import parse_refresh
from crawlsift.analysis.document.parsing import parse_references
from crawlsift.analysis.document.references import References
from crawlsift.analysis.limits import fit_for_parsing
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.resources.findings import Findings
from crawlsift.analysis.resources.import_maps import parse_import_map, targets_of
from crawlsift.analysis.resources.scripts import add_imports
from crawlsift.analysis.uses import Use
from crawlsift.capture import Capture


def read_frame(capture: Capture, body: bytes, findings: Findings) -> None:
    """Its links lead nowhere, but where it refreshes to is shown in its place."""
    findings.is_of_html = True
    references, encoding = parse_references(
        fit_for_parsing(body),
        charset=capture.headers.charset,
        is_xhtml=capture.headers.media_type == "application/xhtml+xml",
    )
    findings.resolver = LinkResolver(capture.url or None, encoding).rebased(references.base)
    if refresh := parse_refresh(capture.headers.get("refresh") or references.refresh or ""):
        findings.frames += findings.resolver.resolve_all([refresh.target])
    add_references(references, findings)


def add_references(references: References, findings: Findings) -> None:
    for document, resolver in _documents(references, findings.resolver):
        findings.frames += resolver.resolve_all(document.frames)
        findings.add(document.assets, resolver)
        import_map = parse_import_map(document.import_maps, resolver)
        if import_map:
            findings.import_maps.append(import_map)
            findings.add((url, Use.ON_DEMAND) for url in targets_of(import_map))
        for source in document.scripts:
            add_imports(source, findings, resolver, import_map)


def links_of_inline_frames(references: References, resolver: LinkResolver) -> Iterator[str]:
    for document, own_resolver in _documents(references, resolver):
        if document is not references:
            yield from own_resolver.resolve_all(document.links)


def _documents(
    references: References, resolver: LinkResolver
) -> Iterator[tuple[References, LinkResolver]]:
    yield references, resolver
    for frame in references.inline_frames:
        yield from _documents(frame, resolver.rebased(frame.base))
