"""The audit. Start reading at :mod:`crawlsift.engine.audit`."""
