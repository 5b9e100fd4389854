"""MathML without its source, written as TeX and set again by pandoc.

python -m benchmarks.markdown_mathml ROOT PANDOC

The formulas are those of the manuals in ROOT (see markdown.py). Pandoc makes MathML of each, and
again of what crawlsift makes of that. The two should hold the same signs in the same layout.
"""

import argparse
import subprocess
import unicodedata
from pathlib import Path

import turbohtml

from benchmarks.markdown import formulas_of_page
from benchmarks.markdown_manuals import TUNED, UNSEEN
from crawlsift.analysis.document.mathml import tex_of_mathml

# Whether a limit stands beside its sign or under it depends on the display alone.
LAYOUTS = {
    "munder": "msub",
    "mover": "msup",
    "munderover": "msubsup",
    **{name: name for name in ("msub", "msup", "msubsup", "mfrac", "msqrt", "mroot", "mtr", "mtd")},
}
UNSEEN_SIGNS = dict.fromkeys(map(ord, "\u2061\u2062\u2063\u200b"))


def set_by_pandoc(formulas, pandoc):
    """Return each as MathML, or None if pandoc cannot read it."""
    lines = "".join(f"# $${' '.join(tex.split())}$$\n\n" for tex in formulas)
    command = [pandoc, "--quiet", "--mathml", "-f", "markdown-auto_identifiers-latex_macros"]
    html = subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout
    headings = turbohtml.parse(html).root.remove("annotation").select("h1")
    assert len(headings) == len(formulas)
    return [heading.select_one("math") for heading in headings]


def shape(element):
    children = element.select(":scope > *")
    if not children:
        return "".join(unicodedata.normalize("NFKC", element.text).translate(UNSEEN_SIGNS).split())
    if element.tag in LAYOUTS:
        joint = "" if element.tag in ("msqrt", "mtd") else "¦"
        return f"{LAYOUTS[element.tag]}<{joint.join(map(shape, children))}>"
    return "".join(map(shape, children))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("pandoc")
    parser.add_argument("--show", action="store_true", help="print those that differ")
    options = parser.parse_args()
    for name, manual in (TUNED | UNSEEN).items():
        if not manual.has_formulas:
            continue
        pages = (turbohtml.parse(path.read_bytes()) for path in options.root.glob(manual.pages))
        bodies = (page.select_one("body").remove("script") for page in pages)
        sources = sorted(
            {tex for body in bodies for tex in formulas_of_page(body, is_typeset=True)}
        )
        first = list(filter(None, set_by_pandoc(sources, options.pandoc)))
        written = list(map(tex_of_mathml, first))
        second = set_by_pandoc(written, options.pandoc)
        same = [bool(b) and shape(a) == shape(b) for a, b in zip(first, second, strict=True)]
        print(f"{name}: of {len(first)}, {sum(map(bool, second))} are valid, {sum(same)} the same")
        for tex, before, after, is_same in zip(written, first, second, same, strict=True):
            if options.show and not is_same:
                print(f"  {tex}\n    {shape(before)}\n    {after and shape(after)}")


if __name__ == "__main__":
    main()
