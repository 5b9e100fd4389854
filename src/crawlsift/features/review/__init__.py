"""The review page: a local web application for looking at pages and correcting them.

``server`` and ``guard`` speak HTTP, ``service`` does what the page asks for, ``replay`` serves
archived pages, and ``static/`` is the page itself, served as it is written.
"""
