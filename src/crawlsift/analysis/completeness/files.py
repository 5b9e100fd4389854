"""The needs of a style sheet, a script, a playlist or a frame."""

from itertools import islice

from crawlsift.analysis.completeness.trackers import is_named_like_an_icon, is_tracker
from crawlsift.analysis.needs import MAX_NEEDS, Need, Weight
from crawlsift.analysis.result import Outlinks
from crawlsift.analysis.uses import Use
from crawlsift.urls import split, web_url

# Which fonts, backgrounds and renditions a page uses, only a browser knows.
_NEEDS_BY_USE = {
    Use.STYLE: ("style", Weight.MAJOR),
    Use.SCRIPT: ("script", Weight.MAJOR),
    Use.FONT: ("font", Weight.IF_REQUESTED),
    Use.PICTURE: ("picture", Weight.IF_REQUESTED),
    Use.MEDIA: ("media", Weight.IF_REQUESTED),
    Use.SEGMENT: ("media", Weight.IF_REQUESTED),
}


def needs_of_file(outlinks: Outlinks, url: str) -> tuple[Need, ...]:
    """A frame's own scripts and styles are no more than minor to the page around it."""
    host = split(own).hostname if (own := web_url(url)) else ""
    most = Weight.MINOR if outlinks.is_of_html else Weight.MAJOR
    needs = (
        Need(_NEEDS_BY_USE[use][0], min(_NEEDS_BY_USE[use][1], most), (named,))
        for named, use in outlinks.uses.items()
        if use in _NEEDS_BY_USE and not is_tracker(named, host)
        if not (use is Use.PICTURE and is_named_like_an_icon(named))
    )
    return tuple(islice(needs, MAX_NEEDS))
