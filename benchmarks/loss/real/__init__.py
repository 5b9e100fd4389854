"""Real documentation and real web applications, from Debian's packages."""

from benchmarks.loss.real import cgit, documentation, wikis, wordpress

SITES = {
    "rustdoc": documentation.rustdoc,
    "rust-book": documentation.rust_book,
    "javadoc": documentation.javadoc,
    "doxygen": documentation.doxygen,
    "cgit": cgit.serve,
    "dokuwiki": wikis.dokuwiki,
    "mediawiki": wikis.mediawiki,
    "wordpress": wordpress.serve,
}
