"""``crawlsift exclude``: answering a complaint, for good and at once."""
