"""The review page: a local web application for looking at pages and correcting them.

``server`` and ``guard`` speak HTTP, ``desk`` does what the page asks for, and ``static/`` is the
page itself, served as it is written.
"""

from crawlsift.review.server import ReviewServer

__all__ = ["ReviewServer"]
