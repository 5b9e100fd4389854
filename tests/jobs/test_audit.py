import json
import shutil
import time
import zipfile

import pytest

from crawlsift import CrawlsiftError, audit
from crawlsift.store.collection import is_collection
from crawlsift.warc.digests import sha1_digest
from tests.support.archives import gzipped, page_records, warc_record
from tests.support.running import exported, invoke, run_command, run_crawl, start_command
from tests.support.server import PROSE, html, page, redirect, reply


def write(path, records):
    path.write_bytes(b"".join(gzipped(records)))
    return path


def test_a_folder_of_mixed_files(tmp_path):
    first, second, third = page_records(3)
    folder = tmp_path / "old crawls ü"
    (folder / "deep").mkdir(parents=True)
    write(folder / "a.WARC.GZ", [first])
    (folder / "deep/b.warc").write_bytes(second)
    with zipfile.ZipFile(folder / "c.wacz", "w") as wacz:
        wacz.writestr("archive/data.warc.gz", gzipped([third])[0])
    (folder / "saved.htm").write_text(html(title="Saved"))
    (folder / "notes.txt").write_text("not an input")
    pages = {found.title: found for found in audit(folder)}
    assert set(pages) == {"River 0", "River 1", "River 2", "Saved"}
    assert pages["River 2"].warc.file.endswith("c.wacz!archive/data.warc.gz")
    assert pages["Saved"].url == (folder / "saved.htm").as_uri()


def test_only_pages_are_yielded_and_everything_is_recorded(tmp_path):
    responses = {
        "page": page(),
        "old": redirect("/page"),
        "a.png": reply(b"\x89PNG", media_type="image/png"),
        "missing.css": reply(html(), 404),
        "robots.txt": reply(html(), 404),
    }
    records = [warc_record(f"http://a.test/{name}", block) for name, block in responses.items()]
    records.append(warc_record("dns:a.test", b"a.test. IN A 192.0.2.1"))
    pages = audit(write(tmp_path / "a.warc.gz", records), collection=tmp_path / "c")
    assert [found.url for found in pages] == ["http://a.test/page"]
    roles = [record["role"] for record in exported(tmp_path / "c", "--all")]
    assert roles == ["page", "page", "asset", "asset", "robots"]
    assert (pages.summary["assets"], pages.summary["broken_files"]) == (1, 1)


def test_revisits_get_the_verdict_of_an_original_that_is_read_later(tmp_path):
    digest, later = sha1_digest(html().encode()), "2021-01-01T00:00:00Z"
    same = {"kind": "revisit", "date": later, "WARC_Truncated": "length"}
    revisits = [
        warc_record("http://a.test/copy", reply(), WARC_Payload_Digest=digest, **same),
        warc_record("http://a.test/", reply(status=304), date=later),
        warc_record("http://a.test/lost", b"", WARC_Payload_Digest=sha1_digest(b"?"), **same),
    ]
    write(tmp_path / "1.warc.gz", revisits)
    write(tmp_path / "2.warc.gz", [warc_record("http://a.test/", page())])
    _, copy, not_modified, lost = audit(tmp_path, workers=0)
    for found in (copy, not_modified):
        assert (found.outcome, found.ok, found.text, found.problems) == (
            "unchanged",
            True,
            PROSE,
            (),
        )
    assert (lost.outcome, lost.ok, lost.reason) == ("unchanged", False, "original_missing")


def test_the_default_export_goes_by_capture_date(tmp_path):
    def captured(name, year, block):
        return warc_record(f"http://a.test/{name}", block, date=f"{year}-01-01T00:00:00Z")

    records = [
        captured("edited", 2022, page(title="New")),
        captured("edited", 2020, page(title="Old")),
        captured("down", 2020, page(title="Still good")),
        captured("down", 2021, reply(html(), 503)),
        captured("gone", 2021, reply(html(), 410)),
        captured("gone", 2020, page()),
    ]
    list(audit(write(tmp_path / "a.warc.gz", records), collection=tmp_path / "c"))
    assert [record["title"] for record in exported(tmp_path / "c")] == ["New", "Still good"]
    assert [record["status"] for record in exported(tmp_path / "c", "--latest")] == [200, 503, 410]
    assert len(exported(tmp_path / "c", "--all")) == 6


def test_damage_is_reported_with_file_and_offset_on_every_run(tmp_path):
    first, second, third = gzipped(page_records(3))
    (tmp_path / "cut.warc.gz").write_bytes(first + second[:-100] + third)
    for _ in range(2):
        result = run_command(
            "audit", "cut.warc.gz", "absent.warc", "-c", "c", "--json", cwd=tmp_path
        )
        summary = json.loads(result.stdout)
        assert (result.returncode, summary["ok"]) == (4, 2)
        assert [(entry["file"], entry["offset"]) for entry in summary["damage"]] == [
            (str(tmp_path / "cut.warc.gz"), len(first)),
            (str(tmp_path / "absent.warc"), 0),
        ]


@pytest.mark.parametrize("content", [b"", b"just some text", b"PK\3\4 cut short"])
def test_no_readable_input_is_a_failure(tmp_path, content):
    (tmp_path / "a.warc").write_bytes(content)
    invoke("audit", tmp_path / "a.warc", "-c", tmp_path / "c", status=1)
    with pytest.raises(CrawlsiftError, match=r"no input could be read.*a\.warc"):
        list(audit(tmp_path / "a.warc"))


def test_a_killed_audit_goes_on_where_it_was(tmp_path):
    warc, collection = write(tmp_path / "a.warc.gz", page_records(1500)), tmp_path / "c"
    with start_command("audit", warc, "-c", collection, "--workers", 1) as process:
        while not (is_collection(collection) and exported(collection)) and process.poll() is None:
            time.sleep(0.2)
        process.kill()
    done = len(exported(collection, "--all"))
    assert len(list(audit(warc, collection=collection, workers=0))) == 1500 - done
    assert len(exported(collection, "--all")) == 1500


def test_a_file_that_grew_is_read_again_and_ids_stay(tmp_path):
    warc = write(tmp_path / "a.warc.gz", page_records(2))
    before = [found.id for found in audit(warc, collection=tmp_path / "c")]
    write(warc, page_records(3))
    assert [found.id for found in audit(warc, collection=tmp_path / "c")][:2] == before
    assert len(exported(tmp_path / "c", "--all")) == 3


def test_a_collection_is_scored_again_in_place_even_after_a_move(serve, tmp_path):
    site = serve({"/": page("/a", "/b", body='<img src="/x">'), "/a": redirect("/"), "/x": page()})
    run_crawl(site.url, collection=tmp_path / "c")
    before = exported(tmp_path / "c", "--all")
    for name in ("c", "moved"):
        shutil.move(tmp_path / "c", tmp_path / name)
        result = run_command("audit", tmp_path / name)
        assert (result.returncode, "2 pages" in result.stderr) == (0, True)
        assert exported(tmp_path / name, "--all") == before


def test_all_real_archives_are_audited_without_a_broken_analysis(conformance):
    pages = audit(conformance / "warc")
    assert sum(found.ok and bool(found.text) for found in pages) > 150
    assert "analysis" not in pages.summary["failed"]
