"""A workbook written out by hand, in the less usual ways that the standard allows."""

import io
import zipfile

SHEET, STRINGS = "xl/Sheet.xml", "xl/strings.xml"


def _relations(**targets):
    relations = (f'<Relationship Id="{k}" Type="t/{k}" Target="{v}"/>' for k, v in targets.items())
    return f"<Relationships>{''.join(relations)}</Relationships>".encode()


PARTS = {
    "_rels/.rels": _relations(officeDocument="xl/book.xml"),
    "xl/_rels/book.xml.rels": _relations(worksheet="/xl/sheet.xml", sharedStrings="strings.xml"),
    "xl/_rels/Sheet.xml.rels": _relations(hyperlink="https://c.test/"),
    "xl/book.xml": b'<book xmlns:r="r"><sheet name="A" r:id="worksheet"/></book>',
    STRINGS: b"<sst><si><r><t>a.</t></r><r><t>test_x000D_</t></r><rPh><t>x</t></rPh></si></sst>",
    SHEET: b"""<x:sheet xmlns:x="x" xmlns:r="r">
        <x:row><x:c/><x:c t="s"><x:v>0</x:v></x:c></x:row>
        <x:row r="1048575"><x:c r="B1048575"><x:is><x:t>b.test</x:t></x:is></x:c></x:row>
        <x:hyperlink ref="B1048576:C1048576" r:id="hyperlink"/></x:sheet>""",
}


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()
