"""Kept blocks as GitHub-flavoured Markdown. Whatever the page's text holds stays text.

``passages`` says which lines and pictures are written, ``nesting`` puts them into their lists,
quotations and tables, and ``writer`` walks through that, with ``inline`` for each line.
"""

from crawlsift.analysis.content.markdown.grids import find_grids
from crawlsift.analysis.content.markdown.inline import InlineWriter
from crawlsift.analysis.content.markdown.nesting import nest
from crawlsift.analysis.content.markdown.passages import read_passages
from crawlsift.analysis.content.markdown.pictures import choose_pictures
from crawlsift.analysis.content.markdown.tree import Tree
from crawlsift.analysis.content.markdown.writer import Writer
from crawlsift.analysis.document import Document, Mask
from crawlsift.page import FULL_MARKDOWN, MarkdownStyle

__all__ = ["render_markdown"]


def render_markdown(
    document: Document,
    kept: Mask,
    base_url: str | None,
    unlinked: frozenset[str] = frozenset(),
    style: MarkdownStyle = FULL_MARKDOWN,
) -> str:
    """Links to the URLs in ``unlinked`` leave only their words."""
    if not kept.any():
        return ""
    tree = Tree(document, kept, base_url, unlinked)
    grids = find_grids(tree)
    pictures = choose_pictures(tree, grids, only_as_words=style.no_pictures)
    root = nest(tree, grids, read_passages(tree, grids, pictures))
    return Writer(tree, grids, InlineWriter(tree, pictures, no_links=style.no_links)).write(root)
