"""Other extractors, each at the settings with which it returns a page's main text."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

Extractor = Callable[[str, str], str]

PEERS = ("trafilatura", "rs-trafilatura", "resiliparse")


def installed_peers() -> dict[str, Extractor]:
    """Each takes a page and its URL."""
    peers = {}
    with suppress(ImportError):
        import trafilatura

        peers["trafilatura"] = lambda html, url: (
            trafilatura.extract(html, url=url, include_comments=False) or ""
        )
    with suppress(ImportError):
        import rs_trafilatura

        peers["rs-trafilatura"] = lambda html, url: (
            rs_trafilatura.extract(html, url=url).main_content
        )
    with suppress(ImportError):
        from resiliparse.extract.html2text import extract_plain_text

        peers["resiliparse"] = lambda html, _: extract_plain_text(html, main_content=True)
    return peers


def peer_texts(name: str, records: list[dict], cache: Path) -> dict[str, list[str]]:
    """Return each peer's texts for a set. They are slow to make, so they are kept in the cache."""
    texts, installed = {}, installed_peers()
    cache.mkdir(parents=True, exist_ok=True)
    for peer in PEERS:
        path = cache / f"{peer}.{name}.json"
        if peer in installed and not path.exists():
            made = {r["id"]: installed[peer](r["html"], r["url"]) for r in records}
            path.write_text(json.dumps(made))
        if path.exists():
            by_id = json.loads(path.read_text())
            texts[peer] = [by_id[record["id"]] for record in records]
        else:
            print(f"{peer} is not installed, and is left out", file=sys.stderr)
    return texts
