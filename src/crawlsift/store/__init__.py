"""A collection's private state. All SQL lives here."""

from crawlsift.store.collection import Collection, is_collection

__all__ = ["Collection", "is_collection"]
