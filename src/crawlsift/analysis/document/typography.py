"""Markup whose bare text would read otherwise than the page looks: 10<sup>4</sup> is not 104."""

import turbohtml

from crawlsift.analysis.document.references import ByTag

TYPOGRAPHIC_TAGS = ("math", "sup", "pre")

_RAISED = str.maketrans("0123456789+-\u2212", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LINE_NUMBERS = ".gutter, .rouge-gutter, .lineno, .linenos, pre .ln, pre .lnt"


def restate_typography(root: turbohtml.Element, by_tag: ByTag) -> None:
    for power in by_tag["sup"]:
        _raise(power)
    for formula in by_tag["math"]:
        _spell_out(formula)
    if by_tag["math"]:
        root.remove(".katex-html")  # The same formula once more, as positioned letters.
    if by_tag["pre"]:
        for numbers in root.select(_LINE_NUMBERS):
            if not numbers.select_one(_LINE_NUMBERS) and "".join(numbers.text.split()).isdecimal():
                numbers.extract()
    for listing in by_tag["pre"]:
        _join_lines(listing)
    root.remove(".mw-editsection")  # MediaWiki's "[edit]" at the end of each heading.
    for link in root.select(":is(h1, h2, h3, h4) > a"):
        if link.text == "#":
            link.extract()


def _raise(power: turbohtml.Element) -> None:
    raised = "" if power.select_one("*") else power.text.translate(_RAISED)
    if raised and not raised.strip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"):
        power.set_text(raised)


def _spell_out(formula: turbohtml.Element) -> None:
    """The letters of MathML lose fractions and powers. Its TeX source has them."""
    annotation = formula.select_one('annotation[encoding="application/x-tex"]')
    if source := annotation.text if annotation else formula.attr("alttext"):
        formula.set_text(source)
    # MediaWiki hides it, and shows a picture of it.
    if wrapper := formula.closest(".mwe-math-mathml-inline, .mwe-math-mathml-display"):
        wrapper.unwrap()


def _join_lines(listing: turbohtml.Element) -> None:
    """Some highlighters make each line a ``<div>``, which would part the listing into blocks."""
    if not listing.select_one("div"):
        return
    labels = listing.select("div > :first-child:nth-last-child(2):has(+ div)")
    if len(labels) > 1 and all(x.text.strip() == str(n) for n, x in enumerate(labels, start=1)):
        for line_number in labels:
            line_number.extract()
    for box in list(listing.iter_elements(("div",))):
        if not (box.select_one("div, br") or box.text.endswith("\n")):
            box.append(turbohtml.Text("\n"))
        box.tag = "span"
