import base64
import gzip
import hashlib
import shutil
import subprocess

import pytest

from crawlsift.capture import Capture
from crawlsift.warc import records
from crawlsift.warc.digests import sha1_digest
from crawlsift.warc.sources import InputFile
from crawlsift.warc.unpacking import Damage
from tests.support.archives import read_all, warc_record
from tests.support.needs import require
from tests.support.server import chunked, html, page, reply

URL, BODY = "http://a.test/", html().encode()
SPELLINGS = {
    "hex": bytes.hex,
    "base32": lambda raw: base64.b32encode(raw).decode(),
    "bare base32": lambda raw: base64.b32encode(raw).decode().lower().rstrip("="),
    "base64": lambda raw: base64.b64encode(raw).decode(),
    "base64url": lambda raw: base64.urlsafe_b64encode(raw).decode().rstrip("="),
}
LABELS = {
    "md5": "MD5:",
    "sha1": "urn:sha1:",
    "sha224": "sha224:",
    "sha256": "SHA-256:",
    "sha384": "sha2-384:",
    "sha512": "sha512:",
    "sha3_256": "sha3-256:",
    "blake2b": "blake2b:",
}


def faults(data):
    return [item.message for item in read_all(data) if isinstance(item, Damage)]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_changed_byte_fails_any_digest(spelling):
    for algorithm, label in LABELS.items():
        for part, covered in (("Payload", BODY), ("Block", page())):
            digest = label + SPELLINGS[spelling](hashlib.new(algorithm, covered).digest())
            record = warc_record(URL, page(), **{f"WARC_{part}_Digest": digest})
            (sound,) = read_all(record)
            assert (sound.notes, sound.failure) == ((), None)
            damage, changed = read_all(record.replace(b"river", b"rover", 1))
            assert damage.message == f"the record of {URL} fails its {part.lower()} digest"
            assert changed.failure.reason == "damaged"


@pytest.mark.parametrize("algorithm", ["md5", "sha1", "sha256"])
def test_a_digest_without_a_label_is_known_by_its_length(algorithm):
    record = warc_record(URL, page(), WARC_Payload_Digest=hashlib.new(algorithm, BODY).hexdigest())
    assert (len(faults(record)), len(faults(record.replace(b"river", b"rover")))) == (0, 1)


def test_a_sound_payload_does_not_vouch_for_the_header():
    digests = {"WARC_Payload_Digest": sha1_digest(BODY), "WARC_Block_Digest": sha1_digest(page())}
    assert faults(warc_record(URL, page(), **digests).replace(b" 200 ", b" 203 "))


@pytest.mark.parametrize("kind", ["request", "metadata", "conversion", "resource", "warcinfo"])
def test_records_of_every_type_are_checked(kind):
    for field in ("WARC_Block_Digest", "WARC_Payload_Digest"):
        record = warc_record(URL, b"river", kind, **{field: sha1_digest(b"river")})
        assert (len(faults(record)), len(faults(record.replace(b"river", b"rover")))) == (0, 1)


@pytest.mark.parametrize(
    ("block", "fields", "note"),
    [
        (reply(gzip.compress(BODY), Content_Encoding="gzip"), {}, "covers the decoded body"),
        (page()[:-50], {"WARC_Truncated": "length"}, "what was cut off"),
        (page(), {"WARC_Payload_Digest": sha1_digest(page())}, "covers the header too"),
        (page(), {"WARC_Payload_Digest": "xxh3:0123456789abcdef"}, "unknown algorithm"),
        (reply(), {"kind": "revisit", "WARC_Block_Digest": sha1_digest(page())}, "left out"),
    ],
    ids=["decoded", "cut", "header", "unknown", "revisit"],
)
def test_conventions_are_noted_and_raise_no_alarm(block, fields, note):
    fields = {"WARC_Payload_Digest": sha1_digest(BODY)} | fields
    (capture,) = read_all(warc_record(URL, block, **fields))
    assert capture.failure is None
    assert note in capture.notes[0]


def test_a_record_too_large_to_hold_is_checked_to_its_end(monkeypatch):
    monkeypatch.setattr(records, "MAX_BLOCK_SIZE", 2**17)
    body = bytes(2**18) + b"river"
    for field, covered in (("WARC_Payload_Digest", body), ("WARC_Block_Digest", reply(body))):
        record = warc_record(URL, reply(body), **{field: sha1_digest(covered)})
        assert (len(faults(record)), len(faults(record.replace(b"river", b"rover")))) == (0, 1)


def test_what_wget_writes_is_sound(serve, tmp_path):
    require(shutil.which("wget"), "wget is not installed")
    packed = reply(gzip.compress(BODY), Content_Encoding="gzip")
    site = serve({"/": page(), "/chunks": chunked(BODY, 50), "/packed": packed})
    urls = [site.url.rstrip("/") + path for path in ("/", "/chunks", "/packed")]
    wget = ["wget", "-q", "--no-proxy", "--no-config", "-O", "body", *urls]
    subprocess.run([*wget, "--warc-file=a", "--warc-cdx"], cwd=tmp_path, check=True)
    subprocess.run([*wget, "--warc-file=b", "--warc-dedup=a.cdx"], cwd=tmp_path, check=True)
    items = [item for name in "ab" for item in InputFile(tmp_path / f"{name}.warc.gz").read()]
    assert [type(item) for item in items] == [Capture] * 6
    assert [item.is_revisit for item in items] == [False] * 3 + [True] * 3
