"""Whether a visitor would notice a missing resource: the offline verdict against a browser's.

Each saved page is rendered with all its resources, and again without one, for a sample of them.

python -m benchmarks.completeness DATA [--keep truth.json] [--errors]
"""

import argparse
import base64
import email
import email.policy
import io
import json
import lzma
import random
import re
import shutil
import zlib
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from playwright.sync_api import Error, sync_playwright

from crawlsift.analysis.needs import Weight
from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.capture import Capture
from crawlsift.urls import registered_domain
from crawlsift.wire.head import Headers

WIDTH, HEIGHT, SCALE = 1366, 768, 1 / 8
SHEETS_A_PAGE, PICTURES_A_PAGE = 3, 7
SHARE_OF_SCREENS = 0.05
"""A style sheet is noticed if so much of the first two screens looks different without it."""
PIXELS_OF_A_PICTURE = 100 * 100
"""A picture is noticed if so many pixels look different, and it stands with the main text."""
GREY_LEVELS = 16

PICTURES = """(paragraphs) => {
    const squeezed = (text) => text.replace(/\\s+/g, "");
    const wanted = new Set(paragraphs.map(squeezed));
    const box = (element) => element.getBoundingClientRect();
    const texts = [...document.querySelectorAll("body *")]
        .filter((e) => e.localName === "h1" || wanted.has(squeezed(e.textContent)))
        .map(box).filter((b) => b.width > 1 && b.height > 1 && b.right > 0 && b.left < innerWidth);
    const [top, left] = ["top", "left"].map((side) => Math.min(...texts.map((b) => b[side])));
    const [bottom, right] = ["bottom", "right"].map((s) => Math.max(...texts.map((b) => b[s])));
    return [...document.images].map((image, number) => {
        const b = box(image), near = 100;
        const isWithText = !texts.length ||
            (b.bottom > top - near && b.top < bottom + near &&
             b.right > left - near / 2 && b.left < right + near / 2);
        return {number, url: image.currentSrc, area: b.width * b.height, isWithText};
    }).filter((image) => image.url.startsWith("http"));
}"""


def saved_pages(data):
    for path in sorted((data / "popups/pages").glob("*.mhtml.xz")):
        message = email.message_from_bytes(lzma.decompress(path.read_bytes()))
        parts = {}
        for part in (part for part in message.walk() if not part.is_multipart()):
            url = str(part.get("Content-Location", "")).replace("\r\n", "").replace(" ", "")
            parts.setdefault(
                url.partition("#")[0], (part.get_content_type(), part.get_payload(decode=True))
            )
        url = next(iter(parts))
        # Chromium saves a style element as a part of its own.
        html = parts[url][1].replace(b'href="cid:', b'href="http://inline.invalid/')
        parts = {
            name.replace("cid:", "http://inline.invalid/"): part for name, part in parts.items()
        }
        if url.startswith("http"):
            yield path.name, url, parts | {url: ("text/html; charset=utf-8", html)}


def analysis_of(url, parts):
    headers = Headers((("content-type", parts[url][0]),))
    body = re.sub(rb'<link [^>]*href="http://inline.invalid/[^>]*>', b"", parts[url][1])
    capture = Capture(record_id="", url=url, status=200, headers=headers, body=body)
    return analyze_capture(capture, AnalysisSettings(with_needs=True))


class Viewer:
    def __init__(self, page, parts):
        self.page, self._session = page, page.context.new_cdp_session(page)

        def answer(route):
            if (part := parts.get(route.request.url)) is None:
                return route.abort()
            return route.fulfill(
                content_type=part[0], body=part[1], headers={"access-control-allow-origin": "*"}
            )

        page.route("**/*", answer)

    def look(self, top, height):
        clip = {"x": 0, "y": top, "width": WIDTH, "height": height, "scale": SCALE}
        options = {"clip": clip, "captureBeyondViewport": height > HEIGHT}
        shot = self._session.send("Page.captureScreenshot", options)["data"]
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(shot))).convert("L"), dtype=int)

    def pixels_changed(self, take_away, put_back, argument, top, height):
        before = self.look(top, height)
        self.page.evaluate(take_away, argument)
        after = self.look(top, height)
        self.page.evaluate(put_back, argument)
        return float((abs(before - after) > GREY_LEVELS).sum() / SCALE**2)

    def notices_sheet(self, url):
        switch = (
            "(url) => [...document.styleSheets].forEach((s) => s.href === url && (s.disabled = %s))"
        )
        changed = self.pixels_changed(switch % "true", switch % "false", url, 0, 2 * HEIGHT)
        return changed >= SHARE_OF_SCREENS * 2 * WIDTH * HEIGHT

    def notices_picture(self, picture):
        if picture["area"] < PIXELS_OF_A_PICTURE or not picture["isWithText"]:
            return False
        image = "document.images[n]"
        scroll = "scrollIntoView({block: 'center', behavior: 'instant'})"
        top = self.page.evaluate(f"(n) => ({image}.{scroll}, scrollY)", picture["number"])
        switch = f"(n) => {image}.style.cssText += ';transition: none; opacity: %s !important'"
        changed = self.pixels_changed(switch % 0, switch % 1, picture["number"], top, HEIGHT)
        return changed >= PIXELS_OF_A_PICTURE / 4  # Line drawings leave most of their box white.


def trials(viewer, url, parts):
    chance = random.Random(url)
    viewer.page.goto(url)
    viewer.page.evaluate("[...document.images].forEach((image) => image.loading = 'eager')")
    viewer.page.wait_for_load_state("networkidle")
    sheets = viewer.page.evaluate("[...document.styleSheets].map((sheet) => sheet.href)")
    sheets = sorted({href for href in sheets if href in parts and "inline.invalid" not in href})
    paragraphs = (analysis_of(url, parts).page.text or "").split("\n")
    pictures = viewer.page.evaluate(PICTURES, [text for text in paragraphs if len(text) > 20])
    largest = {p["url"]: p for p in sorted(pictures, key=lambda p: p["area"]) if p["url"] in parts}
    for sheet in chance.sample(sheets, min(len(sheets), SHEETS_A_PAGE)):
        yield sheet, "style", viewer.notices_sheet(sheet)
    for name in chance.sample(sorted(largest), min(len(largest), PICTURES_A_PAGE)):
        yield name, "picture", viewer.notices_picture(largest[name])


def truth_by_rendering(data):
    truth = {}
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ^NOTFOUND", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for name, url, parts in saved_pages(data):
            page = browser.new_page(
                viewport={"width": WIDTH, "height": HEIGHT}, java_script_enabled=False
            )
            try:
                truth[name] = list(trials(Viewer(page, parts), url, parts))
            except Error as error:
                print(f"{name} is left out: {error.message.splitlines()[0]}")
            page.close()
    return truth


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="a file that keeps the browser's findings")
    parser.add_argument("--errors", action="store_true", help="list those of the tuning half")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        truth = json.loads(arguments.keep.read_text())
    else:
        truth = truth_by_rendering(arguments.data)
        if arguments.keep:
            arguments.keep.write_text(json.dumps(truth))
    counts = {}
    for name, url, parts in saved_pages(arguments.data):
        if name not in truth or (needs := analysis_of(url, parts).needs) is None:
            continue
        site = registered_domain(urlsplit(url).hostname)
        half = "held out" if zlib.crc32(site.encode()) % 2 else "tuning"
        major = {each for need in needs if need.weight is Weight.MAJOR for each in need.urls}
        for resource, kind, is_noticed in truth[name]:
            for row in (kind, "all"):
                counts.setdefault((half, row), Counter())[is_noticed, resource in major] += 1
            if arguments.errors and half == "tuning" and is_noticed != (resource in major):
                print("missed" if is_noticed else "alarm ", name[:12], resource[:150])
    print("| Sites | Resources | Agree | Noticed, called major | Not noticed, called major |")
    for (half, kind), n in sorted(counts.items()):
        print(
            f"| {half} | {n.total()} {kind} | {(n[True, True] + n[False, False]) / n.total():.0%}"
            f" | {n[True, True]} of {n[True, True] + n[True, False]}"
            f" | {n[False, True]} of {n[False, True] + n[False, False]} |"
        )


if __name__ == "__main__":
    main()
