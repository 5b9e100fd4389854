"""A detector: pages that say in their structured data that they are not free to read.

To have every command use it, name it in the `pyproject.toml` of an installed package:

    [project.entry-points."crawlsift.extensions"]
    paywall = "paywall:PaywallDetector"
"""

import re

from crawlsift import Problem

NOT_FREE = re.compile(rb'"isAccessibleForFree"\s*:\s*"?false', re.IGNORECASE)


class PaywallDetector:
    def detect(self, page, body):
        if mark := NOT_FREE.search(body):
            severity = "major" if len(page.text) < 1000 else "minor"
            yield Problem("x_paywall", severity, 0.9, [mark[0].decode()])
