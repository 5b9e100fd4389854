"""Analyses that break, importable by a worker process."""

import os
import signal

from crawlsift.analysis.pipeline import analyze_capture


def raising_on_poison(capture):
    if "poison" in capture.url:
        raise RecursionError("too deep")
    return analyze_capture(capture)


def dying_on_poison(capture):
    if "poison" in capture.url:
        os.kill(os.getpid(), signal.SIGKILL)
    return analyze_capture(capture)
