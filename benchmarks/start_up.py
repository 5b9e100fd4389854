"""How long somebody waits for the smallest commands, beside an empty Python.

python -m benchmarks.start_up
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.support.running import COMMAND
from tests.support.server import html


def seconds(command: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (page := Path(folder, "page.html")).write_text(html())
        commands = {
            "python -c pass": [sys.executable, "-c", "pass"],
            "crawlsift --help": [COMMAND, "--help"],
            "crawlsift check page.html": [COMMAND, "check", str(page)],
        }
        for name, command in commands.items():
            print(f"| `{name}` | {median(seconds(command) for _ in range(11)):.2f} s |")


if __name__ == "__main__":
    main()
