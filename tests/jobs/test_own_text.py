"""Duplicates and exports go by a page's own text, apart from what its site repeats."""

import random

import pytest

from crawlsift import audit
from tests.support.archives import warc_record
from tests.support.prose import prose
from tests.support.running import exported, invoke, printed, run_crawl
from tests.support.server import reply

PITCH = "Our reporters have walked this valley for forty years, and know each of its weirs by name."
WARNING = "Made in a bakery that also handles peanuts, sesame and milk, and unsafe with an allergy."


def page(title, *paragraphs, extra=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return reply(f"<title>{title}</title><article>{body}{extra}</article>")


def story(name):
    return [prose((name, number)) for number in range(5)]


def audited(folder, pages, seed=0, store=None):
    records = [
        warc_record(url, answer, date=f"2020-01-01T00:{number // 60:02}:{number % 60:02}Z")
        for number, (url, answer) in enumerate(pages.items())
    ]
    random.Random(seed).shuffle(records)
    (folder / "a.warc").write_bytes(b"".join(records))
    list(audit(folder / "a.warc", collection=folder / "c", workers=0, store=store))
    return folder / "c"


def test_decisions_that_differ_in_a_name_and_a_word_are_exported_whole(tmp_path):
    names = ("Okafor", "Lindqvist", "Marsh", "Petrov", "Duarte", "Whitlock")
    findings = [
        f"The appeal of {name} is {('allowed', 'dismissed')[len(name) % 2]}." for name in names
    ]
    texts = [[*story("law"), f"{prose('end')} {finding}", *story("costs")] for finding in findings]
    pages = {f"http://a.test/{n}": page("Decision", *text) for n, text in enumerate(texts)}
    records = exported(audited(tmp_path, pages))
    assert {record["text"] for record in records} == set(map("\n\n".join, texts))


def test_copies_on_a_host_each_are_found(tmp_path):
    originals = {f"http://a.test/{n}": page(f"Story {n} | A", *story(n), PITCH) for n in range(10)}
    copies = {
        f"http://copy{n}.test/x": page(f"Story {n} | Post {n}", *story(n), f"Read Post {n} daily.")
        for n in range(10)
    }
    assert {r["url"] for r in exported(audited(tmp_path, originals | copies))} == set(originals)


@pytest.mark.parametrize("seed", range(2))
def test_the_frames_of_two_sites_are_set_aside_in_any_order(tmp_path, seed, store):
    def copy(n, *update):
        byline = f"Passed on to us by reader number {n}, with our thanks."
        return page(f"Post - Story {n}", byline, *story(n), *update, prose("pitch", 6))

    originals = {f"http://a.test/{n}": page(f"Story {n} | A", *story(n), PITCH) for n in range(10)}
    copies = {f"http://b.test/{n}": copy(n) for n in range(9)}
    updated = {"http://b.test/9": copy(9, "The council has since withdrawn all of this.")}
    records = exported(audited(tmp_path, originals | copies | updated, seed, store))
    assert {record["url"] for record in records} == {*originals, *updated}


@pytest.mark.parametrize("caption", ["A leaf of the parish register.", prose("catalogue", 12)])
@pytest.mark.parametrize(
    "picture",
    [
        '<img src="/iiif/f{:04}/full/800,/0/default.jpg">',
        '<img src="/comics/2024/{:02}/06/30.png">',
        '<img src="/image.php?id={}">',
        '<img src="/blank.gif" data-src="/vol{}/scans/0001.png">',
    ],
)
def test_pages_that_differ_in_a_picture_are_all_exported(tmp_path, caption, picture):
    def scan(number, request):
        counter = f'<img src="/logo.png?t={1700000000 + request}">'
        return page("Register", caption, extra=picture.format(number) + counter)

    scans = {f"http://a.test/{'abcdefgh'[n]}": scan(n, n) for n in range(8)}
    collection = audited(tmp_path, scans | {"http://a.test/a?again": scan(0, 9)})
    assert {record["url"] for record in exported(collection)} == set(scans)


def test_equal_pages_of_two_volumes_show_other_scans(serve, tmp_path):
    leaf = page("Register", "A leaf of the parish register.", extra='<img src="scans/0001.png">')
    site = serve({"/vol1/1.html": leaf, "/vol2/1.html": leaf})
    run_crawl(*(site.origin + path for path in site.routes), collection=tmp_path)
    assert len(exported(tmp_path)) == 2


def test_furniture_goes_with_a_note_and_comes_back_on_request(tmp_path):
    texts = {
        f"http://a.test/{n}": [prose(n), *[WARNING] * (n < 12), *story(n), PITCH] for n in range(30)
    }
    collection = audited(tmp_path, {url: page(url[-2:], *text) for url, text in texts.items()})
    records = exported(collection, "--markdown")
    assert {r["url"]: r["text"].split("\n\n") for r in records} == {
        url: text[:-1] for url, text in texts.items()
    }
    assert {note for r in records for note in r["notes"]} == {
        f"left out, as repeated on this site: {PITCH[:79]}…"
    }
    assert not any(PITCH in record["markdown"] for record in records)

    whole = exported(collection, "--markdown", "--keep-repeated")
    assert {r["url"]: r["text"].split("\n\n") for r in whole} == texts
    assert all(PITCH in record["markdown"] and not record["notes"] for record in whole)
    invoke("export", collection, "--keep-repeated", "--format=text", "-o", tmp_path / "texts")
    assert sum(PITCH in f.read_text() for f in (tmp_path / "texts").rglob("*.txt")) == 30

    [report] = printed("report", collection, "--json")
    assert report["repeated_blocks"] == [
        {"site": "http://a.test/", "text": PITCH, "pages": 30, "sampled": 30}
    ]
    for name in ("report.html", "repeated-blocks.csv"):
        assert PITCH in (collection / "reports" / name).read_text("utf-8")
