"""Everything that the detectors notice on a page, gathered once."""

import re
from dataclasses import dataclass

from crawlsift.analysis.document import Document
from crawlsift.analysis.problems.faults import Fault, find_faults
from crawlsift.analysis.problems.forms import Forms, survey_forms
from crawlsift.analysis.problems.notices import WORDINGS, NoticeMatch, find_notices
from crawlsift.analysis.problems.own_content import OwnContent, read_own_content
from crawlsift.analysis.problems.scripts import Scripts, read_scripts
from crawlsift.analysis.problems.signatures import find_signatures
from crawlsift.analysis.problems.skim import Skim, skim_page
from crawlsift.analysis.problems.subject import Subject
from crawlsift.page import Kind

_MOST_NAMES = 50
_NAME_WORD = re.compile(r"[a-z]{3,}|[45]0\d")


@dataclass(frozen=True, slots=True)
class Observation:
    subject: Subject
    skim: Skim
    notices: dict[Kind, list[NoticeMatch]]
    signatures: dict[Kind, str]
    forms: Forms
    scripts: Scripts
    faults: list[Fault]
    own_content: OwnContent | None


def observe(subject: Subject) -> Observation:
    skim = skim_page(subject.document)
    return Observation(
        subject=subject,
        skim=skim,
        notices={kind: find_notices(skim, kind) for kind in WORDINGS},
        signatures=find_signatures(subject, skim),
        forms=survey_forms(subject, skim),
        scripts=read_scripts(subject, skim),
        faults=find_faults(subject.document, skim),
        own_content=read_own_content(subject.document, skim),
    )


def markup_words(document: Document) -> list[str]:
    """Return the words of the first ids, classes and addresses of images, scripts and frames."""
    columns = map(document.elements.attribute, ("id", "class", "src"))
    names = (name[-120:] for column in columns for name in column.values(column.rows[:_MOST_NAMES]))
    sources = (source[:100] for source in document.script_sources[:10])
    joined = " ".join([b" ".join(dict.fromkeys(names)).decode(errors="ignore")[:2500], *sources])
    return list(dict.fromkeys(_NAME_WORD.findall(joined.lower())))
