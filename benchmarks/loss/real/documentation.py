"""Generated documentation, whose real pages are those that a plain link walk reaches."""

import mimetypes
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from benchmarks.loss.real.hosting import require, truth_of
from benchmarks.loss.scoring import Truth
from tests.support.server import Request, Site, reply

_RUST = Path("/usr/share/doc/rust-doc/html")
_ERRORS_SECTION = re.compile(r'<h\d id="errors">.*?</h\d>\s*<p>(.*?)</p>', re.DOTALL)


class _Document(HTMLParser):
    """Read with the standard library, so that the truth owes nothing to crawlsift."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.links: list[str] = []
        self.is_content = True
        """False for a page that only forwards, or asks not to be indexed."""
        self._pieces: list[str] = []
        self._is_hidden = False
        self.feed(html)
        self.close()
        self.text = " ".join("".join(self._pieces).split())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        self._is_hidden = tag in ("script", "style", "title")
        if tag in ("a", "area", "frame", "iframe"):
            self.links.append(values.get("href") or values.get("src", ""))
        elif tag == "meta" and values.get("http-equiv", "").lower() == "refresh":
            self.links.append(values["content"].partition("=")[2])
            self.is_content = False
        elif tag == "meta" and values.get("name") == "robots":
            self.is_content &= "noindex" not in values["content"]

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self._pieces.append(data)


def _path(target: str) -> str:
    path = urlsplit(target).path
    return f"{path}index.html" if path.endswith("/") else path


def _walk(root: Path, folders: tuple[str, ...]) -> Iterator[tuple[str, str, _Document]]:
    """Every HTML file that links lead to within the folders: its path, source and reading."""
    queue = [_path(folder) for folder in folders]
    seen = set(queue)
    for path in queue:
        file = root / path.lstrip("/")
        if file.suffix != ".html" or not file.is_file():
            continue
        html = file.read_text("utf-8", "replace")
        document = _Document(html)
        yield path, html, document
        for url in (urljoin(path, link) for link in document.links):
            if url.startswith(folders) and (linked := unquote(_path(url))) not in seen:
                seen.add(linked)
                queue.append(linked)


@contextmanager
def _serve(package: str, root: Path, *folders: str) -> Iterator[Truth]:
    require({package: str(root)})
    reached, first_with_text, pages, real = set(), {}, {}, {}
    for path, html, document in _walk(root, folders):
        reached.add(path)
        if document.is_content and document.text:
            pages[path] = first_with_text.setdefault(document.text, path)
            section = _ERRORS_SECTION.search(html)
            real[pages[path]] = _Document(section[1]).text if section else ""

    def answer(request: Request) -> bytes:
        file = root / unquote(_path(request.target)).lstrip("/")
        if not file.is_file() or file.name == "robots.txt":
            return reply("Not found", 404, "text/plain")
        return reply(file.read_bytes(), media_type=mimetypes.guess_type(file)[0])

    with Site({}, default=answer) as site:
        truth = truth_of(site, folders, real, lambda target: pages.get(_path(target)))
        yield replace(truth, is_needed=lambda target: _path(target) in reached)


def rustdoc(_: int) -> AbstractContextManager[Truth]:
    modules = ("env", "fs", "io", "net", "os", "path", "process", "sync")
    return _serve("rust-doc", _RUST, *(f"/std/{module}/" for module in modules))


def rust_book(_: int) -> AbstractContextManager[Truth]:
    return _serve("rust-doc", _RUST, "/book/")


def javadoc(_: int) -> AbstractContextManager[Truth]:
    return _serve("libcommons-io-java-doc", Path("/usr/share/doc/libcommons-io-java/api"), "/")


def doxygen(_: int) -> AbstractContextManager[Truth]:
    return _serve("libtinyxml-doc", Path("/usr/share/doc/libtinyxml-dev/docs"), "/")
