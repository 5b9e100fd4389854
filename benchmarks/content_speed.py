"""The speed of the whole analysis beside the peers' extraction alone, and how it grows.

python -m benchmarks.content_speed DATA
"""

import time
from collections import Counter
from itertools import islice

from benchmarks.content_peers import installed_peers
from crawlsift import analyze
from crawlsift.analysis.compiled import uncompiled_notice
from training.content.corpus import records_of
from training.data import data_folder

# One page in so many is taken. No model has learnt from the first two.
SETS = {"zyte": 1, "daniel": 3, "wcxb-dev": 5}
# Turns are short, so that a busy machine slows all alike, and long enough to warm the caches.
PAGES_PER_TURN = 20
SENTENCE = "The river rises in the hills above the village, and takes three days to reach the sea. "
EXTREMES = {
    "10 MB of text": lambda part: "<p>" + SENTENCE * int(part * 1e7 / len(SENTENCE)),
    "100,000 siblings": lambda part: "".join(
        f'<p>Mill {n} stood <a href="/{n}">here</a>.' for n in range(int(part * 100_000))
    ),
    "10,000 nested elements": lambda part: "".join(
        f"<div>Weir {n}." for n in range(int(part * 10_000))
    ),
}


def analyze_whole(html, url):
    """A failure is a value, and would pass for speed."""
    page = analyze(html, url=url)
    assert page.reason is None, page.detail


def cpu_seconds(extractor, pages) -> float:
    started = time.process_time()
    for html, url in pages:
        extractor(html, url)
    return time.process_time() - started


def compare(title: str, records, extractors) -> None:
    warm_up, *pages = [(record["html"], record["url"]) for record in records]
    for extractor in extractors.values():
        extractor(*warm_up)
    seconds = Counter()
    for start in range(0, len(pages), PAGES_PER_TURN):
        for name, extractor in extractors.items():
            seconds[name] += cpu_seconds(extractor, pages[start : start + PAGES_PER_TURN])
    size = sum(len(html) for html, _ in pages) / len(pages)
    print(f"{title}: {len(pages)} pages of {size / 1e3:.0f} kB")
    for name, spent in seconds.items():
        ratio = seconds["trafilatura"] / spent
        print(
            f"{name:15} {len(pages) / spent:6.1f} pages per CPU second, {ratio:.1f} x trafilatura"
        )


def main() -> None:
    data = data_folder(__doc__)
    analyze("<p>Hii ni lugha ambayo ukurasa wake hauitaji.")  # Loads the model of languages.
    print(uncompiled_notice() or "The core is compiled.")
    extractors = {"crawlsift": analyze_whole, **installed_peers()}
    for name, every in SETS.items():
        compare(name, islice(records_of(data, name), 0, None, every), extractors)
    for name, make in EXTREMES.items():
        tenth, whole = (cpu_seconds(extractors["crawlsift"], [(make(p), None)]) for p in (0.1, 1))
        print(f"{name}: {whole:.2f} s, {whole / tenth:.1f} times as long as a tenth of it")


if __name__ == "__main__":
    main()
