import io
from urllib.parse import unquote

import pytest
from openpyxl import Workbook

from crawlsift import UsageError
from crawlsift.options.domain_lists import domain_list
from crawlsift.options.seed_files import gather_seeds
from crawlsift.options.url_lists import list_entries
from crawlsift.seeds import parse_seeds
from tests.support.running import run_command
from tests.support.server import page
from tests.support.workbooks import PARTS, SHEET, STRINGS, zipped

A, B = "https://a.test/", "https://xn--bcher-kva.test/x"


def read(content, name="seeds"):
    content = content.encode() if isinstance(content, str) else content
    seeds = parse_seeds(list_entries(name, content))
    return list(seeds.urls), [f"{bad.where}: {bad.cause}" for bad in seeds.bad]


def workbook(links=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    for cell, target in dict(links).items():
        book.worksheets[0][cell].hyperlink = target
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "a.test\nbücher.test/x",
        "My sites\n\nURL\n  HTTPS://A.TEST \n\n'bücher.test/x'\na.test/#top\n",
        "# list, 2026\na.test\t# first, best\n\tbücher.test/x # second",
        "- a.test\n2. [Books](https://bücher.test/x)",
        "a.test,\nbücher.test/x",
        "https://a.test/,Shop\nhttps://bücher.test/x,Books",
        "Shop;a.test\nBooks;bücher.test/x",
        "sep=;\nname;address\nShop;a.test\nBooks;bücher.test/x",
        "Links for 2026,,\n,,\nName,E-mail,Website\nA,j.doe@a.test,a.test\n,,\nB,,bücher.test/x",
        "#\tUser\tPrice\tPlace\n#1\tj.doe\t1.5\ta.test/\n#2\tm.roe\t1.2.2026\tbücher.test/x",
        'url,notes\na.test,"see\nhttps://c.test/"\nbücher.test/x,big, old\nurl,notes',
        "URL,Archived URL\na.test,https://w.test/1\nbücher.test/x,https://w.test/2",
        "old url,seed\nc.test,a.test\nd.test,bücher.test/x",
        "名前,住所\nA,a.test\nB,bücher.test/x",
        "| name | url |\n| A | a.test |\n| B | bücher.test/x |",
        "name,url\nIssue #3,a.test\n# Off,c.test\nB,bücher.test/x",
    ],
)
def test_every_layout_gives_the_clean_list(text):
    assert read(text) == ([A, B], [])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encodings_and_line_ends(encoding, line_end):
    lines = ["Name;URL", "Café;a.test", "B;bücher.test/x", "C;none"]
    assert read(line_end.join(lines).encode(encoding)) == ([A, B], ["seeds, line 4: is not a URL"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.txt", "{0}\n{1}"),
        ("s.csv", 'url,n\n"{0}",1\n"{1}",2'),
        ("s.csv", "url\n{0}\n{1}"),
        ("s.csv", "url;n\n{0};1\n{1};2"),
    ],
)
def test_commas_inside_urls_stay(name, text):
    urls = ["https://a.test/7,1,x.html", "https://a.test/7,2,y.html"]
    assert read(text.format(*urls), name) == (urls, [])


def test_a_path_parameter_is_no_column():
    assert read(f"{A}x;v=1", "s.csv") == ([f"{A}x;v=1"], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("j.doe@a.test", "is not a URL"),
        ("1.5", "is not a URL"),
        ("https://a.test/x the shop", "holds a space"),
        ("https://c.test/,https://d.test/", "holds more than a URL"),
        ("https://www,c.test/", "is not a valid URL"),
        ("https://https://c.test/", "has two schemes"),
        (A + "x" * 9000, "is longer than 8,192"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_costs_only_itself(line, cause):
    urls, [bad] = read(f"a.test\n{line}\nbücher.test/x")
    assert (urls, bad.startswith(f"seeds, line 2: {cause}")) == ([A, B], True)


def test_a_mistyped_first_line_is_no_title():
    assert read("htp:/c.test\na.test")[1] == ["seeds, line 1: is not an http or https URL"]


def test_rows_of_a_table_that_cannot_be_used_are_named():
    urls, bad = read("name,url\nA,a.test\nB,\nC,c.test/1,2\nD,a.test/my file.pdf")
    assert urls == [A, f"{A}my%20file.pdf"]
    assert bad[0] == "seeds, line 3: has no URL in column 2 ('url')"
    assert bad[1].startswith("seeds, line 4: is in a row with more cells")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "old url,new url\na.test,b.test",
            r"line 2: .* 1 \('old url'\) and column 2 \('new url'\)",
        ),
        ("a.test, b.test, c.test", "line 1: there are URLs in column 1 and column 2 and column 3"),
        ("a.test/x,1\nb.test/y,2", "line 1: is the ',' in 'a.test/x,1' part of the URL"),
        ('url,note\na.test,"open\nb.test,x', "line 2: a quotation mark is not closed"),
        (b"\xd0\xcf\x11\xe0", "old or encrypted Office file"),
        (b"PK\x03\x04cut", "damaged workbook"),
        (workbook(one=[["a.test"]], two=[["b.test"]]), "sheets 'one' and 'two'"),
        (workbook(one=[["nothing"]]), "no visible sheet holds a URL"),
    ],
    ids=range(8),
)
def test_nothing_is_guessed(content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


def test_a_workbook_with_hyperlinks():
    rows = [
        ["Sites to keep"],
        [],
        ["No.", "Contact", "Link"],
        [1, "x@a.test", "The shop"],
        [2.5, None, '=HYPERLINK("https://bücher.test/x","Books")'],
        [3, None, "https://typed-over.test/"],
        [4, None, "ask Ann"],
    ]
    links = {"C4": A, "B4": "mailto:x@a.test", "C6": "https://stale.test/"}
    assert read(workbook(links, list=rows, notes=[["Hello"]], hidden=[["c.test"]])) == (
        [A, B, "https://typed-over.test/"],
        ["seeds, sheet 'list', row 7: is not a URL"],
    )


def test_the_sheet_called_seeds_wins():
    assert read(workbook(blocked=[["c.test"]], Seeds=[["a.test"]])) == ([A], [])


def test_a_workbook_in_the_rarer_spellings_of_the_standard():
    assert read(zipped(PARTS)) == ([A, "https://b.test/", "https://c.test/"], [])


def test_a_workbook_may_name_a_table_of_strings_that_it_lacks():
    sheet = b"<sheet><row><c><is><t>b.test</t></is></c></row></sheet>"
    parts = {name: part for name, part in PARTS.items() if name != STRINGS}
    assert read(zipped(parts | {SHEET: sheet})) == (["https://b.test/"], [])


def test_a_password_is_not_repeated():
    [bad] = parse_seeds([("here", "ftp://ann:hunter2@a.test/")]).bad
    assert str(bad) == "here: 'ftp://a.test/' is not an http or https URL"


def test_a_workbook_on_standard_input(serve, tmp_path):
    site = serve({"/a": page()})
    (book := tmp_path / "mes données.xlsx").write_bytes(workbook(s=[["A", f"{site.url}a"]]))
    with book.open("rb") as file:
        flags = ("--scope-type", "page", "--delay", 0, "--workers", 0)
        result = run_command(
            "crawl", "--seed-file", "-", "-c", tmp_path / "été 1", *flags, stdin=file
        )
    assert (result.returncode, site.targets) == (0, ["/a"]), result.stderr


@pytest.mark.parametrize(
    "content",
    [
        b"a.org\nwww.b.org\n",
        b"# hosts\r0.0.0.0 a.org\r127.0.0.1\tb.org # bad",
        b"! blocked\n||a.org^\n*.B.org.\n",
        "rank;domain\n1;a.org\n2;https://www.b.org/x".encode("utf-16"),
        workbook(s=[["Domain"], ["a.org"], ["b.org"]]),
    ],
    ids=range(5),
)
def test_domain_lists(tmp_path, content):
    (tmp_path / "list").write_bytes(content)
    assert domain_list(tmp_path / "list") == {"a.org", "b.org"}


def test_a_line_that_is_no_domain_is_named(tmp_path):
    (tmp_path / "list").write_text("a.org\nann@b.org\nc.org")
    with pytest.raises(UsageError, match=r"line 2: 'ann@b\.org' is not a domain"):
        domain_list(tmp_path / "list")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Название;URL\nБиблиотека;https://a.test/книги"),
        ("shift_jis", "名前,住所\n図書館,https://a.test/日本語"),
        ("gbk", "名称,网址\n图书馆,https://a.test/新闻"),
        ("cp1252", "https://a.test/fête"),
        ("cp1252", "https://a.test/ø"),
    ],
)
def test_a_list_in_a_legacy_encoding_gives_the_urls_that_were_typed(encoding, text):
    urls, bad = read(text.encode(encoding))
    assert (list(map(unquote, urls)), bad) == ([text[text.index("https") :]], [])


@pytest.mark.parametrize(
    "text",
    [
        "#MeToo archive,https://a.test/",
        "name,url\n#MeToo archive,https://a.test/\n# Dropped,https://b.test/",
        "#tag;url\n#MeToo archive;https://a.test/\n#just a note, and more",
        "https://a.test/,kept\n#https://b.test/,dropped\n# https://c.test/,dropped",
    ],
)
def test_a_name_may_begin_like_a_comment(tmp_path, text):
    (tmp_path / "seeds.csv").write_text(text)
    seeds = gather_seeds([], [tmp_path / "seeds.csv"], ())
    assert (seeds.urls, seeds.bad) == (("https://a.test/",), ())
