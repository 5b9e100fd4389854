"""Markdown, rendered again and compared with the page that it was made from.

python -m benchmarks.markdown ROOT [--pandoc PROGRAM] [--peer] [--only NAME...] [--show KIND]

ROOT is the folder into which the Debian packages of markdown_manuals.py are unpacked.
"""

import argparse
import random
import re
import subprocess
import unicodedata
from collections import Counter
from pathlib import Path
from textwrap import dedent
from urllib.parse import unquote, urljoin

import trafilatura
import turbohtml
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from benchmarks.markdown_manuals import TUNED, UNSEEN, Manual
from crawlsift import analyze

PAGES_PER_MANUAL = 20
SIZES = range(3_000, 300_000)
KINDS = ("words", "headings", "listings", "rows", "terms", "formulas", "pictures")
BLOCKS = "p, div, li, dt, dd, td, th, br, pre, h1, h2, h3, h4, h5, h6, section, summary"
DELIMITED = re.compile(r"\\\((.+?)\\\)|\\\[(.+?)\\\]|\$\$(.+?)\$\$", re.DOTALL)
START_OF_A_DEFINITION = 30
MARKDOWN_IT = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, double_inline=True, allow_labels=False)
)


def ours(html, url):
    return analyze(html, url=url).markdown or ""


def peer(html, url):
    extras = dict.fromkeys(("include_links", "include_images", "include_formatting"), True)
    return trafilatura.extract(html, url=url, output_format="markdown", **extras) or ""


def render(markdown, pandoc):
    if pandoc is None:
        return MARKDOWN_IT.render(markdown)
    command = [pandoc, "-f", "gfm+tex_math_dollars", "--mathjax", "--wrap=none", "--no-highlight"]
    return subprocess.run(
        [*command, "--preserve-tabs"], input=markdown, capture_output=True, text=True, check=True
    ).stdout


def letters(text):
    return "".join(re.findall(r"[^\W_]", unicodedata.normalize("NFKC", text)))


def lines_of(listing):
    """Indentation counts, and empty lines do not."""
    copy = turbohtml.parse(listing.html)
    for line_break in copy.select("br"):
        line_break.insert_after(turbohtml.Text("\n"))
    for line in copy.select("div.line, tr"):
        line.append(turbohtml.Text("\n"))
    lines = (line.rstrip() for line in copy.text.replace("\xa0", " ").splitlines())
    return dedent("\n".join(filter(None, lines)))


def terms_of_page(root):
    for term in root.select("dt:has(+ dd)"):
        yield letters(term.text + term.xpath_one("following-sibling::dd").text), letters(term.text)


def formulas_of_page(root, *, is_typeset):
    for picture in root.select("img:is(.math, .formulaInl, .formulaDsp)"):
        yield picture.attr("alt") or ""
    if is_typeset:
        prose = turbohtml.parse(root.html).root.remove("pre, code")
        yield from ("".join(found) for found in DELIMITED.findall(prose.text))


def parts_of(root, url, rows="tr", listings="pre"):
    """What a reader would count on a page, each in a form that two pages can share."""
    cells = (row.select(":scope > *") for row in root.select(rows))
    filled = (tuple(filter(None, (letters(cell.text) for cell in row))) for row in cells)
    sources = (picture.attr("src") for picture in root.select("img[src]:not(.math)"))
    parts = {
        "headings": [letters(heading.text) for heading in root.select("h1, h2, h3, h4, h5, h6")],
        "listings": [lines_of(each) for each in root.select(listings) if not each.select("pre")],
        "rows": [row for row in filled if len(row) > 1],
        "pictures": [unquote(urljoin(url, source)) for source in sources],
    }
    spaced = turbohtml.parse(root.html)
    for block in spaced.select(BLOCKS):
        block.insert_before(turbohtml.Text(" "))
        block.insert_after(turbohtml.Text(" "))
    parts["words"] = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", spaced.text))
    return {kind: Counter(filter(None, found)) for kind, found in parts.items()}


def content_of(html, manual: Manual):
    page = turbohtml.parse(html).root.remove("script, style")
    if manual.controls:
        page.remove(manual.controls)
    return turbohtml.parse("".join(part.html for part in page.select(manual.content))).root


def compare(html, url, manual: Manual, rendered):
    """Return for each kind what the page has, and what the rendered Markdown has."""
    content = content_of(html, manual)
    again = turbohtml.parse(rendered).root
    wanted, found = parts_of(content, url, manual.rows, manual.listings), parts_of(again, url)
    # A term must open a list item that goes on with its definition.
    items = [letters(item.text) for item in again.select("li")]
    wanted["terms"] = Counter(
        whole[: len(term) + START_OF_A_DEFINITION] for whole, term in terms_of_page(content) if term
    )
    found["terms"] = Counter(
        {t: sum(item.startswith(t) for item in items) for t in wanted["terms"]}
    )
    sources = formulas_of_page(content, is_typeset="mathjax" in html.lower())
    wanted["formulas"] = Counter("".join(tex.split()) for tex in sources)
    set_again = (DELIMITED.fullmatch(e.text) or e.text for e in again.select(".math"))
    found["formulas"] = Counter(
        "".join((tex if isinstance(tex, str) else "".join(tex.groups(""))).split())
        for tex in set_again
    )
    return wanted, found


def pages_of(root: Path, manual: Manual):
    paths = sorted(p for p in root.glob(manual.pages) if p.is_file() and p.stat().st_size in SIZES)
    if not paths:
        raise SystemExit(f"unpack {manual.package} into {root}: dpkg-deb -x")
    for path in random.Random(0).sample(paths, min(PAGES_PER_MANUAL, len(paths))):
        yield path.read_text("utf-8", "replace"), f"https://manual.test/{path.relative_to(root)}"


def judge(options, manual: Manual, convert):
    right, total = Counter(), Counter()
    for html, url in pages_of(options.root, manual):
        wanted, found = compare(html, url, manual, render(convert(html, url), options.pandoc))
        for kind in KINDS:
            right[kind] += (wanted[kind] & found[kind]).total()
            total[kind] += wanted[kind].total()
        right["precision"] += (wanted["words"] & found["words"]).total()
        total["precision"] += found["words"].total()
        if options.show and (lost := wanted[options.show] - found[options.show]):
            print(f"  {url} lost {lost.total()}: {list(lost)[:3]!r:.300}")
    return right, total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--pandoc", help="render with this program, and not with markdown-it-py")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="of generators")
    parser.add_argument("--show", choices=KINDS, help="print what was lost")
    parser.add_argument("--peer", action="store_true", help="judge trafilatura's Markdown")
    options = parser.parse_args()
    for group, manuals in {"tuned": TUNED, "unseen": UNSEEN}.items():
        rights, totals = Counter(), Counter()
        for name, manual in manuals.items():
            if not options.only or name in options.only:
                right, total = judge(options, manual, peer if options.peer else ours)
                report(name, right, total)
                rights, totals = rights + right, totals + total
        if totals:
            report(f"all {group}", rights, totals)


def report(name, right, total):
    shares = (f"{kind} {right[kind] / n:.3f} of {n}" for kind, n in total.items() if n)
    print(f"{name}: {', '.join(shares)}", flush=True)


if __name__ == "__main__":
    main()
