"""However a page marks up a listing, it becomes one ``<pre>`` with its lines and no numbers."""

import re
from itertools import islice

from turbohtml import Element, Text

_CALLED_A_LISTING = ".code, .codeblock, .code-block, .codecolorer"
# The first test of each is the cheap one, as it is put to every element of the page.
BOXES_OF_CODE = f"""div:first-of-type[class*=line]:is(.line, [class*=-line], [class*=_line]),
    div[class^=code i]:is({_CALLED_A_LISTING}, .CodeMirror-code),
    div[style]:is([style*=white-space][style*=pre], [style*=monospace])"""
TABLES_OF_CODE = "td:is(.blob-code, .line-code, .line-content), table:is(.RktBlk, .SVerbatim)"
LINES_OF_CODE = "code:has(br, div), tt:has(br), span.mw-geshi:has(br)"

_LINE = re.compile(r"(?:^|[\s_-])line(?:\s|$)")
_NAMES_CODE = re.compile(
    r"(?<![a-z])(?:(?:source)?code(?!-block-\d)|fragment|syntax|hljs|prism|crayon|cm-|ace_)|highlight(?:er)?\b(?!-)",
    re.IGNORECASE,
)
_SYNTAX = re.compile(r"[={}<\\]|\w\(|;\s*$|\xa0\xa0| --?[a-z]")
_INDENTED = re.compile(r"<(?:br|div)>\s*&nbsp;[ &]")
_KEEPS_SPACES = re.compile(r"white-space\s*:\s*pre(-wrap)?(?![\w-])")
_FIXED_WIDTH = re.compile(r"monospace|courier|consolas|menlo|monaco", re.IGNORECASE)
_LINE_NUMBERS = """.gutter, .rouge-gutter, .lineno, .linenos, .line-numbers-rows, .crayon-nums,
    .line_numbers, .CodeMirror-linenumber, .react-syntax-highlighter-line-number,
    pre :is(.ln, .lnt, .line-number, .line-num, .blob-num, .linenumber, .hljs-ln-numbers)"""
_NO_LISTING_HAS = """pre:not(.CodeMirror-line, .line-code > *, .line-content > *),
    table:not(.RktBlk), ul, h1, h2, h3, h4, h5, h6, img, form, blockquote, script, ins, iframe"""
_ENDS_A_LINE = "br, p, div, pre, ul, ol, table, blockquote, h1, h2, h3, h4, h5, h6"
_LINES = "div, p, li, tr, pre"
_BOXES = f"{_LINES}, ol, ul, table, tbody, td"
_SPANNED_LINES = "span:is(.line, .code-line, .token-line, [data-line])"
_PARTS_A_LISTING = f"{_BOXES}, {_SPANNED_LINES}, br, button"
_TOOLTIP = ".ttc"  # Doxygen appends one for each name in the listing, and hides them.
_SOURCE_LINE_END = re.compile(r"(?<![ \t])[ \t]*+\n[ \t\n]*")
_REACH_OF_A_NAME = 4


def restate_listings(root: Element, marked: list[Element], suspects: list[Element]) -> None:
    """``marked`` are the page's ``<pre>``, and ``suspects`` match the selectors above."""
    listings = list(marked)
    for box in dict.fromkeys(filter(None, map(_box_of, suspects))):
        if not (box.closest("pre") or box.select_one(_NO_LISTING_HAS)) and box.text.strip():
            _make_listing(box)
            listings.append(box)
    if not listings:
        return
    for numbers in root.select(_LINE_NUMBERS):
        if not numbers.select_one(_LINE_NUMBERS) and "".join(numbers.text.split()).isdecimal():
            numbers.extract()
    for listing in listings:
        if listing.select_one(_PARTS_A_LISTING):
            _join_lines(listing)


def _box_of(suspect: Element) -> Element | None:
    """Return the element around all lines of the listing, if there is one."""
    parent = suspect.parent
    if not isinstance(parent, Element):
        return None
    if suspect.tag in ("td", "table"):
        return suspect.closest("table")
    if _LINE.search(suspect.attr("class") or ""):
        return parent if _is_called_code(suspect) and _has_only_lines(suspect) else None
    if suspect.tag in ("code", "tt", "span"):
        return suspect if _stands_alone(suspect) else None
    return suspect if _is_set_as_code(suspect) else None


def _is_set_as_code(box: Element) -> bool:
    style = box.attr("style") or ""
    if spacing := _KEEPS_SPACES.search(style):
        # Editors set all prose in pre-wrap.
        is_code = _FIXED_WIDTH.search(style) or _is_called_code(box)
        return bool(is_code) or (not spacing[1] and "\n " in box.text.strip())
    if not box.matches(_CALLED_A_LISTING):
        is_indented = box.select_one("br, div") and _INDENTED.search(box.inner_html)
        return bool(is_indented) or box.has_class("CodeMirror-code")
    # To site builders and advertisers, a "code block" is any HTML that was pasted in.
    has_lines = box.select_one("br, div + div") or "\n " in box.text.strip()
    return bool(has_lines and not box.select_one("p, [class*=code]") and _SYNTAX.search(box.text))


def _is_called_code(element: Element) -> bool:
    """Verses and addresses are lines too."""
    near = (element, *islice(element.ancestors, _REACH_OF_A_NAME))
    return any(
        _NAMES_CODE.search(each.attr("class") or "")
        or _FIXED_WIDTH.search(each.attr("style") or "")
        for each in near
        if isinstance(each, Element) and each.tag not in ("body", "html")
    )


def _has_only_lines(first: Element) -> bool:
    return all(
        _LINE.search(node.attr("class") or "") or node.matches(_TOOLTIP)
        if isinstance(node, Element)
        else not (isinstance(node, Text) and node.text.strip())
        for node in first.next_siblings
    )


def _stands_alone(code: Element) -> bool:
    """Within a sentence, code may be broken over lines and still be no listing."""
    if not (code.select_one("br, div") or "\n" in code.text.strip()):
        return False
    for side in (code.previous_siblings, code.next_siblings):
        shown = (
            n for n in side if isinstance(n, Element) or (isinstance(n, Text) and n.text.strip())
        )
        beside = next(shown, None)
        if beside is not None and not (
            isinstance(beside, Element) and beside.matches(_ENDS_A_LINE)
        ):
            return False
    return True


def _make_listing(box: Element) -> None:
    box.remove(_TOOLTIP)
    has_breaks = box.select_one("br") is not None
    if has_breaks and not _KEEPS_SPACES.search(box.attr("style") or ""):
        # Where <br> ends the lines, the source's own line ends show as nothing.
        for node in [node for node in box.descendants if isinstance(node, Text)]:
            if "\n" in node.text:
                node.replace_with(Text(_SOURCE_LINE_END.sub("", node.text)))
    box.tag = "pre"


def _join_lines(listing: Element) -> None:
    """Highlighters give each line a box, which would part the listing into blocks."""
    listing.remove("button")
    labels = listing.select("div > :first-child:nth-last-child(2):has(+ div)")
    if len(labels) > 1 and all(x.text.strip() == str(n) for n, x in enumerate(labels, start=1)):
        for line_number in labels:
            line_number.extract()
    for line_break in listing.select("br"):
        line_break.replace_with(Text("\n"))
    boxes = listing.select(_BOXES)
    for box in boxes:
        for gap in (box.previous_sibling, box.next_sibling):
            if isinstance(gap, Text) and gap.text.isspace() and "\n" in gap.text:
                gap.extract()
    for box in boxes:
        if box.matches(_LINES) and not box.select_one(_LINES):
            _end_line(box)
    for box in boxes:
        box.tag = "span"
    if "\n" not in listing.text.strip():
        # A style sheet makes a line of each.
        for line in listing.select(_SPANNED_LINES):
            _end_line(line)


def _end_line(line: Element) -> None:
    before = line.previous_sibling
    if isinstance(before, Text) and not before.text.endswith("\n") and before.text.strip():
        line.insert_before(Text("\n"))
    if not line.text.endswith("\n"):
        line.append(Text("\n"))
