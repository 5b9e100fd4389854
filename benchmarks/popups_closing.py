"""Closing the pop-ups of real libraries.

npm install --prefix tests/browser --no-package-lock --ignore-scripts
python -m benchmarks.popups_closing [--development] [--screenshots FOLDER]
"""

import argparse
from pathlib import Path

from tests.support.browser import new_renderer, render
from tests.support.browser_libraries import DEVELOPMENT, HELD_OUT, PACKAGES, Packages, outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true", help="use that half")
    parser.add_argument("--screenshots", type=Path, help="save them in this folder")
    arguments = parser.parse_args()
    libraries = DEVELOPMENT if arguments.development else HELD_OUT
    closed = 0
    with new_renderer() as renderer:
        for library in libraries:
            rendering = render(renderer, library.page(), Packages(PACKAGES))
            closed += outcome(rendering) == "closed"
            print(f"{library.name:40} {outcome(rendering):12} {'; '.join(rendering.actions)}")
            shots = {"before": rendering.screenshot_before, "after": rendering.screenshot}
            for moment, image in shots.items() if arguments.screenshots else ():
                name = f"{Path(library.name).name}-{moment}.png"
                (arguments.screenshots / name).write_bytes(image or b"")
    print(f"closed {closed} of {len(libraries)}")


if __name__ == "__main__":
    main()
