"""The manuals on which Markdown is judged, and where each generator puts its content.

The selectors are model-labelled: read off a few pages of each, and not checked page by page.
"""

from typing import NamedTuple


class Manual(NamedTuple):
    package: str
    pages: str
    """A pattern below the folder into which the packages are unpacked."""
    content: str
    controls: str = ""
    """What lies in the content and is none: anchors, buttons and tables of contents."""
    rows: str = "tr"
    """Of the tables that hold data."""
    listings: str = "pre"
    has_formulas: bool = False


TUNED = {
    "AsciiDoc": Manual(
        "git-doc", "usr/share/doc/git-doc/*.html", "#header, #content", "#toc", ".tableblock tr"
    ),
    "DocBook": Manual(
        "postgresql-doc-15",
        "usr/share/doc/postgresql-doc-15/html/*.html",
        "body",
        ".navheader, .navfooter, .toc",
    ),
    "Doxygen": Manual(
        "libeigen3-doc",
        "usr/share/doc/libeigen3-dev/html/[cgT]*[!s].html",
        "div.headertitle, div.contents",
        ".ttc, .toc, .permalink, .dynheader, .lineno, tr.inherit",
        ":is(.memberdecls, .params, .manual, .doxtable, .markdownTable) > * > tr",
        "pre, div.fragment",
    ),
    "Javadoc": Manual(
        "libcommons-lang3-java-doc",
        "usr/share/doc/libcommons-lang3-java/api/org/apache/commons/lang3/*/[A-Z]*.html",
        "main",
        ".table-tabs, button",
    ),
    "MediaWiki": Manual(
        "cppreference-doc-en-html",
        "usr/share/cppreference/doc/html/en/cpp/*/*.html",
        "#firstHeading, #mw-content-text",
        ".t-navbar, .editsection, #toc, .t-example-live-link",
        ":is(.wikitable, .t-dsc-begin, .t-par-begin, .dsctable) > * > tr",
    ),
    "Node.js": Manual(
        "nodejs-doc", "usr/share/doc/nodejs/api/*.html", "#apicontent", "a.mark, button, .srclink"
    ),
    "Sphinx": Manual(
        "python-mpmath-doc",
        "usr/share/doc/python-mpmath-doc/html/*/*.html",
        "div.body",
        ".headerlink",
        has_formulas=True,
    ),
    "Texinfo": Manual(
        "maxima-doc",
        "usr/share/doc/maxima-doc/html/maxima_*.html",
        "body",
        ".header, .copiable-anchor, .menu, .section-toc",
    ),
    "rustdoc": Manual(
        "rust-doc",
        "usr/share/doc/rust-doc/html/std/*/*.html",
        "#main-content",
        ".out-of-band, .srclink, button, .notable-traits, summary.hideme, a.test-arrow, .tooltip",
        "tr, .item-row",
    ),
    "Apache httpd": Manual(
        "apache2-doc",
        "usr/share/doc/apache2-doc/manual/en/*/*.html",
        "#page-content",
        "#quickview, .top, .toplang, .permalink",
    ),
    "Haddock": Manual(
        "libghc-statistics-doc",
        "usr/share/doc/libghc-statistics-doc/html/Statistics*.html",
        "#content",
        "#table-of-contents, #synopsis, a.link, a.selflink",
    ),
    "Scribble": Manual(
        "racket-doc",
        "usr/share/doc/racket/guide/*.html",
        "div.main",
        ".navsettop, .navsetbottom, .versionbox",
        "table:not([class]) > * > tr",
        "pre, table.RktBlk:not(table.RktBlk *)",
    ),
    "gtk-doc": Manual(
        "libglib2.0-doc",
        "usr/share/gtk-doc/html/gio/G*.html",
        "div.refentry",
        ".listing_lines",
        "table:not(.listing_frame) > * > tr",
    ),
}
UNSEEN = {
    "Erlang": Manual(
        "erlang-doc", "usr/share/doc/erlang-doc/lib/*/doc/html/*.html", "#content", ".footer"
    ),
    "GAPDoc": Manual(
        "gap-doc",
        "usr/share/gap/doc/ref/chap[1-9]*_mj.html",
        "body",
        "[class^=chlink], .ChapSects, #mathjaxlink, .foot",
        "table:not(.func) > * > tr",
        has_formulas=True,
    ),
    "MkDocs": Manual(
        "mkdocs-doc", "usr/share/doc/mkdocs/html/*/*.html", ".col-md-9", ".headerlink"
    ),
    "QDoc": Manual(
        "qtbase5-doc-html",
        "usr/share/qt5/doc/qtwidgets/*.html",
        ".mainContent",
        ".sidebar, .naviNextPrevious",
    ),
    "gi-docgen": Manual(
        "libgtk-4-doc",
        "usr/share/doc/libgtk-4-doc/gtk4/class.*.html",
        "#main",
        "#toc, #search, .anchor, .srclink, svg",
    ),
}
