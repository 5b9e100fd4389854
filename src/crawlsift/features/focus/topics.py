"""From the values of ``--topic`` to a topic, which a collection then keeps."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath

from crawlsift.analysis.topic import Topic, page_terms
from crawlsift.errors import UsageError
from crawlsift.events import Event
from crawlsift.options.declarations import Options
from crawlsift.page import Page
from crawlsift.store.collection import Collection
from crawlsift.store.spellings import Note
from crawlsift.wire.text import decode_typed_text

Checker = Callable[[list[str]], Iterable[Event]]

_FILE_NAME = re.compile(r"\S+\.(?:html?|mhtml|txt|md|pdf)", re.IGNORECASE)


def topic_of_collection(collection: Collection, options: Options, check: Checker) -> Topic | None:
    """``check`` gives the pages of URLs and files. Without ``--topic``, the stored one holds."""
    stored = collection.notes.get(Note.TOPIC)
    if options.topic and (stored is None or stored["given"] != list(options.topic)):
        stored = {"given": options.topic, "weights": _topic(options.topic, check).weights}
        collection.notes.put(Note.TOPIC, stored)
    return Topic(stored["weights"]) if stored else None


def _topic(given: tuple[str, ...], check: Checker) -> Topic:
    examples = [text for text in given if _is_url(text) or _is_file(text)]
    words = [text for text in given if text not in examples]
    topic = Topic.of(words, _example_terms(examples, check))
    if not topic.weights:
        raise UsageError("--topic: it has no word that tells pages apart")
    return topic


def _example_terms(examples: list[str], check: Checker) -> Iterator[dict[str, float]]:
    texts = [name for name in examples if not _is_url(name) and name.endswith((".txt", ".md"))]
    for name in texts:
        yield page_terms(None, decode_typed_text(Path(name).read_bytes()))
    for page in check([name for name in examples if name not in texts]):
        if not isinstance(page, Page):
            raise UsageError(f"--topic: {page.message}")
        if not (page.ok and page.text):
            cause = page.detail or ", ".join(p.kind for p in page.problems) or "it has no text"
            raise UsageError(f"--topic: {page.url} is of no use as an example ({cause})")
        yield page_terms(f"{page.title or ''} {PurePosixPath(page.url or '').stem}", page.text)


def _is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def _is_file(text: str) -> bool:
    try:
        exists = Path(text).is_file()
    except OSError:  # A whole paragraph is too long for a name.
        return False
    if not exists and _FILE_NAME.fullmatch(text):
        raise UsageError(f"--topic: there is no file {text}")
    return exists
