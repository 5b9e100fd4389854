"""Pages whose markup breaks off, although nothing in the exchange says that it was cut."""

import re
from collections import Counter
from collections.abc import Iterator

from crawlsift.analysis.problems.skim import quote
from crawlsift.analysis.problems.subject import Subject
from crawlsift.page import Kind, Problem, Severity

_PAGE_END = re.compile(rb"</(?:html|body|frameset)\b")
_PAGE_START = re.compile(rb"<(?:!doctype|html|head|body)\b")
_UNFINISHED_TAG = re.compile(rb"<(?:/?[a-z][\w:-]*(?:\s[^<>]*|/)?|/?)\Z")
_SENTENCE_END = tuple(mark.encode() for mark in ".!?)\"'…。！？”»")
# End tags that HTML requires. Authors do forget one or two.
_CONTAINER_TAG = re.compile(rb"<(/?(?:div|section|article|main|table|ul|ol|nav|form))[ >]")
_UNCLOSED_OF_A_CUT = 3
_RAW_TEXT = (
    (b"<script", b"</script", "a script"),
    (b"<style", b"</style", "a style sheet"),
    (b"<!--", b"-->", "a comment"),
)


def broken_endings(subject: Subject) -> Iterator[Problem]:
    """HTML allows leaving out ``</body>``, ``</html>`` and ``</p>``, so that alone is no sign."""
    if _PAGE_END.search(subject.html[-200:].lower()) or "16" in subject.document.encoding:
        return
    html = subject.html.lower().rstrip()
    if b"</html" in html or b"</body" in html or not _PAGE_START.search(html, 0, 4096):
        return
    if finding := _break(html):
        score, where = finding
        last = subject.html.rstrip()[-60:].decode(errors="replace")
        evidence = (f"the markup ends {where}", quote("its last bytes", last))
        yield Problem(Kind.TRUNCATED, Severity.MAJOR, score, evidence)


def _break(html: bytes) -> tuple[float, str] | None:
    ends_with_end_tag = html.endswith(b">") and html.startswith(b"</", html.rfind(b"<"))
    for start, end, name in _RAW_TEXT:
        if html.rfind(start) > html.rfind(end) and not ends_with_end_tag:
            return 0.95, f"inside {name}"
    if _UNFINISHED_TAG.match(html, max(0, html.rfind(b"<"))):
        return 0.95, "inside a tag"
    unclosed = _count_unclosed(html)
    if html.endswith((b">", *_SENTENCE_END)):
        # After a whole tag or sentence, only a careful author's many open elements tell.
        is_careful = html.count(b"</") >= 10 * unclosed
        if (
            unclosed >= _UNCLOSED_OF_A_CUT + 2 * ends_with_end_tag
            and is_careful
            and not html.endswith(b"</script>")
        ):
            return 0.6, f"with {unclosed} elements left open"
        return None
    closes_paragraphs = 2 <= html.count(b"</p>") == html.count(b"<p>") + html.count(b"<p ") - 1
    last_words = html[html.rfind(b">") + 1 :].split()
    if closes_paragraphs or (unclosed and (len(last_words) > 3 or html.count(b"</") >= 10)):
        return 0.8, "in the middle of its text"
    return None


def _count_unclosed(html: bytes) -> int:
    tags = Counter(_CONTAINER_TAG.findall(html))
    return sum(max(0, tags[name] - tags[b"/" + name]) for name in tags if not name.startswith(b"/"))
