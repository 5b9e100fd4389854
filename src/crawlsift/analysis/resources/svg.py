"""What an SVG file loads. Its links are not among that."""

import re

from crawlsift.analysis.document.parsing import parse_references
from crawlsift.analysis.limits import fit_for_parsing
from crawlsift.analysis.resources.findings import Findings
from crawlsift.analysis.resources.markup import add_references
from crawlsift.analysis.uses import Use

_STYLE_SHEET = re.compile(rb"""<\?xml-stylesheet\s[^<>]{0,500}?href\s*=\s*["']([^"'<>]++)""")
_SVG_PREFIX = re.compile(rb"(</?)svg:")
# As in fill="url(paints.svg#red)". Nearly all name a part of the file itself.
_PAINT = re.compile(
    rb"""\s(?:fill|stroke|filter|mask|clip-path|marker-\w++|cursor)\s*+=\s*+["']\s*+url\(\s*+"""
    rb"""["']?([^#"'()<>\s]++)"""
)
_MAY_NAME_A_FILE = re.compile(rb"""(?:href|src)\s*+=\s*+["'](?!#|data:)|url\((?!#)|import""")


def read_svg(body: bytes, findings: Findings) -> None:
    if not _MAY_NAME_A_FILE.search(body):
        return
    for pattern, use in ((_STYLE_SHEET, Use.STYLE), (_PAINT, Use.PICTURE)):
        references = (found.decode(errors="replace") for found in pattern.findall(body))
        findings.add((reference.replace("&amp;", "&"), use) for reference in references)
    markup = fit_for_parsing(_SVG_PREFIX.sub(rb"\1", body))
    charset = None if b"encoding" in body[:100] else "utf-8"
    add_references(parse_references(markup, charset=charset, is_xhtml=True)[0], findings)
