"""A data set laid out like Webis-Web-Archive-17, with labels like those of Webis-Web-Errors-19.

That is a folder ``pages/NNNNNN/`` per page, and a table of annotations. The names of the files
and columns are not documented, so files are found by extension, and columns by a word in their
header unless a mapping is given.
"""

import csv
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from publicsuffixlist import PublicSuffixList

from crawlsift.capture import Capture
from crawlsift.warc.captures import read_captures
from training.problems.corpus import Sample

_HEADER_WORDS = {
    "error": "error",
    "captcha": "captcha",
    "popup": "pop",
    "adult": "porn",
    "ads": r"advert|\bads\b",
    "truncated": "cut",
    "unrendered": "load",
    "id": r"\bid\b|^page$",
}
_SEVERITIES = {
    **dict.fromkeys(("not", "no", "none", "false", "0"), "none"),
    **dict.fromkeys(("abit", "minor"), "minor"),
    **dict.fromkeys(("very", "yes", "major", "true", "1"), "major"),
    "": None,
}
_PAGE_NUMBER = re.compile(r"\b\d{6}\b")
_HOST = re.compile(r"https?://([^/\s:,]+)")


class LayoutError(ValueError):
    """The folder or the table is not as expected."""


def webis_pages(folder: Path, annotations: Path, columns: Mapping[str, str]) -> Iterator[Sample]:
    """``columns`` maps "id" and kinds to headers of the table."""
    sites = _sites(folder)
    for number, labels in _annotations(annotations, columns):
        page = folder / "pages" / number
        if not page.is_dir():
            continue  # The archive is published in parts.
        html = _file(page, "*.html")
        if html is None:
            raise LayoutError(f"{page} has no .html file")
        resources = tuple(_archived_urls(page))
        yield Sample(
            name=number,
            html=html.read_bytes(),
            group=sites.get(number) or _site(" ".join(resources[:1])) or number,
            labels=labels,
            source="labelled",
            resources=resources,
            screenshot=_file(page, "*.png"),
        )


def _annotations(path: Path, columns: Mapping[str, str]) -> Iterator[tuple[str, dict]]:
    lines = path.read_text(encoding="utf-8-sig").splitlines() or [""]
    table = csv.DictReader(lines, delimiter=max(",;\t", key=lines[0].count))
    headers = list(table.fieldnames or ())
    found = {**_guess_columns(headers), **columns}
    if unknown := set(found.values()) - set(headers):
        raise LayoutError(f"{path} has no column {unknown.pop()!r}; it has {headers}")
    if len(found) < 2:
        raise LayoutError(f"no column of {path} names a kind; map some of {headers} with --column")
    id_column = found.pop("id")
    for row in table:
        labels = {kind: _severity(row[header] or "", path) for kind, header in found.items()}
        yield row[id_column].strip().zfill(6), labels


def _guess_columns(headers: list[str]) -> dict[str, str]:
    guessed = {"id": headers[0]} if headers else {}
    for name, word in _HEADER_WORDS.items():
        for header in reversed(headers):
            if re.search(word, header.lower().replace("_", " ")):
                guessed[name] = header
    return guessed


def _severity(value: str, path: Path) -> str | None:
    spelling = re.sub(r"[\W_]", "", value.lower())
    if spelling not in _SEVERITIES:
        raise LayoutError(f"{path}: {value!r} is none of not, a bit, very, yes and no")
    return _SEVERITIES[spelling]


def _sites(folder: Path) -> dict[str, str]:
    listing = folder / "sites-and-pages.txt"
    lines = listing.read_text(errors="replace").splitlines() if listing.exists() else []
    suffixes = PublicSuffixList()
    return {
        numbers[-1]: site
        for line in lines
        if (numbers := _PAGE_NUMBER.findall(line.partition("http")[0]))
        and (site := _site(line, suffixes))
    }


def _site(text: str, suffixes: PublicSuffixList | None = None) -> str | None:
    host = _HOST.search(text)
    return host and ((suffixes and suffixes.privatesuffix(host[1])) or host[1])


def _file(page: Path, pattern: str) -> Path | None:
    """What the archiver saw comes before the reproductions."""
    return min(page.rglob(pattern), key=lambda p: ("reproducing" in str(p), p), default=None)


def _archived_urls(page: Path) -> Iterator[str]:
    for path in sorted([*page.rglob("*.warc"), *page.rglob("*.warc.gz")]):
        with path.open("rb") as file:
            yield from (c.url for c in read_captures(file, path.name) if isinstance(c, Capture))
