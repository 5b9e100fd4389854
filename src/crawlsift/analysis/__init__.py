"""From a capture to a page: pure, and the same for a crawl, an audit and ``check``.

Start reading at :mod:`crawlsift.analysis.pipeline`.
"""

from crawlsift.analysis.compiled import prefer_builds

prefer_builds()
