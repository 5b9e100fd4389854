"""``--forms``: the pages that only a form leads to."""
