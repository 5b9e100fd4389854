import gzip
import subprocess
import sys
import zlib
from importlib.util import find_spec

import pytest

from crawlsift.analysis import pdf
from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.capture import Capture
from crawlsift.wire.head import Headers
from tests.support.needs import require

LINE = b"BT /F1 9 Tf 20 700 Td (The river rises in the hills.) Tj ET\n"


def document(drawing, pages=1, other=b"null"):
    packed = zlib.compress(drawing)
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R/Resources 4 0 R>>"
    kids = b" ".join(b"%d 0 R" % (6 + number) for number in range(pages))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, pages),
        b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (len(packed), packed),
        b"<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>",
        other,
        *[page] * pages,
    ]
    numbered = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + numbered + b"trailer <</Root 1 0 R/Info 5 0 R>>\n"


def text_of(body):
    require(find_spec("pypdfium2"), "needs the pdf extra")
    return pdf.PdfReader().read(body, charset=None).text


@pytest.mark.parametrize(
    ("drawing", "cause"),
    [(LINE * 100_000, "over 4 MB of drawing"), (LINE * 20_001, "20,000 pieces of text")],
    ids=["bytes", "pieces"],
)
def test_a_page_past_a_limit_is_refused(drawing, cause):
    with pytest.raises(ValueError, match=cause):
        text_of(document(drawing))


def test_characters_count_over_all_pages(monkeypatch):
    monkeypatch.setattr(pdf, "MOST_CHARACTERS", 100)
    assert text_of(document(LINE, pages=3)).count("river") == 3
    with pytest.raises(ValueError, match="over 100 characters"):
        text_of(document(LINE, pages=4))


def test_the_lines_of_a_map_do_not_count():
    assert text_of(document(b"0 0 1 1 re f\n" * 30_000 + LINE)) == "The river rises in the hills."


def test_a_large_picture_does_not_count():
    picture = b"<</Subtype/Image/Length 5000000>>\nstream\n%s\nendstream" % bytes(5_000_000)
    assert text_of(document(LINE, other=picture)) == "The river rises in the hills."


@pytest.mark.parametrize("coding", ["identity", "gzip"])
@pytest.mark.parametrize(
    "declared", ["binary/octet-stream", "application/force-download", "image/jp2", "text/plain"]
)
def test_a_pdf_under_a_wrong_media_type_is_read(declared, coding):
    require(find_spec("pypdfium2"), "needs the pdf extra")
    body = gzip.compress(document(LINE)) if coding == "gzip" else document(LINE)
    headers = Headers((("content-type", declared), ("content-encoding", coding)))
    capture = Capture(
        record_id="x", url="https://a.test/get", status=200, headers=headers, body=body
    )
    page = analyze_capture(capture).page
    assert (page.media_type, page.text) == ("application/pdf", "The river rises in the hills.")


THREADS = """
import sys
from concurrent.futures import ThreadPoolExecutor
from crawlsift import analyze
sys.setswitchinterval(1e-5)
body = sys.stdin.buffer.read()
def text(n):
    if n % 2:
        return analyze(body, headers={"content-type": "application/pdf"}).text
    return analyze(f"<h1>Mill {n}</h1><p>It stood <a href=/{n}>here</a> for {n} years.").text
with ThreadPoolExecutor(8) as threads:
    texts = list(threads.map(text, range(120)))
assert texts == list(map(text, range(120))) and "river" in texts[1], texts[:2]
"""


def test_threads_get_what_one_thread_gets():
    """In a process of its own, as a fault in PDFium ends it."""
    require(find_spec("pypdfium2"), "needs the pdf extra")
    subprocess.run([sys.executable, "-c", THREADS], input=document(LINE, pages=6), check=True)


@pytest.mark.parametrize(
    ("line", "information", "expected"),
    [
        (
            b"The river, 2019",
            b"/Title(The River)/Author(Ann Miller and Bo Berg)/CreationDate(D:20190806+02'00')",
            ("The River", "Ann Miller; Bo Berg", "2019-08-06"),
        ),
        (
            b"The river, 1931",
            b"/Title(Microsoft Word - a.doc)/Author(Windows User)/CreationDate(D:20190806144000Z)",
            (None, None, None),
        ),
        (b"The river", b"/Author(amiller2)/CreationDate(D:19700101000000Z)", (None, None, None)),
    ],
    ids=["sound", "by programs", "placeholders"],
)
def test_its_own_metadata_counts_where_it_is_sound(line, information, expected):
    require(find_spec("pypdfium2"), "needs the pdf extra")
    body = document(b"BT /F1 9 Tf 20 700 Td (%s) Tj ET" % line, other=b"<<%s>>" % information)
    headers = Headers((("content-type", "application/pdf"),))
    capture = Capture(
        record_id="x", url="https://a.test/a.pdf", status=200, headers=headers, body=body
    )
    page = analyze_capture(capture).page
    assert (page.headline, page.author, page.date) == expected
