"""DASH manifests (ISO/IEC 23009-1), which list their segments or give a rule for them."""

import math
import re
from collections.abc import Iterator
from functools import reduce
from itertools import chain, islice, product, zip_longest
from xml.etree.ElementTree import Element, ParseError, fromstring

from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.resources import renditions
from crawlsift.analysis.resources.findings import Findings, UnreadableError
from crawlsift.analysis.uses import Named, Use
from crawlsift.capture import Capture

_LARGEST_MANIFEST = 8 * 2**20
_MOST_TRACKS = 200
_PARTS = ("Initialization", "RepresentationIndex", "SegmentURL", "*/S")
_LONGEST_TEMPLATE = 2000
_NUMBER = re.compile(r"-?[0-9]{1,20}")
_SECONDS = {"D": 86400, "H": 3600, "M": 60, "S": 1}
_DURATION = re.compile(
    r"P(?:0+Y)?(?:0+M)?(?:(?P<D>\d{1,9})D)?"
    r"(?:T(?:(?P<H>\d{1,9})H)?(?:(?P<M>\d{1,9})M)?(?:(?P<S>\d{1,12}(?:\.\d*)?)S)?)?"
)
_IDENTIFIER = re.compile(r"\$(RepresentationID|Number|Bandwidth|Time|)(?:%0(\d{1,2})d)?\$")


def read_dash(capture: Capture, body: bytes, findings: Findings) -> None:
    manifest = _parse(body)
    if manifest.get("type") == "dynamic":
        findings.note(renditions.LIVE)
    room, tracks_left = renditions.MAX_SEGMENTS, _MOST_TRACKS
    outermost = _rebased(findings.resolver, manifest)
    for period, seconds in _periods(manifest):
        tracks = []
        for levels in _representations(period):
            if (tracks_left := tracks_left - 1) < 0:
                raise UnreadableError(f"the manifest has over {_MOST_TRACKS} tracks")
            tracks.append(_track(levels, seconds, outermost, findings))
        # In turn, so that picture and sound end together if the stream is cut.
        in_turn = filter(None, chain.from_iterable(zip_longest(*tracks)))
        named = list(islice(in_turn, room + 1))
        findings.add(named[:room])
        if (room := room - len(named)) < 0:
            findings.note(renditions.TOO_LONG)
            return


def _parse(body: bytes) -> Element:
    if len(body) > _LARGEST_MANIFEST:
        raise UnreadableError(f"the manifest has over {_LARGEST_MANIFEST:,} bytes")
    if b"<!ENTITY" in body.replace(b"\0", b""):
        raise UnreadableError("the manifest declares entities")
    try:
        manifest = fromstring(body.lstrip())
    except (ParseError, ValueError, LookupError) as error:
        raise UnreadableError(f"the manifest is not well-formed ({error})") from error
    for element in manifest.iter():
        element.tag = element.tag.rpartition("}")[2]
    if manifest.tag != "MPD":
        raise UnreadableError("it is no DASH manifest")
    return manifest


def _periods(manifest: Element) -> Iterator[tuple[Element, float]]:
    """Yield each with its length in seconds, or 0 if that is not known."""
    periods, start = manifest.findall("Period"), 0.0
    total = _seconds(manifest.get("mediaPresentationDuration"))
    for period, following in zip_longest(periods, periods[1:]):
        start = _seconds(period.get("start")) or start
        end = total if following is None else _seconds(following.get("start"))
        seconds = _seconds(period.get("duration")) or max(0, end - start)
        yield period, seconds
        start += seconds


def _representations(period: Element) -> Iterator[tuple[Element, ...]]:
    for adaptation in period.findall("AdaptationSet"):
        if offered := adaptation.findall("Representation"):
            qualities = [
                renditions.Quality(
                    _number(one.get("width")) * _number(one.get("height")),
                    _number(one.get("bandwidth")),
                )
                for one in offered
            ]
            for place in renditions.chosen_for_dash(qualities):
                yield period, adaptation, offered[place]


def _track(
    levels: tuple[Element, ...], seconds: float, outermost: LinkResolver, findings: Findings
) -> Iterator[Named]:
    resolver = reduce(_rebased, levels, outermost)
    attributes, parts = _rules(levels)
    starts = (*parts["Initialization"], *parts["RepresentationIndex"])
    listed = [part.get("sourceURL", "") for part in starts]
    listed += [part.get("media", "") for part in parts["SegmentURL"]]
    # Segments without a name are byte ranges of one file, which is fetched whole.
    is_one_file = "media" not in attributes and not any(p.get("media") for p in parts["SegmentURL"])
    if is_one_file and resolver.base and not resolver.base.endswith("/"):
        yield resolver.base, Use.MEDIA
    timeline, is_open_ended = parts["*/S"], not (seconds or "endNumber" in attributes)
    if "media" in attributes and is_open_ended and not timeline:
        findings.note("the manifest does not say how many segments the stream has")
        del attributes["media"]
    times = _times(attributes, timeline, seconds)
    for reference in chain(filter(None, listed), _templated(attributes, levels[-1], times)):
        yield resolver.resolve(reference) or "", Use.SEGMENT


def _rules(levels: tuple[Element, ...]) -> tuple[dict[str, str], dict[str, list[Element]]]:
    """What a level says of segments holds for those within it, unless they say otherwise."""
    attributes: dict[str, str] = {}
    parts: dict[str, list[Element]] = {path: [] for path in _PARTS}
    for level, name in product(levels, ("SegmentBase", "SegmentList", "SegmentTemplate")):
        if (rule := level.find(name)) is not None:
            attributes |= rule.attrib
            parts = {path: rule.findall(path) or parts[path] for path in _PARTS}
    return attributes, parts


def _templated(
    attributes: dict[str, str], representation: Element, times: Iterator[int]
) -> Iterator[str]:
    values = {
        "RepresentationID": representation.get("id", "")[:200],
        "Bandwidth": str(_number(representation.get("bandwidth"))),
    }
    if template := attributes.get("initialization"):
        yield _filled(template, values)
    if template := attributes.get("media"):
        last = _number(attributes.get("endNumber")) or math.inf
        for number, time in enumerate(times, _number(attributes.get("startNumber", "1"))):
            if number > last:
                return
            yield _filled(template, values | {"Number": str(number), "Time": str(time)})


def _times(attributes: dict[str, str], timeline: list[Element], seconds: float) -> Iterator[int]:
    """Yield when each segment starts, in the track's own ticks."""
    time = _number(attributes.get("presentationTimeOffset"))
    end = time + round(seconds * (_number(attributes.get("timescale")) or 1), 3)
    if not timeline:
        step = max(_number(attributes.get("duration")), 0)
        count = math.ceil((end - time) / step) if seconds and step else renditions.MAX_SEGMENTS
        yield from range(time, time + count * step, step) if step else [time]
        return
    time = 0
    for entry, following in zip_longest(timeline, timeline[1:]):
        time = _number(entry.get("t")) if entry.get("t") else time
        step, repeats = _number(entry.get("d")), _number(entry.get("r"))
        if step <= 0:
            raise UnreadableError("the manifest has a segment without a length")
        if repeats < 0:
            until = end if following is None else _number(following.get("t"))
            repeats = max(0, math.ceil((until - time) / step) - 1)
        yield from range(time, time + (repeats + 1) * step, step)
        time += (repeats + 1) * step


def _filled(template: str, values: dict[str, str]) -> str:
    return _IDENTIFIER.sub(
        lambda found: values.get(found[1], "$").zfill(int(found[2] or 0)),
        template[:_LONGEST_TEMPLATE],
    )


def _rebased(resolver: LinkResolver, level: Element) -> LinkResolver:
    return resolver.rebased((level.findtext("BaseURL") or "").strip())


def _number(text: str | None) -> int:
    found = _NUMBER.match(text or "")
    return int(found[0]) if found else 0


def _seconds(duration: str | None) -> float:
    found = _DURATION.fullmatch((duration or "").strip())
    return sum(float(found[unit] or 0) * size for unit, size in _SECONDS.items()) if found else 0
