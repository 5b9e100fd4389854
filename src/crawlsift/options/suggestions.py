"""Which option somebody meant by a name that is none."""

from collections.abc import Collection

# What wget, curl, Scrapy, Crawlee and Browsertrix call these.
_NAMES_ELSEWHERE = {
    "page_limit": ("max_pages", "limit", "max_requests_per_crawl", "closespider_pagecount"),
    "depth": ("max_depth", "level", "depth_limit", "max_crawl_depth"),
    "delay": ("wait", "download_delay", "page_extra_delay"),
    "retries": ("tries", "retry_times", "max_request_retries"),
    "size_limit": ("quota",),
    "exclude": ("reject_regex", "deny", "scope_exclude_rx"),
    "include": ("accept_regex", "allow", "scope_include_rx"),
    "cookies": ("load_cookies",),
    "auth": ("user", "password"),
    "seed_file": ("input_file", "url_file"),
    "collection": ("output", "output_dir", "directory_prefix"),
    "browser": ("render", "javascript", "headless"),
}


def intended_option(name: str, known: Collection[str]) -> str | None:
    """All names are spelled with underscores."""
    import difflib  # Only a mistake needs it, and every command loads this module.

    ours = [option for option, others in _NAMES_ELSEWHERE.items() if name in others]
    guesses = [*ours, *difflib.get_close_matches(name, sorted(known), n=1)]
    return next((guess for guess in guesses if guess in known), None)
