"""An archived page and what it loads, served from the archive alone."""

import base64
import re
import threading
from collections.abc import Mapping
from html import escape
from typing import NamedTuple
from urllib.parse import urlsplit

from crawlsift.analysis.completeness.trackers import is_tracker
from crawlsift.analysis.completeness.verdict import Lack
from crawlsift.analysis.document.inert import inert_page, inert_style_sheet
from crawlsift.analysis.limits import TooLargeError, fit_for_parsing
from crawlsift.analysis.mhtml import files_of_mhtml, html_of_mhtml
from crawlsift.analysis.uses import Use
from crawlsift.errors import UsageError
from crawlsift.media import MHTML_TYPE, may_be_html, sniff_media_type
from crawlsift.store.collection import Collection
from crawlsift.store.holdings import Holdings
from crawlsift.store.rereading import stored_answer, why_unreadable, with_context
from crawlsift.store.rows import Row, read_rows
from crawlsift.store.selection import BESIDE
from crawlsift.urls import duplicate_key
from crawlsift.wire.codings import decode_body

_MOST_PAGES_REMEMBERED = 64
_MOST_GAPS = 500
_PICTURES_OF_A_GLIMPSE = 24
_HTML = "text/html; charset=utf-8"
_PLAYABLE = re.compile(r"(?:image|font|audio|video)/[\w.+-]+|text/vtt")
_CSS_CHARSET = re.compile(rb'@charset "([\w-]+)"')


class Served(NamedTuple):
    content: bytes
    media_type: str
    status: int = 200


class _File(NamedTuple):
    url: str
    media_type: str | None
    charset: str | None
    content: bytes


class Showing:
    """What is remembered of a page between the requests of its frame."""

    def __init__(self) -> None:
        self.gaps: dict[str, tuple[Use, str]] = {}
        """What the frame asked for in vain: its use and the reason, by URL."""
        self.embedded: Mapping[str, tuple[str, bytes]] | None = None


class Showings:
    def __init__(self) -> None:
        self._by_page: dict[str, Showing] = {}
        self._lock = threading.Lock()

    def of(self, record_id: str) -> Showing:
        with self._lock:
            showing = self._by_page.pop(record_id, Showing())
            self._by_page[record_id] = showing
            if len(self._by_page) > _MOST_PAGES_REMEMBERED:
                del self._by_page[next(iter(self._by_page))]
        return showing


class Replay:
    """Of several good captures of a resource, a page gets the one nearest to its own time."""

    def __init__(self, collection: Collection, row: Row, root: str, showing: Showing) -> None:
        self._collection, self._row, self._showing = collection, row, showing
        self._root = f"{root}{row.page.id}"
        self._holdings = Holdings(collection.database)

    def page(self, *, as_sent: bool) -> Served:
        """Return the page as it was judged, which may be after its scripts had run."""
        self._showing.gaps.clear()
        capture = stored_answer(self._collection, self._row)
        if capture is None:
            cause = next(iter(why_unreadable(self._collection)), "The archive has moved or changed")
            return _notice(f"{cause}. So this page cannot be shown.")
        url = self._row.page.url or ""
        if self._row.page.rendered and not as_sent:
            rendering = with_context(self._collection, capture).rendering
            if rendering and rendering.dom:
                dom = rendering.dom.encode(errors="replace")
                return self._document(_File(rendering.final_url or url, "text/html", "utf-8", dom))
        headers = capture.headers
        content = decode_body(headers, capture.body).data
        return self._document(_File(url, headers.media_type, headers.charset, content))

    def resource(self, use_name: str, name: str) -> Served:
        try:
            use, url = Use(use_name), base64.urlsafe_b64decode(name).decode()
        except ValueError:
            raise UsageError("that is no address of an archived resource") from None
        file, reason = self._read(url, use)
        if reason and self._counts(url) and len(self._showing.gaps) < _MOST_GAPS:
            self._showing.gaps[url] = use, reason
        if file is None:
            is_seen = use is Use.FRAME and self._counts(url)
            return _notice(f"Not in the archive: {url}" if is_seen else "")
        if use is Use.FRAME:
            return self._document(file)
        if use is Use.STYLE:
            css = inert_style_sheet(_css_text(file), file.url, self)
            return Served(css.encode(errors="replace"), "text/css; charset=utf-8")
        is_playable = _PLAYABLE.fullmatch(media_type := file.media_type or "")
        return Served(file.content, media_type if is_playable else "application/octet-stream")

    def address(self, url: str, use: Use) -> str:
        name = base64.urlsafe_b64encode(url.encode(errors="replace")).decode()
        return f"{self._root}/{use}/{name}"

    def holds(self, url: str, use: Use) -> bool:
        return url in self._embedded() or self._follow(url, use)[1] is None

    def misses(self, url: str, use: Use) -> bool:
        return self._counts(url) and not self.holds(url, use)

    def _document(self, file: _File) -> Served:
        """Only HTML is shown as a document. An SVG file that is one could connect ahead."""
        url, media_type, charset, html = file
        media_type = sniff_media_type(media_type, html) if html else "text/html"
        if (media_type or "").startswith("image/"):
            picture = f'<body style="margin: 0"><img src="{self.address(url, Use.PICTURE)}">'
            return Served(picture.encode(), _HTML)
        if media_type == "text/plain":
            html = b"<plaintext>" + html
        elif not may_be_html(media_type):
            return _notice(f"The archive holds this file, but cannot show {media_type} here.", 200)
        try:
            if media_type == MHTML_TYPE:
                url, html = next(iter(self._embedded()), url), html_of_mhtml(html)
            is_xhtml = media_type == "application/xhtml+xml"
            page = inert_page(fit_for_parsing(html), url, self, charset=charset, is_xhtml=is_xhtml)
        except TooLargeError as error:
            return _notice(f"This page is too large to be shown: {error}")
        return Served(page.encode(errors="replace"), _HTML)

    def _embedded(self) -> Mapping[str, tuple[str, bytes]]:
        """Return the files that a page saved as MHTML has within it."""
        if self._showing.embedded is None:
            is_saved = self._row.page.media_type == MHTML_TYPE
            capture = stored_answer(self._collection, self._row) if is_saved else None
            message = capture and decode_body(capture.headers, capture.body).data
            self._showing.embedded = files_of_mhtml(message) if message else {}
        return self._showing.embedded

    def _read(self, url: str, use: Use) -> tuple[_File | None, str | None]:
        if embedded := self._embedded().get(url):
            base = next(iter(self._embedded())) if url.startswith("cid:") else url
            return _File(base, embedded[0], None, embedded[1]), None
        final_url, lack = self._follow(url, use)
        # Half a picture, or a wall in a frame, shows best what went wrong.
        can_show = lack in (None, Lack.CUT_OFF) or (lack is Lack.JUNK_PAGE and use is Use.FRAME)
        row = self._nearest(final_url) if can_show else None
        capture = stored_answer(self._collection, row) if row else None
        if capture is None:
            return None, lack or "its file has moved or changed"
        headers = capture.headers
        content = decode_body(headers, capture.body).data
        return _File(final_url, headers.media_type, headers.charset, content), lack

    def _follow(self, url: str, use: Use) -> tuple[str, Lack | None]:
        """Return where a URL's redirects end, and what is wrong there."""
        [holding] = self._holdings.look_up([url])
        is_junk = holding.is_markup and use is not Use.FRAME
        return holding.way[-1], Lack.JUNK_PAGE if is_junk else holding.lack

    def _nearest(self, url: str) -> Row | None:
        condition = f"""key = :key AND role NOT IN {BESIDE} AND outcome IN ('content', 'unchanged')
            ORDER BY NOT ok, abs(fetched_us - :at) LIMIT 1"""
        values = {"key": duplicate_key(url), "at": self._row.fetched_us}
        return next(iter(read_rows(self._collection.database, condition, values)), None)

    def _counts(self, url: str) -> bool:
        return not is_tracker(url, urlsplit(self._row.page.url or "").hostname or "")


class Glimpse(Replay):
    """For a thumbnail, which shows the first screen alone: it loads only the first pictures."""

    def __init__(self, collection: Collection, row: Row, root: str, showing: Showing) -> None:
        super().__init__(collection, row, root, showing)
        self._loaded: set[str] = set()

    def address(self, url: str, use: Use) -> str:
        if use in (Use.PICTURE, Use.FRAME, Use.MEDIA) and url not in self._loaded:
            is_wanted = use is not Use.MEDIA and len(self._loaded) < _PICTURES_OF_A_GLIMPSE
            if not (is_wanted and self.holds(url, use)):
                return "about:blank" if use is Use.FRAME else "data:,"
            self._loaded.add(url)
        return super().address(url, use)


def _css_text(file: _File) -> str:
    declared = _CSS_CHARSET.match(file.content)
    try:
        text = file.content.decode(
            file.charset or (declared[1].decode() if declared else "utf-8"), "replace"
        )
    except (LookupError, ValueError):
        text = file.content.decode(errors="replace")
    return text.removeprefix("\ufeff")


def _notice(words: str, status: int = 404) -> Served:
    html = f'<p style="font: 15px sans-serif; color: #912018; margin: 1em">{escape(words)}</p>'
    return Served(html.encode(errors="replace"), _HTML, status)
