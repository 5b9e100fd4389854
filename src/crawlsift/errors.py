"""Exceptions are for misuse and a broken environment. A bad page is a value, never one of these."""


class CrawlsiftError(Exception):
    """The job cannot be done. The message says why, and what to do next."""

    exit_code = 1


class UsageError(CrawlsiftError, ValueError):
    """An argument or option is wrong; nothing was done."""

    exit_code = 2


class CollectionError(CrawlsiftError):
    """A collection is missing, in use, too new, or cannot be written."""


class CallbackError(CrawlsiftError):
    """Carries what a caller's function raised past the handlers for defects and storage."""


def require_extra(extra: str, *modules: str, needed_by: str) -> None:
    from importlib.util import find_spec

    if not all(map(find_spec, modules)):
        raise CrawlsiftError(
            f'{needed_by} needs an extra; in the clone, run: pip install ".[{extra}]"'
        )
