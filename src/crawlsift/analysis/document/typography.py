"""Markup whose bare text would read otherwise than the page looks is restated before the scan."""

import re

from turbohtml import Element, Text

from crawlsift.analysis.document.formulas import (
    MATH_TAGS,
    PICTURES_OF_FORMULAS,
    RESTATED,
    restate_formulas,
)
from crawlsift.analysis.document.indices import restate_indices
from crawlsift.analysis.document.listings import (
    BOXES_OF_CODE,
    LINES_OF_CODE,
    TABLES_OF_CODE,
    restate_listings,
)
from crawlsift.analysis.document.references import ByTag

TYPOGRAPHIC_TAGS = (*MATH_TAGS, "sup", "sub", "pre", "code", "tt", "table")

_TITLES = "h1, h2, h3, h4, h5, h6, dt"
_MAY_BE_ANCHOR = f':is({_TITLES}) > a, :is({_TITLES}) a[href^="#"]'
_EDIT_LINK = "span.mw-editsection"  # MediaWiki's "[edit]" at the end of each heading.
_IN_SIGNATURES = "span.notable-traits, button#copy-path"  # rustdoc's tooltips and controls.
_MAY_BE_ANSWER = "td img[alt]"
_ANCHOR = re.compile(
    r"[\s#¶§◆🔗⚓∞\u200b\ufe0e\ufe0f\ue000-\uf8ff]+|\[source\]|section titled .*|(link|anchor)"
    r"|\W*(?:permalink|(?:permanent|anchor|copy|direct) link|link to (?:this )?(?:head|sect)\w+)"
    r"\W*",
    re.IGNORECASE,
)
_CALLED_AN_ANCHOR = "[aria-hidden], [class*=anchor], [class*=link]"
_ANSWER = re.compile(
    r"yes|no|ja|nein|oui|non|s[íiì]m?|não|tak|nie|да|нет|是|否|true|false|partial|tick|cross"
    r"|(?:not |un)?(?:supported|included|available)|check(?:ed| ?mark)?|[✓✔✅✗✘❌]\ufe0f?",
    re.IGNORECASE,
)


def restate_typography(root: Element, by_tag: ByTag) -> None:
    pictures, listings = [], []
    for element in root.select(_of_note(by_tag)):
        if (tag := element.tag) == "a":
            _drop_if_anchor(element)
        elif tag == "img":
            pictures.append(element)
        elif element.matches(f"{_EDIT_LINK}, {_IN_SIGNATURES}"):
            element.extract()
        else:
            listings.append(element)
    restate_formulas(by_tag, pictures)
    restate_indices(by_tag["sub"])
    restate_indices(by_tag["sup"])
    restate_listings(root, by_tag["pre"], listings)
    for icon in pictures:
        if _ANSWER.fullmatch(alt := icon.attr("alt") or ""):
            _spell_out_answer(icon, alt)
    for title in by_tag["title"]:
        if isinstance(drawing := title.parent, Element) and drawing.tag == "svg":
            drawing.attrs["aria-label"] = drawing.attr("aria-label") or title.text


def _of_note(by_tag: ByTag) -> str:
    """One search finds all. Each selector in it costs a thousandth of the analysis."""
    selectors = [_MAY_BE_ANCHOR, _EDIT_LINK, PICTURES_OF_FORMULAS, BOXES_OF_CODE]
    if by_tag["table"]:
        selectors += (_MAY_BE_ANSWER, TABLES_OF_CODE)
    if by_tag["code"] or by_tag["tt"] or by_tag["pre"]:
        selectors += (_IN_SIGNATURES, LINES_OF_CODE)
    return ", ".join(selectors)


def _drop_if_anchor(link: Element) -> None:
    """A heading that is called "Permalink", or "#" in an index, keeps its name."""
    text = link.text.strip()
    found = (len(text) < 3 or "#" in (link.attr("href") or "")) and _ANCHOR.fullmatch(text)
    if found and (not found[1] or link.matches(_CALLED_AN_ANCHOR)):
        heading = link.closest(_TITLES)
        if heading and heading.text.strip() != text:
            link.extract()


def _spell_out_answer(icon: Element, alt: str) -> None:
    """An empty cell in a table of features reads as "no"."""
    cell = icon.closest("td")
    if cell and RESTATED not in icon.attrs and not cell.select_one("td") and not cell.text.strip():
        icon.attrs[RESTATED] = ""
        icon.insert_before(Text(alt))
