"""Two real sites, end to end through the installed command."""

import re
from urllib.parse import unquote, urldefrag, urljoin

from tests.support import manuals
from tests.support.needs import require
from tests.support.running import RESPONSE_TYPES, archived, exported, run_command

# These take most of the time, and are more of the same.
LEFT_OUT = "/(library|whatsnew|c-api)/|/(genindex|contents|release|catalog|infoschema|sql-alter)"


def linked_pages(url, root):
    """Walk the files on disk, with nothing of crawlsift, to learn what a crawl must find."""
    found, unread = {url}, [url]
    while unread:
        current = unread.pop()
        html = (root / (unquote(current.removeprefix(url)) or "index.html")).read_text("utf-8")
        for href in set(re.findall(r'<a [^>]*href="([^"#]+)', html)):
            link = urldefrag(urljoin(current, href)).url
            is_page = link.startswith(url) and link.endswith(".html")
            is_page = is_page and not re.search(LEFT_OUT, link)
            if is_page and link not in found and (root / link.removeprefix(url)).exists():
                found.add(link)
                unread.append(link)
    return found


def test_the_manuals_are_crawled_whole_and_their_audit_agrees(tmp_path):
    require(manuals.are_installed(), manuals.HOW_TO_GET_THEM)
    with manuals.serve_manuals() as sites:
        crawled = run_command(
            "crawl", *sites, "-c", tmp_path / "crawl", "--delay=0", f"--exclude={LEFT_OUT}"
        )
    assert crawled.returncode == 0, crawled.stderr

    records = exported(tmp_path / "crawl", "--all")
    pages = {r["url"]: r for r in records if r["role"] == "page" and r["status"] == 200}
    assert set(pages) == set().union(*(linked_pages(url, root) for url, root in sites.items()))
    assert len(pages) > 500
    assert sum(not page["ok"] for page in pages.values()) < len(pages) / 200
    assert all(page["text"] for page in pages.values())
    responses = [r for r in archived(tmp_path / "crawl") if r["WARC-Type"] in RESPONSE_TYPES]
    assert len(responses) == len(records)

    assert (
        run_command("audit", tmp_path / "crawl/archive", "-c", tmp_path / "audit").returncode == 0
    )
    for from_crawl, from_audit in zip(records, exported(tmp_path / "audit", "--all"), strict=True):
        from_audit["warc"]["file"] = from_audit["warc"]["file"].removeprefix(f"{tmp_path}/crawl/")
        assert from_audit == from_crawl
