"""Every option, declared once. Its flag, its help and its config key are derived from this.

``--help`` loads this module, so it imports next to nothing and names its readers.
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

from crawlsift.version import PRODUCT_TOKEN, SOFTWARE

if TYPE_CHECKING:
    from collections.abc import Callable
    from pathlib import Path

    from crawlsift.analysis.settings import Favor
    from crawlsift.analysis.trained import TrainedModel
    from crawlsift.extensions import Extension
    from crawlsift.fetch.cookies import Cookie
    from crawlsift.fetch.secrets import HostField
    from crawlsift.options.gates import Gate
    from crawlsift.page import Kind
    from crawlsift.store.address import StoreAddress

BROWSER_MODES = ("never", "auto", "always")

_CRAWL, _RECRAWL = ("crawl",), ("recrawl",)
_CRAWLS = (*_CRAWL, *_RECRAWL)
_JOBS = (*_CRAWLS, "audit")
_JUDGING = (*_JOBS, "check")
_FETCHING = (*_CRAWLS, "check", "mirrors")
_READING = ("mirrors", "export", "report", "review", "train", "exclude", "why")


class Declaration(NamedTuple):
    commands: tuple[str, ...]
    reader: str
    """The function in ``readers`` that checks and converts a value."""
    metavar: str | None
    help: str
    choices: tuple[str, ...] = ()
    repeats: bool = False
    per_seed: bool = False
    """Whether a config file can set it for a single seed."""
    otherwise: str = ""
    """What happens without it, if the default does not say."""
    help_in_recrawl: str = ""
    interactive_default: object = None
    """For ``check`` and ``mirrors``, where somebody is waiting."""
    no_flag_in: tuple[str, ...] = ()


def _option(default: Any, *essentials: Any, **details: Any) -> Any:
    return field(default=default, metadata={"declaration": Declaration(*essentials, **details)})


def _switch(default: bool | None, commands: tuple[str, ...], text: str, **details: Any) -> Any:
    """One that is on by default has the flag ``--no-...``, which the text then describes."""
    return _option(default, commands, "switch", None, text, **details)


def _choice(
    default: str | None, commands: tuple[str, ...], text: str, *choices: str, **details: Any
) -> Any:
    return _option(default, commands, "choice", None, text, choices=choices, **details)


def _list(commands: tuple[str, ...], reader: str, metavar: str, text: str, **details: Any) -> Any:
    return _option((), commands, reader, metavar, text, repeats=True, **details)


SECTION_STARTS = {
    "scope_type": "Scope",
    "page_limit": "Limits",
    "warc_size": "WARCs",
    "delay": "Politeness",
    "cookies": "Logins and network",
    "fail_on": "Verdicts and text",
    "browser": "Browser",
    "workers": "Machines",
}
"""The help has a heading above each of these options."""


@dataclass(frozen=True, slots=True, kw_only=True, repr=False, eq=False)
class Options:
    """What a user asked for, checked and converted. ``parsing.parse_options`` makes one."""

    # Each command takes its collection in its own way.
    collection: Path | None = _option(None, _JOBS, "path", "DIR", "", no_flag_in=_JOBS)
    extensions: tuple[Extension, ...] = _option((), _JOBS, "extensions", None, "", no_flag_in=_JOBS)
    follow: Callable[[str], object] | None = _option(
        None, _CRAWLS, "function", None, "", no_flag_in=_CRAWLS
    )
    policy: str = _choice(
        "age", _RECRAWL, "What to spend the budget on.", "age", "freshness", "uniform"
    )
    only: tuple[str, ...] = _list(
        _RECRAWL,
        "faults",
        "KIND",
        "Retry only pages with this problem; also junk, failed, or a reason such as timeout.",
    )
    continuous: bool = _switch(False, _RECRAWL, "Keep running, at --rate.")
    rate: float | None = _option(
        None, _RECRAWL, "rate", "N/TIME", "Pages for --continuous, such as 500/h or 10000/day."
    )

    scope_type: str = _choice(
        "prefix",
        _CRAWL,
        "What belongs to a seed.",
        *("page", "prefix", "host", "domain", "any"),
        otherwise="prefix, its folder",
        per_seed=True,
    )
    include: tuple[str, ...] = _list(
        _CRAWL,
        "patterns",
        "RE",
        "Also crawl URLs that match. It only widens the scope; for nothing but these and the"
        " seeds, add --scope-type page.",
        per_seed=True,
    )
    exclude: tuple[str, ...] = _list(
        _CRAWL, "patterns", "RE", "Never fetch URLs that match, assets included.", per_seed=True
    )
    depth: int | None = _option(
        None, _CRAWL, "count", "N", "Most links from a seed.", otherwise="no limit", per_seed=True
    )
    ascend: bool = _switch(
        False, _CRAWL, "Also try the folders above each page, within scope.", per_seed=True
    )
    sitemaps: bool = _switch(True, _CRAWLS, "Do not read sitemaps.", per_seed=True)
    assets: bool = _switch(
        True, _CRAWL, "Do not archive images, styles and scripts.", per_seed=True
    )
    probes: bool = _switch(True, _CRAWL, "Do not ask hosts for a made-up URL.")
    topic: tuple[str, ...] = _list(
        ("crawl", "audit"),
        "texts",
        "WORDS|URL|FILE",
        "What is relevant: words, or an example page.",
    )
    forms: bool = _switch(False, _CRAWL, "Submit forms that only look something up.")
    form_words: tuple[str, ...] = _list(
        _CRAWL, "words", "WORDS", "What to type into them, comma-separated."
    )
    form_limit: int = _option(100, _CRAWL, "positive_count", "N", "Most submissions of one form.")
    guessing: bool = _switch(
        True, _CRAWLS, "Skip nothing as a trap, by a URL rule or as a junk page's link."
    )
    skip_mirrors: bool = _switch(False, _CRAWLS, "Stop fetching a site that copies another.")
    keep_site: tuple[str, ...] = _list(
        (*_CRAWLS, "mirrors"), "host_names", "HOST", "Of mirrors, keep this one."
    )

    page_limit: int | None = _option(
        None,
        _CRAWLS,
        "positive_count",
        "N",
        "Most pages in the collection.",
        help_in_recrawl="Most pages in this run.",
        per_seed=True,
    )
    page_limit_per_seed: int | None = _option(
        None,
        _CRAWLS,
        "positive_count",
        "N",
        "Most pages of each seed.",
        help_in_recrawl="Most pages of each seed in this run.",
    )
    size_limit: int | None = _option(
        None,
        _CRAWLS,
        "size",
        "SIZE",
        "Size of the archive, such as 500MB or 2GiB.",
        help_in_recrawl="Most growth of the archive, such as 500MB.",
    )
    time_limit: float | None = _option(
        None, _CRAWLS, "positive_duration", "TIME", "Length of this run, such as 90s or 10h."
    )
    max_body_size: int = _option(
        10**8, _FETCHING, "size", "SIZE", "Cut larger bodies.", otherwise="100MB"
    )
    warc_size: int = _option(
        10**9, _CRAWLS, "size", "SIZE", "When to start a new WARC.", otherwise="1GB"
    )
    warc_prefix: str = _option(
        PRODUCT_TOKEN, _CRAWLS, "file_prefix", "NAME", "How the WARCs' names begin."
    )
    warc_info: tuple[tuple[str, str], ...] = _list(
        _CRAWLS, "warc_fields", "KEY=VALUE", "A field of their warcinfo, such as operator=Ann."
    )

    delay: float = _option(
        1, (*_CRAWLS, "mirrors"), "duration", "SECONDS", "Least gap between a host's pages."
    )
    timeout: float = _option(
        60,
        (*_FETCHING, "audit"),
        "positive_duration",
        "SECONDS",
        "For a whole exchange, and for a rendering.",
    )
    retries: int = _option(
        3, _FETCHING, "count", "N", "Further tries after a passing fault.", interactive_default=1
    )
    user_agent_suffix: str = _option(
        "",
        (*_FETCHING, "audit"),
        "header_text",
        "TEXT",
        "Say who you are, such as a contact URL.",
        no_flag_in=("audit",),
    )
    ignore_robots: tuple[str, ...] = _list(
        _FETCHING,
        "host_names_or_all",
        "HOST",
        "Do not obey this host's robots.txt and nofollow; '*' is every host.",
    )

    cookies: tuple[Cookie, ...] = _option(
        (), _FETCHING, "cookie_file", "FILE", "Send the cookies of this cookies.txt."
    )
    header: tuple[HostField, ...] = _list(
        _FETCHING,
        "host_headers",
        "'HOST=NAME: VALUE'",
        "Send a header to one host; From may go to *.",
    )
    auth: tuple[HostField, ...] = _list(
        _FETCHING, "host_logins", "HOST=USER:PASSWORD", "Basic authentication for a host."
    )
    proxy: str | None = _option(
        None,
        _FETCHING,
        "proxy_url",
        "URL",
        "Go through this proxy.",
        otherwise="from http_proxy and https_proxy",
    )
    ca_file: Path | None = _option(
        None, _FETCHING, "existing_file", "FILE", "Trust only the certificates in this PEM file."
    )
    insecure: tuple[str, ...] = _list(
        _FETCHING,
        "host_names",
        "HOST",
        "Accept this host's certificate, whatever is wrong with it.",
    )
    insecure_logins: bool = _switch(
        False, _FETCHING, "Send cookies, headers and passwords to those hosts too."
    )
    allow_private: bool = _switch(
        False, _FETCHING, "Follow links to private and loopback addresses."
    )

    fail_on: tuple[Gate, ...] = _list(
        _JOBS, "gates", "'WHAT>N[%]'", "Exit with 3 if there is more of a kind, junk or bad-seeds."
    )
    threshold: tuple[tuple[Kind, float], ...] = _list(
        _JUDGING,
        "kind_scores",
        "KIND=SCORE",
        "The score from which a problem counts, such as captcha=0.9.",
    )
    adult_domains: frozenset[str] = _option(
        frozenset(), _JUDGING, "domain_list", "FILE", "Domains to count as adult, one a line."
    )
    favor: Favor | None = _choice(
        None, _JUDGING, "Leave doubtful blocks out of the text, or in.", "precision", "recall"
    )
    model: TrainedModel | None = _option(
        None,
        _JUDGING,
        "trained_model",
        "PATH",
        "What `train` wrote: its file or collection, or 'shipped' for none.",
        otherwise="the collection's own",
    )

    browser: str = _option(
        "never",
        _JUDGING,
        "browser_mode",
        None,
        "Render pages: auto only where needed; alone it means always.",
        choices=BROWSER_MODES,
    )
    browser_post: bool = _switch(
        False, (*_CRAWLS, "check"), "Let a rendered page's own scripts send POST."
    )
    browser_path: Path | None = _option(
        None, _JUDGING, "existing_file", "FILE", "The Chromium or Chrome to use."
    )
    close_popups: bool | None = _switch(
        None, _JUDGING, "Reject or close pop-ups in the browser.", otherwise="when crawling"
    )
    captcha_logo: tuple[bytes, ...] = _list(
        _JUDGING, "image_files", "FILE", "An image to look for in screenshots."
    )

    workers: int | None = _option(
        None, _JOBS, "count", "N", "Most analysis processes.", otherwise="by cores"
    )
    store: StoreAddress | None = _option(
        None,
        (*_JOBS, *_READING),
        "store_address",
        "postgresql://...",
        "The shared database that holds the state. The collection's folder remembers it.",
    )
    dask: str | None = _option(
        None, ("crawl", "audit"), "string", "ADDRESS", "Do the work on this Dask cluster."
    )

    @property
    def user_agent(self) -> str:
        return f"{SOFTWARE} {self.user_agent_suffix}".strip()

    @property
    def submits_forms(self) -> bool:
        return self.forms or bool(self.form_words)


DECLARATIONS: dict[str, Declaration] = {f.name: f.metadata["declaration"] for f in fields(Options)}


def options_of(command: str) -> dict[str, Declaration]:
    return {name: each for name, each in DECLARATIONS.items() if command in each.commands}


def defaults_of(command: str) -> Options:
    """Return a command's options where the user gives none."""
    if command in _JOBS:
        return Options()
    own: dict[str, Any] = {name: each.interactive_default for name, each in DECLARATIONS.items()}
    return Options(**{name: value for name, value in own.items() if value is not None})
