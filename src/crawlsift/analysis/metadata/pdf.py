"""What is sound in a PDF's information dictionary, which programs fill more often than people."""

import re
from collections.abc import Mapping

from crawlsift.analysis.metadata import Metadata
from crawlsift.analysis.metadata.names import is_person, stated_names
from crawlsift.analysis.metadata.spelled_dates import Convention, stated_day
from crawlsift.analysis.metadata.wording import letters, plain

_FRONT = 3000
_LONGEST_DESCRIPTION = 1000
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_ACCOUNT = re.compile(
    r"\b(?:user|benutzer|utilisateur|usuario|customer|microsoft)\b", re.IGNORECASE
)


def pdf_metadata(information: Mapping[str, str], text: str) -> Metadata:
    front = text[:_FRONT]
    title, front_letters = plain(information["Title"]), letters(front)
    # A title is often a file's name, and an author the account of whoever saved it.
    names = [
        name
        for name in stated_names(plain(information["Author"]), is_citation=False)
        if (is_person(name) and not _ACCOUNT.search(name)) or f" {name}" in front
    ]
    return Metadata(
        headline=title if letters(title) and letters(title) in front_letters else None,
        author="; ".join(names) or None,
        date=_date(information["CreationDate"], front),
        description=plain(information["Subject"])[:_LONGEST_DESCRIPTION] or None,
    )


def _date(created: str, front: str) -> str | None:
    """A scan or a reprint is younger than its text, which then names only other years."""
    day, years = stated_day(created, Convention()), _YEAR.findall(front)
    return day.iso if day and (not years or day.iso[:4] in years) else None
