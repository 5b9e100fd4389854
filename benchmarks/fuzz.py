"""Coverage-guided fuzzing of one of crawlsift's own parsers. Needs ``pip install atheris``.

python -m benchmarks.fuzz TARGET [SECONDS [built]]

The core runs from its source, where atheris sees the branches, unless "built" asks for its builds.
"""

import sys
import tempfile
from pathlib import Path

import atheris


def main(name: str, seconds: str = "60", core: str = "source") -> None:
    with atheris.instrument_imports(include=["crawlsift"]):
        from crawlsift.analysis import compiled

        if core != "built":
            compiled.MODULES = ()
        from tests.support.fuzzing import TARGETS

        target, samples = TARGETS[name]
        for sample in samples:  # The first call imports the rest.
            target(sample)
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(samples):
            Path(corpus, str(number)).write_bytes(sample)
        flags = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=4096", "-verbosity=0"]
        atheris.Setup([sys.argv[0], corpus, *flags, "-print_final_stats=1"], target)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
