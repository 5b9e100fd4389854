"""Pop-up detection on real pages, beside a decision tree on brightness and colour.

    python -m benchmarks.popups [DATA] [--cache FOLDER] [--development]

Sites are split in two by a hash of their name. The rules were developed, and the tree is trained,
on one half; the figures are those of the other.
"""

import argparse
import json
import lzma
import os
import pickle
import zlib
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

from sklearn.metrics import precision_recall_fscore_support
from sklearn.tree import DecisionTreeClassifier

from crawlsift.analysis.rendered import rendered_problems
from crawlsift.capture import Capture
from crawlsift.features.browser.renderer import Renderer
from crawlsift.page import Kind
from crawlsift.rendering import Rendering
from crawlsift.rendering.popups import find_popups
from crawlsift.wire.head import Headers
from tests.support.browser import no_network
from training.problems.colour import mean_colour


@dataclass(frozen=True)
class Sample:
    name: str
    site: str
    source: str
    label: str
    file: Path
    screenshot: bytes

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.site.encode()) % 2 == 1


def read_samples(folder: Path) -> list[Sample]:
    records = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    return [
        Sample(
            name=record["id"][:12],
            site=record["site"],
            source=record["source"]["repo"],
            label=record["labels"]["popup"],
            file=folder / record["file"],
            screenshot=(folder / record["screenshot"]).read_bytes(),
        )
        for record in records
    ]


def render(renderer: Renderer, sample: Sample, cache: Path | None) -> Rendering:
    cached = cache and cache / f"{sample.name}.pickle"
    if cached and cached.exists():
        return pickle.loads(cached.read_bytes())
    is_mhtml = ".mhtml" in sample.file.suffixes
    media_type = "multipart/related" if is_mhtml else "text/html; charset=utf-8"
    headers = Headers((("content-type", media_type),))
    body = lzma.decompress(sample.file.read_bytes())
    capture = Capture(record_id=sample.name, url="", status=200, headers=headers, body=body)
    rendering = renderer.submit(capture, no_network).result()
    if cached:
        cached.write_bytes(pickle.dumps(rendering))
    return rendering


def verdict(rendering: Rendering) -> str:
    problems = rendered_problems(rendering, known=(), thresholds={}, captcha_logos=())
    return next(
        (problem.severity.value for problem in problems if problem.kind is Kind.POPUP), "none"
    )


def would_touch(rendering: Rendering) -> bool:
    return bool(rendering.layout and find_popups(rendering.layout.screen))


def colour_tree(samples: list[Sample]) -> Callable[[Sample], str]:
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    tree.fit([astuple(mean_colour(s.screenshot)) for s in samples], [s.label for s in samples])
    return lambda sample: tree.predict([astuple(mean_colour(sample.screenshot))])[0]


def report(method: str, pairs: list[tuple[str, str]]) -> None:
    cells = []
    for name, wanted in (("any", ("minor", "major")), ("major", ("major",))):
        truth, found = ([pair[side] in wanted for pair in pairs] for side in (0, 1))
        precision, recall, f1, _ = precision_recall_fscore_support(
            truth, found, average="binary", zero_division=0
        )
        cells.append(f"{name} ({sum(truth):2}): P {precision:.2f} R {recall:.2f} F1 {f1:.2f}")
    print(f"{method:36} {len(pairs):3} pages   " + "   ".join(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("CRAWLSIFT_DATA"))
    parser.add_argument("--cache", type=Path, help="keep renderings in this folder")
    parser.add_argument("--development", action="store_true", help="list that half's errors")
    arguments = parser.parse_args()
    everything = read_samples(arguments.data / "popups")
    samples = [sample for sample in everything if sample.is_held_out != arguments.development]
    with Renderer(
        executable=None, user_agent="crawlsift", timeout=60, close_popups=False
    ) as browser:
        renderings = {sample: render(browser, sample, arguments.cache) for sample in samples}
    found = {sample: verdict(rendering) for sample, rendering in renderings.items()}

    report("layout", [(sample.label, found[sample]) for sample in samples])
    for source in sorted({sample.source for sample in samples}):
        report(f"  {source}", [(s.label, found[s]) for s in samples if s.source == source])
    alone = [(s.label, verdict(Rendering(screenshot=s.screenshot))) for s in samples]
    report("screenshot alone", alone)
    plain = [renderings[sample] for sample in samples if sample.label == "none"]
    print(f"would touch {sum(map(would_touch, plain))} of {len(plain)} pages without a pop-up")
    if arguments.development:
        for sample in samples:
            if found[sample] != sample.label:
                print(f"{sample.name} {sample.site}: {sample.label}, taken for {found[sample]}")
    else:
        tree = colour_tree([sample for sample in everything if not sample.is_held_out])
        report("tree on brightness and colour", [(s.label, tree(s)) for s in samples])


if __name__ == "__main__":
    main()
