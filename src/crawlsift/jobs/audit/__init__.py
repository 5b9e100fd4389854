"""The audit. Start reading at :mod:`crawlsift.jobs.audit.run`."""
