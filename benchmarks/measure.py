"""The cost of a command, its start-up and its child processes included."""

import resource
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float
    """The resident sets of all processes added up, so shared libraries count several times."""
    output: str


def measure(command: list[str]) -> Cost:
    cpu_before, started, peak = _children_cpu(), time.monotonic(), 0
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        output = process.stdout.read().decode()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(_children_cpu() - cpu_before, time.monotonic() - started, peak / 1e6, output)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
