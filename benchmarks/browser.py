"""What `--browser auto` saves beside `--browser always`, on a made-up site.

python -m benchmarks.browser

One page in ten is a shell whose text a script fetches; all load a script and a style sheet.
"""

import sys
import tempfile

from benchmarks.measure import measure
from tests.support.prose import article, prose
from tests.support.running import exported
from tests.support.server import Site, reply, text_file

PAGES = 60
HEAD = '<link rel="stylesheet" href="/site.css"><script src="/site.js" defer></script>'
SCRIPT = """const root = document.getElementById("root");
if (root) fetch(location.pathname + ".txt").then((answer) => answer.text()).then((text) => {
    root.innerHTML = `<article><p>${text}</p></article>`;
});"""


def site_routes() -> dict[str, bytes]:
    paths = [f"/{number}" for number in range(1, PAGES)]
    routes = {path: article(path, "/", head=HEAD) for path in paths}
    for path in paths[4::10]:
        routes[path] = reply(f'<title>Page {path}</title>{HEAD}<div id="root"></div>')
        routes[f"{path}.txt"] = text_file(prose(path, 12))
    return routes | {
        "/": article("home", *paths, head=HEAD),
        "/site.js": reply(SCRIPT, media_type="text/javascript"),
        "/site.css": reply("body { margin: 2em }", media_type="text/css"),
    }


def main() -> None:
    seconds, texts = {}, {}
    with Site(site_routes()) as site:
        for mode in ("always", "auto"):
            with tempfile.TemporaryDirectory() as folder:
                arguments = [site.url, "-c", folder, "--delay=0", f"--browser={mode}"]
                cost = measure([sys.executable, "-m", "crawlsift", "crawl", *arguments])
                records = exported(folder)
            seconds[mode], texts[mode] = cost.cpu_seconds, {r["url"]: r["text"] for r in records}
            rendered = sum(record["rendered"] for record in records)
            print(f"{mode}: {rendered} of {len(records)} rendered, {seconds[mode]:.1f} CPU seconds")
    same = sum(texts["auto"].get(url) == text for url, text in texts["always"].items())
    share = seconds["auto"] / seconds["always"]
    print(f"auto: the same text on {same} pages, in {share:.0%} of the time")


if __name__ == "__main__":
    main()
