"""Messages that a server's software spilt into a page."""

import re
from dataclasses import dataclass

import numpy as np

from crawlsift.analysis.document import Document
from crawlsift.analysis.literals import Literals
from crawlsift.analysis.problems.skim import Skim, quote

_HINTS = Literals((b" on line ", b" (line ", b"rror", b"SQLSTATE", b"lug", b"phpBB"))
_COMMON_HINTS = Literals(
    (b" on line ", b" (line ", b"an error", b"Error: ", b"Lua error", b"critical error")
)
_FAULT = re.compile(
    r"""
    (?:^|\n|[.\d]\s?)(?:PHP\ )?
        (?:Warning|Notice|Deprecated|Strict\ [Ss]tandards|(?:Catchable\ fatal|Fatal|Parse)\ error)
        \s?:\s.{0,700}?\ in\ \S.{0,200}?\ on\ line\ \d
    | ^(?:Warning|Notice|Deprecated\ function):\ .{0,400}?\ \(line\ \d+\ of\ \S
    | ^(?:Lua\ error|Script\ error)(?:\ in\ \S|:) | ^Oops,\ an\ error\ occurred!\ Code:
    | ^There\ has\ been\ a\ critical\ error\ on\ (?:this|your)\ website
    | ^Error:\ (?:Contact\ form\ not\ found|No\ (?:feed|connected\ account|posts)\b)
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
_FIRST_BLOCKS = 3


@dataclass(frozen=True, slots=True)
class Fault:
    row: int
    evidence: str


def find_faults(document: Document, skim: Skim) -> list[Fault]:
    """The commonest messages are found anywhere, the others where the page was skimmed."""
    texts = document.blocks.text
    rows = {passage.row for passage in skim.passages if passage.row >= 0}
    rows.update(range(len(texts))[:_FIRST_BLOCKS])
    if _COMMON_HINTS.occur_in(document.blocks.utf8):
        rows.update(range(len(texts)))
    rows = {row for row in rows if _HINTS.occur_in(texts[row].encode())}
    faults = []
    for row in sorted(rows):
        is_meant = skim.is_shown[row] and not skim.is_quoted[row]
        if is_meant and (match := _FAULT.search(texts[row][:_SEARCHED_LENGTH])):
            faults.append(Fault(row, quote("text", texts[row][match.start() :].lstrip(". \n"))))
    return faults


def fault_length(faults: list[Fault], skim: Skim) -> int:
    return int(np.sum(skim.length[[fault.row for fault in faults]]))
