"""A collection's private state. All SQL lives here."""

from crawlsift.store.collection import STORAGE_ERRORS, Collection, is_collection

__all__ = ["STORAGE_ERRORS", "Collection", "is_collection"]
