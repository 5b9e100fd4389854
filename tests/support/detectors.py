"""Detectors that break the analysis, importable by a worker process."""

import os
import signal


class RaisingOnPoison:
    def detect(self, page, body):
        if "poison" in page.url:
            raise RecursionError("too deep")
        return []


class DyingOnPoison:
    def detect(self, page, body):
        if "poison" in page.url:
            os.kill(os.getpid(), signal.SIGKILL)
        return []
