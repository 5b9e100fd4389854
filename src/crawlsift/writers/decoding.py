"""Bodies in a coding that some replay tool cannot read are exported decoded."""

import re
from dataclasses import replace

from crawlsift.capture import Capture
from crawlsift.warc.digests import sha1_digest
from crawlsift.wire.codings import ACCEPT_ENCODING, codings_of, decode_body
from crawlsift.wire.head import Headers

_ABOUT_THE_CODED_BODY = re.compile(
    rb"^(?=(?:content-(?:encoding|length|md5|digest)|transfer-encoding|(?:repr-)?digest)[ \t]*:)",
    re.IGNORECASE | re.MULTILINE,
)


def decoded(capture: Capture) -> Capture | None:
    """Return None if the capture replays as it is, or if decoding would lose some of it."""
    codings = codings_of(capture.headers)
    is_replayable = capture.headers.get_all("content-encoding") == [ACCEPT_ENCODING]
    if not (codings and capture.body and capture.response_head):
        return None
    if is_replayable and len(codings) == 1:
        return None
    content = decode_body(capture.headers, capture.body)
    if content.error or content.cut:
        return None
    # The prefix is that under which replay tools pass on the headers that they overrule.
    head = _ABOUT_THE_CODED_BODY.sub(b"X-Archive-Orig-", capture.response_head).strip()
    head += b"\r\nContent-Length: %d\r\n\r\n" % len(content.data)
    return replace(
        capture,
        headers=Headers.parse(head.partition(b"\n")[2]),
        response_head=head,
        body=content.data,
        payload_digest=sha1_digest(content.data),
    )
