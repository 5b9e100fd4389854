"""What a capture states of itself, in its header fields and its metadata."""

import re
from collections.abc import Iterable, Iterator

from crawlsift.analysis.directives import OWN_NAMES, addressed_rules
from crawlsift.analysis.opt_outs.vocabulary import (
    AI_CRAWLERS,
    PREFERENCE_FIELDS,
    TDM_RESERVATION,
    is_reserved,
    refused_uses,
)
from crawlsift.wire.head import Headers

Stated = tuple[str, ...]
"""Signals, and also a reservation's withdrawal, which overrules the site's tdmrep.json."""

HEADER, META = "header", "meta"
UNRESERVED = "tdm-unreserved"

_NO_AI = ("noai", "noimageai")
_OF_EITHER = frozenset({"x-robots-tag", TDM_RESERVATION, *PREFERENCE_FIELDS})
_META_NAMES = _OF_EITHER.union(OWN_NAMES, AI_CRAWLERS, _NO_AI)
_META_TAG = re.compile(rb"<meta[^<]*")
_XMP_RESERVATION = re.compile(rb"""tdm:reservation(?:>\s*|=["'])([01])""")


def stated_in_headers(headers: Headers) -> Stated:
    return _stated(HEADER, [field for field in headers.fields if field[0] in _OF_EITHER])


def stated_in_meta(meta: Iterable[tuple[str, str]]) -> Stated:
    return _stated(META, [element for element in meta if element[0] in _META_NAMES])


def stated_in_pdf(content: bytes) -> Stated:
    """XMP is left uncompressed so that it can be found this way. An update comes last."""
    values = _XMP_RESERVATION.findall(content)[-1:]
    return _stated(META, [(TDM_RESERVATION, value.decode()) for value in values])


def may_state_in_meta(html: bytes) -> bool:
    """Spares most pages a parse."""
    tags = b"".join(_META_TAG.findall(html.replace(b"\0", b"").lower()))
    words = (TDM_RESERVATION, *PREFERENCE_FIELDS, *_NO_AI, *AI_CRAWLERS)
    return any(word.encode() in tags for word in words)


def as_revisited(original: Stated | None, revisit: Stated | None, *, is_304: bool) -> Stated | None:
    """A revisit has header fields of its own. A 304 need not repeat those that still hold."""
    if original is None or revisit is None:
        return original
    reservations = {f"{HEADER}:{TDM_RESERVATION}", f"{HEADER}:{UNRESERVED}"}
    outdated = reservations if reservations.intersection(revisit) else set()
    lasting = (s for s in original if s.startswith(META) or (is_304 and s not in outdated))
    own = (signal for signal in revisit if signal.startswith(HEADER))
    return tuple(dict.fromkeys((*own, *lasting)))


def _stated(place: str, fields: list[tuple[str, str]]) -> Stated:
    return tuple(dict.fromkeys(f"{place}:{name}" for field in fields for name in _signals(*field)))


def _signals(name: str, value: str) -> Iterator[str]:
    if name == TDM_RESERVATION:
        # A proxy joins repeated fields.
        reservations = {is_reserved(each) for each in value.split(",")} - {None}
        yield from (TDM_RESERVATION if reserved else UNRESERVED for reserved in reservations)
    elif name in PREFERENCE_FIELDS:
        yield from (f"{name}:{use}" for use in refused_uses(value))
    elif name in _NO_AI:
        yield from [name] * (is_reserved(value) is not False)
    else:
        for agent, rule in addressed_rules(value, "robots" if name == "x-robots-tag" else name):
            if rule in _NO_AI and (agent in OWN_NAMES or agent in AI_CRAWLERS):
                yield rule
            elif rule in ("noindex", "none") and agent in AI_CRAWLERS:
                yield f"noindex:{AI_CRAWLERS[agent]}"
