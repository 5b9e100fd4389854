"""The signals by which a page or its site objects to AI training or text mining.

A signal is spelled ``place:name`` or ``place:name:detail``, as in ``robots.txt:disallow:GPTBot``.
A record stores only what its own capture states. That is put together with what the site's files
state whenever it is read, so the order in which they came plays no part.
"""
