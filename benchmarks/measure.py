"""The cost of a command, its start-up and its child processes included."""

import resource
import subprocess
import tempfile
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


def measure(command: list[str], cwd: str | None = None, statuses: tuple[int, ...] = (0,)) -> Cost:
    cpu_before, started, peak = _children_cpu(), time.monotonic(), 0
    cpu_seen: dict[int, float] = {}
    # A pipe that nobody reads meanwhile would fill up.
    with (
        tempfile.TemporaryFile("w+") as printed,
        psutil.Popen(command, stdout=printed, stderr=subprocess.DEVNULL, cwd=cwd) as process,
    ):
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                cpu_seen |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        printed.seek(0)
        output = printed.read()
    if process.returncode not in statuses:
        raise subprocess.CalledProcessError(process.returncode, command)
    # The system counts only processes that were waited for, which a browser's are not always.
    cpu = max(_children_cpu() - cpu_before, sum(cpu_seen.values()))
    return Cost(cpu, time.monotonic() - started, peak / 1e6, output)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
