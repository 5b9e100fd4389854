"""What all problem detectors together cost, as a multiple of parsing the same pages.

python -m benchmarks.problems DATA
"""

from collections.abc import Iterable
from itertools import islice
from time import process_time

from crawlsift.analysis.problems import detect_problems
from training.data import data_folder
from training.problems import corpus

_EVERY = 5


def compare(name: str, samples: Iterable[corpus.Sample]) -> None:
    pages, parsing, detecting = 0, 0.0, 0.0
    for sample in islice(samples, 0, None, _EVERY):
        start = process_time()
        subject = sample.subject()
        parsed = process_time()
        detect_problems(subject, known=(), thresholds={}, adult_domains=frozenset())
        if pages:  # The first page loads the model.
            parsing += parsed - start
            detecting += process_time() - parsed
        pages += 1
    print(
        f"{name}: {pages} pages, parsing {parsing / pages * 1000:.2f} ms,"
        f" detecting {detecting / pages * 1000:.2f} ms, ratio {detecting / parsing:.2f}"
    )


def main() -> None:
    data = data_folder(__doc__)
    compare("good pages", corpus.good_pages(data, corpus.GOOD_SETS))
    compare("labelled pages", corpus.labelled_pages(data))
    compare("manuals", corpus.manual_pages())


if __name__ == "__main__":
    main()
