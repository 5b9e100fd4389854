"""Markup whose bare text would read otherwise than the page looks is restated before the scan."""

import re

from turbohtml import Element, Text

from crawlsift.analysis.document.formulas import (
    MATH_TAGS,
    MAY_BE_FORMULA,
    RESTATED,
    restate_formulas,
)
from crawlsift.analysis.document.indices import restate_indices
from crawlsift.analysis.document.listings import MAY_BE_LISTING, restate_listings
from crawlsift.analysis.document.references import ByTag

TYPOGRAPHIC_TAGS = (*MATH_TAGS, "sup", "sub", "pre")

_TITLES = "h1, h2, h3, h4, h5, h6, dt"
_MAY_BE_ANCHOR = f':is({_TITLES}) > a, :is({_TITLES}) a[href^="#"]'
# MediaWiki's "[edit]", and the tooltips and buttons that rustdoc puts into its signatures.
_CONTROLS = "span:is(.mw-editsection, .notable-traits), button#copy-path"
_MAY_BE_ANSWER = "td img[alt]"
_OF_NOTE = ", ".join((_MAY_BE_ANCHOR, _CONTROLS, _MAY_BE_ANSWER, MAY_BE_FORMULA, MAY_BE_LISTING))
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
    # One search for all, as each walk through the tree costs a hundredth of the analysis.
    exhibits, listings = [], []
    for element in root.select(_OF_NOTE):
        if element.tag == "a":
            _drop_if_anchor(element)
        elif element.tag in ("img", "script"):
            exhibits.append(element)
        elif element.matches(_CONTROLS):
            element.extract()
        else:
            listings.append(element)
    restate_formulas(by_tag, exhibits)
    restate_indices(by_tag["sub"])
    restate_indices(by_tag["sup"])
    restate_listings(root, by_tag["pre"], listings)
    for icon in exhibits:
        if _ANSWER.fullmatch(alt := icon.attr("alt") or ""):
            _spell_out_answer(icon, alt)
    for title in by_tag["title"]:
        if isinstance(drawing := title.parent, Element) and drawing.tag == "svg":
            drawing.attrs["aria-label"] = drawing.attr("aria-label") or title.text


def _drop_if_anchor(link: Element) -> None:
    """A heading that is called "Permalink", or "#" in an index, keeps its name."""
    found = _ANCHOR.fullmatch(text := link.text.strip())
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
