"""Rebuild the problem model, and print its figures beside those of the thesis's method.

python -m training.problems DATA
python -m training.problems DATA --tree captcha
python -m training.problems --webis FOLDER --annotations FILE [--column captcha=HEADER]
"""

import argparse
import gc
import os
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from crawlsift.analysis.models import FOLDER
from crawlsift.analysis.problems.model import ProblemModel, shipped_model
from crawlsift.analysis.problems.observation import observe
from training.problems import corpus, figures, thesis
from training.problems.composed import composed_pages
from training.problems.corpus import SEALED_FOLD, SEED, Example, Sample, examine
from training.problems.fitting import fit
from training.problems.webis import LayoutError, webis_pages

_COMPOSED_PAGES, _COMPOSED_OF_THE_SEALED = 8700, 2300
# The thesis tests on a third of the sites. Two folds of five come closest.
_WEBIS_TEST_FOLDS = {0, 1}


def rebuild(data: Path, output: Path) -> None:
    from training.problems.passages import Schooling  # Only this needs PyTorch.

    labelled = chain(corpus.labelled_pages(data), corpus.linked_pages(data))
    real = [
        examine(sample) for sample in chain(labelled, corpus.good_pages(data, corpus.GOOD_SETS))
    ]
    known = [example for example in real if example.sample.fold != SEALED_FOLD]
    sealed = [example for example in real if example.sample.fold == SEALED_FOLD]
    composed = [examine(sample) for sample in composed_pages(known, _COMPOSED_PAGES, SEED)]
    schooling = Schooling(known)
    passages = schooling.passages_of(known)
    fitted = fit(known + composed, schooling.by_fold(passages))

    verdicts = [_judge(e, fitted.without_fold[e.sample.fold]) for e in known]
    _print("Cross-validation by group; its mistakes were studied", figures.report(verdicts))
    model = ProblemModel.from_arrays(fitted.arrays)
    verdicts = [_judge(example, model) for example in sealed]
    _print("The sealed groups", figures.report(verdicts))

    composed += map(examine, composed_pages(sealed, _COMPOSED_OF_THE_SEALED, SEED))
    passages += schooling.passages_of(sealed)
    arrays = fit(real + composed, schooling.by_fold(passages)).arrays
    np.savez_compressed(output, **arrays)
    unseen = chain(corpus.good_pages(data, corpus.GOOD_SETS_TO_JUDGE), corpus.manual_pages())
    verdicts = _judge_all(unseen, ProblemModel.from_arrays(arrays))
    _print(f"{output.name}, on good pages that it never saw", figures.false_alarms(verdicts))


def _judge(example: Example, model: ProblemModel) -> figures.Verdict:
    return figures.judge(example.sample, example.observation, model)


def _judge_all(samples: Iterable[Sample], model: ProblemModel) -> list[figures.Verdict]:
    return [figures.judge(replace(s, html=b""), observe(s.subject()), model) for s in samples]


def _print(heading: str, lines: Iterable[str]) -> None:
    print(f"\n{heading}\n", *lines, sep="\n", flush=True)


def _run(options: argparse.Namespace) -> None:
    def samples() -> Iterable[Sample]:
        if options.webis:
            columns = dict(column.split("=", 1) for column in options.column)
            return webis_pages(options.webis, options.annotations, columns)
        return corpus.labelled_pages(options.data)

    if options.webis and not options.tree:
        verdicts = _judge_all(samples(), shipped_model())
        if not verdicts:
            raise LayoutError(f"no annotated page has a folder in {options.webis / 'pages'}")
        tested = [verdict for verdict in verdicts if verdict.sample.fold in _WEBIS_TEST_FOLDS]
        _print("The shipped detectors, on the test sites", figures.by_kind(tested))
    elif not options.tree:
        rebuild(options.data, options.output)
    pages = (thesis.Page(sample, sample.subject(), tuple(options.logo)) for sample in samples())
    baseline = thesis.Baseline(pages, _WEBIS_TEST_FOLDS if options.webis else {SEALED_FOLD})
    if options.tree:
        print(baseline.tree(options.tree))
    else:
        _print("The thesis's method, on the same test groups", baseline.report())


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("CRAWLSIFT_DATA"))
    parser.add_argument("--output", type=Path, default=FOLDER / "problems.npz")
    parser.add_argument("--tree", metavar="KIND", help="only print the baseline's decision tree")
    parser.add_argument("--webis", type=Path, metavar="FOLDER", help="measure on such a data set")
    parser.add_argument("--annotations", type=Path, metavar="FILE", help="its table of labels")
    parser.add_argument("--column", action="append", default=[], metavar="KIND=HEADER")
    parser.add_argument("--logo", action="append", default=[], type=Path, help="a CAPTCHA's logo")
    options = parser.parse_args(arguments)
    if not (options.annotations if options.webis else options.data):
        parser.error("name the data folder, or --webis with --annotations")
    if not all("=" in column for column in options.column):
        parser.error("--column takes KIND=HEADER")
    try:
        _run(options)
    except (LayoutError, FileNotFoundError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    gc.disable()  # It would walk thousands of parsed pages again and again, and free nothing.
    main()
