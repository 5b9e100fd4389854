"""What WARC lets other tools write: segments, other methods, and records that were changed."""

import itertools

import pytest

from crawlsift import audit
from crawlsift.warc.digests import sha1_digest
from crawlsift.warc.sources import InputFile
from tests.support.archives import gzipped, page_records, read_all, warc_record
from tests.support.running import exported, invoke
from tests.support.server import PROSE, html, page, reply

URL, BODY = "http://a.test/long", html().encode()


def write(path, records):
    path.write_bytes(b"".join(gzipped(records)))
    return path


def audited(tmp_path, *paths):
    pages = audit(paths or tmp_path / "in", collection=tmp_path / "c", workers=0)
    return list(pages), [entry["message"] for entry in pages.summary["damage"]]


def segments(total=None):
    block = page()
    parts = block[:20], block[20:300], block[300:]
    fields = [
        {"WARC_Record_ID": "<urn:x:1>", "WARC_Payload_Digest": sha1_digest(BODY)},
        {"kind": "continuation", "WARC_Segment_Origin_ID": "<urn:x:1>"},
        {"kind": "continuation", "WARC_Segment_Origin_ID": "<urn:x:1>"},
    ]
    fields[2]["WARC_Segment_Total_Length"] = total or len(block)
    return [
        warc_record(URL, part, WARC_Segment_Number=n, WARC_Block_Digest=sha1_digest(part), **more)
        for n, (part, more) in enumerate(zip(parts, fields, strict=True), 1)
    ]


def test_segments_are_joined_in_any_order():
    for order in itertools.permutations([*segments(), *page_records(1)]):
        captures = {capture.url: capture for capture in read_all(b"".join(order))}
        assert (len(captures), captures[URL].body, captures[URL].failure) == (2, BODY, None)


@pytest.mark.parametrize(
    ("records", "fault"),
    [
        (segments()[:2], "lacks its segment 3"),
        (segments()[::2], "lacks its segment 2"),
        (segments()[1:], "lacks its segment 1"),
        (segments(total=7), "but claims 7"),
        ([each.replace(b"river", b"rover") for each in segments()], "digest in segment"),
    ],
)
def test_a_fault_in_the_segments_is_damage(records, fault):
    damage, *rest = read_all(b"".join(records))
    assert fault in damage.message
    assert all(item.failure for item in rest if hasattr(item, "url"))


def test_segments_in_several_files_make_one_page_for_every_output(tmp_path):
    files = [write(tmp_path / f"{n}.warc.gz", [r]) for n, r in zip("bca", segments(), strict=True)]
    (lacking,), damage = audited(tmp_path, files[0])
    assert (lacking.ok, len(damage)) == (False, 1)
    (found,), damage = audited(tmp_path, *files)
    assert (found.ok, found.text, damage) == (True, PROSE, [])
    assert PROSE[-30:] in exported(tmp_path / "c", "--markdown")[0]["markdown"]
    invoke("export", tmp_path / "c", "-o", tmp_path / "out.warc.gz")
    assert [capture.body for capture in InputFile(tmp_path / "out.warc.gz").read()] == [BODY]
    assert PROSE[-30:] in invoke("check", *files).stdout


def exchange(number, method, answer, link, field=b""):
    date = f"2020-01-0{number}T00:00:00Z"
    ids = [f"<urn:request:{number}>", f"<urn:response:{number}>"]
    links = [{"WARC_Concurrent_To": ids[1 - n]} if link == n else {} for n in (0, 1)]
    asked = method + b" /long HTTP/1.1\r\n" + field + b"\r\n"
    return [
        warc_record(URL, asked, "request", date, WARC_Record_ID=ids[0], **links[0]),
        warc_record(URL, answer, "response", date, WARC_Record_ID=ids[1], **links[1]),
    ]


LAYOUTS = {
    "before": lambda pairs: [record for pair in pairs for record in pair],
    "after": lambda pairs: [record for pair in pairs for record in pair[::-1]],
    "far before": lambda pairs: [a for a, _ in pairs] + page_records(15) + [b for _, b in pairs],
    "far after": lambda pairs: [b for _, b in pairs] + page_records(15) + [a for a, _ in pairs],
    "together before": lambda pairs: [a for a, _ in pairs] + [b for _, b in pairs],
    "together after": lambda pairs: [b for _, b in pairs] + [a for a, _ in pairs],
}


def exchanges(link):
    part = reply(BODY[:99], 206, Content_Range=f"bytes 0-98/{len(BODY)}")
    return [
        exchange(1, b"GET", page(title="Article"), link),
        exchange(2, b"HEAD", page()[: -len(BODY)], link),
        exchange(3, b"POST", page(title="Thanks"), link),
        exchange(4, b"OPTIONS", reply(), link),
        exchange(5, b"GET", part, link, b"Range: bytes=0-98\r\n"),
    ]


@pytest.mark.parametrize("link", [0, 1, None], ids=["request names", "response names", "neither"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_request_is_found_wherever_it_lies(layout, link):
    captures = read_all(b"".join(LAYOUTS[layout](exchanges(link))))
    told = [(each.method, each.key == URL) for each in captures if each.url == URL]
    assert told == [("GET", True), *((m, False) for m in ("HEAD", "POST", "OPTIONS", "GET"))]


def test_the_get_stays_the_pages_latest_capture(tmp_path):
    warc = write(tmp_path / "a.warc.gz", LAYOUTS["before"](exchanges(None)))
    (found,), _ = audited(tmp_path, warc)
    assert (found.ok, found.title) == (True, "Article")
    assert [record["title"] for record in exported(tmp_path / "c", "--markdown")] == ["Article"]
    invoke("export", tmp_path / "c", "-o", tmp_path / "out.warc.gz")
    assert [b"Article" in each.body for each in InputFile(tmp_path / "out.warc.gz").read()] == [
        True
    ]


def test_a_page_that_is_a_revisit_of_the_answer_to_a_post_is_a_page(tmp_path):
    revisit = warc_record(URL, reply(), "revisit", "2021", WARC_Payload_Digest=sha1_digest(BODY))
    warc = write(tmp_path / "a.warc.gz", [*exchange(1, b"POST", page(), 0), revisit])
    (found,), _ = audited(tmp_path, warc)
    assert (found.ok, found.text) == (True, PROSE)


def test_a_range_that_holds_everything_is_the_page():
    whole = reply(BODY, 206, Content_Range=f"bytes 0-{len(BODY) - 1}/{len(BODY)}")
    (capture,) = read_all(b"".join(exchange(1, b"GET", whole, 0, b"Range: bytes=0-\r\n")))
    assert (capture.key, capture.is_side_answer) == (URL, False)


def test_folded_and_repeated_fields_and_other_types_of_record():
    fields = {
        "Content_Type": "application/http;\r\n\tmsgtype=response",
        "warc_concurrent_to": "<a>",
    }
    resource = warc_record(f"\r\n {URL}", page(), "Resource", WARC_Concurrent_To="<b>", **fields)
    others = [warc_record(URL, b"text", kind) for kind in ("conversion", "not-yet-invented")]
    (capture,) = read_all(b"".join([resource, *others]))
    assert (capture.url, capture.status, capture.body) == (URL, 200, BODY)


def test_a_changed_page_is_neither_ok_nor_exported_nor_lent_to_a_revisit(tmp_path):
    digest = {"WARC_Payload_Digest": sha1_digest(BODY)}
    changed = warc_record(URL, page().replace(b"river", b"rover", 1), **digest)
    revisit = warc_record(URL, reply(), "revisit", "2021-01-01T00:00:00Z", **digest)
    warc = write(tmp_path / "a.warc.gz", [changed, revisit])
    invoke("audit", warc, "-c", tmp_path / "c", "--workers", 0, status=4)
    records = exported(tmp_path / "c", "--all")
    assert [(each["ok"], each["reason"]) for each in records] == [
        (False, "damaged"),
        (False, "original_missing"),
    ]
    assert invoke("check", warc, status=4).stdout.startswith("not ok")
    invoke("export", tmp_path / "c", "--all", "-o", tmp_path / "out.warc")
    assert b"rover" not in (tmp_path / "out.warc").read_bytes()
