"""The labelled pages, their split by site, and what counts as a match."""

import json
import re
import unicodedata
import zlib
from dataclasses import dataclass
from urllib.parse import urlsplit

from crawlsift.urls import registered_domain
from training.data import read_records

LABELLED = ("trafilatura", "htmldate", "wcxb-dev")
# These have no labels. Their markup teaches what the same values look like to a reader.
UNLABELLED = ("fundus", "news424", "magichtml")
GOLD_NAMES = {"headline": "title", "date": "date", "author": "author"}
SEPARATOR = re.compile(r"\s*[;,]\s*|\s+(?:and|und|&)\s+")
TYPOGRAPHY = str.maketrans("‘’‚“”„«»–—", '\'\'\'"""""--')


@dataclass
class Example:
    source: str
    site: str
    url: str | None
    html: bytes
    page_type: str | None
    gold: dict
    """A field that is missing is unknown."""

    @property
    def is_sealed(self):
        """Three sites in ten, set apart before anything was looked at."""
        return zlib.crc32(b"metadata " + self.site.encode()) % 10 < 3

    @property
    def is_no_article(self):
        """Such a page is taken to have no date or author, unless its labels give one."""
        kinds = ("service", "collection", "product", "listing", "documentation")
        return self.source == "manuals" or (self.source == "wcxb-dev" and self.page_type in kinds)


def read_examples(data, sources):
    lines = (data / "metadata/gold.jsonl").read_text(encoding="utf-8").splitlines()
    labels = {(row["set"], row["id"]): row for row in map(json.loads, lines)}
    for source in sources:
        folder = "metadata" if source == "htmldate" else "content"
        for record in read_records(data / folder / f"{source}.jsonl.xz"):
            row = record if source == "htmldate" else labels.get((source, record["id"]), {})
            gold = {field: row[name] for field, name in GOLD_NAMES.items() if row.get(name)}
            if isinstance(gold.get("author"), list):
                gold["author"] = "; ".join(gold["author"])
            if row.get("license"):
                gold["license"] = row["license"]
            host = urlsplit(record.get("url") or "").hostname or record["site"] or record["id"]
            html, kind = record["html"].encode(errors="replace"), record.get("page_type")
            yield Example(source, registered_domain(host), record.get("url"), html, kind, gold)


def matches(field, value, gold):
    """Exact but for case, spaces, the style of quotes and dashes, and what parts two names."""
    return _comparable(field, value) == _comparable(field, gold)


def _comparable(field, value):
    text = " ".join(unicodedata.normalize("NFKC", value).casefold().translate(TYPOGRAPHY).split())
    return set(SEPARATOR.split(text)) if field == "author" else text
