"""Messages that a server's software spilt into a page."""

import re
from dataclasses import dataclass

import numpy as np

from crawlsift.analysis.document import Document
from crawlsift.analysis.problems.reading import Reading, quote

# Cheap to look for in the whole page; the pattern then runs only on the blocks that have one.
_HINTS = (" on line ", "rror", "SQLSTATE[", "t supported", "t load plug")
_FAULT = re.compile(
    r"""
    (?:^|\n|[.\d]\s?)(?:PHP\ )?
        (?:Warning|Notice|Deprecated|Strict\ [Ss]tandards|(?:Catchable\ fatal|Fatal|Parse)\ error)
        \s?:\s.{0,700}?\ in\ \S.{0,200}?\ on\ line\ \d
    | ^\[phpBB\ Debug\]
    | ^A\ (?:PHP|Database)\ Error\ (?:was\ encountered|Occurred)
    | \[an\ error\ occurred\ while\ processing\ (?:this|the)\ directive\]
    | ^WordPress\ database\ error
    | ^.{0,60}You\ have\ an\ error\ in\ your\ SQL\ syntax
    | ^.{0,60}SQLSTATE\[\w+\]
    | ^Liquid\ (?:syntax\ )?error(?:\ \(|:)
    | ^Microsoft\ .{0,50}\ error\ '8
    | ^(?:RSS|Feed|Twitter|Widget)\ Error:
    | ^Error\ (?:loading|rendering)\ (?:the\ |this\ )?(?:Partial|[Mm]acro|widget|component|module)
    | ^(?:This\ p|P)lug-?in\ (?:is\ not|isn't|not)\ supported | ^Couldn't\ load\ plug-?in
    """,
    re.VERBOSE | re.DOTALL,
)
_SEARCHED_LENGTH = 1200


@dataclass(frozen=True, slots=True)
class Fault:
    row: int
    evidence: str


def find_faults(document: Document, reading: Reading) -> list[Fault]:
    texts = document.blocks.text
    whole = "\0".join(texts)
    rows = {row for hint in _HINTS for row in _rows_with(hint, whole)}
    is_meant = reading.is_shown & ~reading.is_quoted
    faults = []
    for row in sorted(rows):
        if is_meant[row] and (match := _FAULT.search(texts[row][:_SEARCHED_LENGTH])):
            faults.append(Fault(row, quote("text", texts[row][match.start() :].lstrip(". \n"))))
    return faults


def fault_length(faults: list[Fault], reading: Reading) -> int:
    return int(np.sum(reading.length[[fault.row for fault in faults]]))


def _rows_with(hint: str, whole: str) -> list[int]:
    rows, row, position = [], 0, 0
    while (found := whole.find(hint, position)) >= 0:
        row += whole.count("\0", position, found)
        rows.append(row)
        position = found + len(hint)
    return rows
