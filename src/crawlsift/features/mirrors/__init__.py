"""ReplicaPair sites that are copies of each other, after Carvalho et al. (2018).

    sites -> candidates -> comparison -> (features -> learning) -> detection -> reduction

A crawl needs only ``sites``, ``comparison``, ``keeping`` and ``suspicion``, which do without numpy.
"""
