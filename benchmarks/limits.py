"""CPU time of each kind of input at a usual size and at ten times that. Linear growth gives 10.

python -m benchmarks.limits [WORD ...]
"""

import sys
import time

from benchmarks.limit_shapes import SHAPES, Work

_ROUNDS = 3


def cpu_seconds(work: Work) -> float:
    times = []
    for _ in range(_ROUNDS):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def main(words: list[str]) -> None:
    print("| Input | Size | ms | ms at 10 times | Ratio |\n|---|--:|--:|--:|--:|")
    for name, (size, make) in SHAPES.items():
        if not words or any(word in name for word in words):
            usual, tenfold = (1000 * cpu_seconds(make(n)) for n in (size, 10 * size))
            row = f"| {name} | {size:,} | {usual:.1f} | {tenfold:.1f} | {tenfold / usual:.1f} |"
            print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
