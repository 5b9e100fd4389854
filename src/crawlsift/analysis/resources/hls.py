"""HLS playlists (RFC 8216): a master names renditions, and each of those its segments."""

import re
from collections.abc import Iterator

from crawlsift.analysis.limits import MAX_LINKS
from crawlsift.analysis.resources import renditions
from crawlsift.analysis.resources.findings import Findings, UnreadableError
from crawlsift.analysis.uses import Named, Use
from crawlsift.capture import Capture

Attributes = dict[str, str]

_LINE = re.compile(r"\S[^\r\n]*+")
_ATTRIBUTE = re.compile(r'([A-Z0-9-]++)(?:=(?:"([^"]*+)"|([^,]*+)))?')
_NUMBER = re.compile(r"[0-9]{1,12}")
_VARIABLE = re.compile(r"\{\$([\w-]++)\}")
_NO_URL = re.compile(r"[\x00-\x08<>\ufffd]")
_LONGEST_LINE = 8192
_MOST_VARIABLES_IN_A_LINE = 8


def read_hls(capture: Capture, body: bytes, findings: Findings) -> None:
    text = body.decode("utf-8-sig", errors="replace").lstrip()
    if not text.startswith("#EXTM3U"):
        raise UnreadableError("the playlist does not begin with #EXTM3U")
    if "#EXT-X-STREAM-INF" in text:
        findings.add(_renditions(text))
    elif "#EXT-X-" in text:  # Else it is a plain M3U list, as of radio stations that never end.
        if "#EXT-X-ENDLIST" not in text and "#EXT-X-PLAYLIST-TYPE:VOD" not in text:
            findings.note(renditions.LIVE)
        for named in _segments(text, findings):
            findings.add([named])


def _entries(text: str) -> Iterator[tuple[str, Attributes]]:
    """Yield each tag with its attributes. A line that is a URI has no tag."""
    variables: dict[str, str] = {}
    for count, found in enumerate(_LINE.finditer(text)):
        if count > 10 * MAX_LINKS or len(found[0]) > _LONGEST_LINE:
            raise UnreadableError("the playlist has too many lines, or too long a one")
        line = _VARIABLE.sub(
            lambda name: variables.get(name[1], name[0]),
            found[0].rstrip(),
            count=_MOST_VARIABLES_IN_A_LINE,
        )
        if not line.startswith("#"):
            if _NO_URL.search(line):
                raise UnreadableError("the playlist has a line that is no URL")
            yield "", {"URI": line}
            continue
        tag, _, rest = line.partition(":")
        attributes = {name: quoted or plain for name, quoted, plain in _ATTRIBUTE.findall(rest)}
        if tag == "#EXT-X-DEFINE" and "VALUE" in attributes:
            variables[attributes.get("NAME", "")] = attributes["VALUE"][:1000]
        yield tag, attributes


def _renditions(text: str) -> Iterator[Named]:
    variants: list[Attributes] = []
    groups: dict[tuple[str, str | None], list[Attributes]] = {}
    announced = None
    for tag, attributes in _entries(text):
        if tag == "#EXT-X-STREAM-INF":
            announced = attributes
        elif tag == "#EXT-X-MEDIA":
            group = attributes.get("TYPE", ""), attributes.get("GROUP-ID", "")
            groups.setdefault(group, []).append(attributes)
        elif not tag and announced is not None:
            variants.append(announced | attributes)
            announced = None
    if not variants:
        raise UnreadableError("the playlist names no rendition")
    for place in renditions.chosen_for_hls(list(map(_quality, variants))):
        yield variants[place]["URI"], Use.MEDIA
        for kind in ("AUDIO", "VIDEO", "SUBTITLES"):
            if tracks := groups.get((kind, variants[place].get(kind))):
                default = next((t for t in tracks if t.get("DEFAULT") == "YES"), tracks[0])
                yield default.get("URI", ""), Use.MEDIA


def _quality(variant: Attributes) -> renditions.Quality:
    width, height, *_ = *map(int, _NUMBER.findall(variant.get("RESOLUTION", ""))), 0, 0
    bandwidth = _NUMBER.match(variant.get("BANDWIDTH", ""))
    return renditions.Quality(width * height, int(bandwidth[0]) if bandwidth else 0)


def _segments(text: str, findings: Findings) -> Iterator[Named]:
    """Segments that are byte ranges of one file name it once, and it is fetched whole."""
    seen: set[str] = set()
    for tag, attributes in _entries(text):
        uri = attributes.get("URI")
        if uri and uri not in seen and tag in ("", "#EXT-X-MAP", "#EXT-X-KEY"):
            if len(seen) == renditions.MAX_SEGMENTS:
                findings.note(renditions.TOO_LONG)
                return
            seen.add(uri)
            yield uri, Use.SEGMENT
