"""The keywords of the library, typed. A test holds them to the declarations of the options."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from typing import Literal, TypedDict

from crawlsift.analysis.settings import Favor
from crawlsift.extensions import Extension

PathArgument = str | os.PathLike[str]


class _JobArguments(TypedDict, total=False):
    config: PathArgument | None
    store: str | None
    workers: int | None
    fail_on: str | Iterable[str]
    threshold: Mapping[str, float] | str | Iterable[str]
    adult_domains: PathArgument | None
    favor: Favor | None
    model: PathArgument | None
    extensions: Iterable[Extension]
    browser: Literal["never", "auto", "always"] | bool
    browser_path: PathArgument | None
    close_popups: bool
    captcha_logo: PathArgument | Iterable[PathArgument]
    timeout: float | str | timedelta


class AuditArguments(_JobArguments, total=False):
    """The flags of ``crawlsift audit``, with underscores for dashes."""

    collection: PathArgument | None
    dask: str | None
    topic: PathArgument | Iterable[PathArgument]


class _FetchArguments(_JobArguments, total=False):
    follow: Callable[[str], object] | None
    no_sitemaps: bool
    no_guessing: bool
    skip_mirrors: bool
    keep_site: str | Iterable[str]
    page_limit: int | None
    page_limit_per_seed: int | None
    size_limit: int | str | None
    time_limit: float | str | timedelta | None
    delay: float | str | timedelta
    retries: int
    ignore_robots: str | Iterable[str]
    max_body_size: int | str
    user_agent_suffix: str
    proxy: str | None
    ca_file: PathArgument | None
    allow_private: bool
    cookies: PathArgument | None
    header: Mapping[str, str | Mapping[str, str]] | str | Iterable[str]
    auth: Mapping[str, str | tuple[str, str]] | str | Iterable[str]
    warc_size: int | str
    warc_prefix: str
    warc_info: Mapping[str, str | Iterable[str]] | str | Iterable[str]
    insecure: str | Iterable[str]
    insecure_logins: bool
    browser_post: bool


class CrawlArguments(AuditArguments, _FetchArguments, total=False):
    """The flags of ``crawlsift crawl``."""

    seed_file: PathArgument | Iterable[PathArgument] | None
    scope_type: Literal["page", "prefix", "host", "domain", "any"]
    include: str | Iterable[str]
    exclude: str | Iterable[str]
    depth: int | None
    ascend: bool
    no_assets: bool
    no_probes: bool
    forms: bool
    form_words: str | Iterable[str]
    form_limit: int


class RecrawlArguments(_FetchArguments, total=False):
    """The flags of ``crawlsift recrawl``."""

    policy: Literal["age", "freshness", "uniform"]
    only: str | Iterable[str]
    continuous: bool
    rate: str


class ExportArguments(TypedDict, total=False):
    """The flags of ``crawlsift export``."""

    format: str | None
    shard_size: int | str | None
    latest: bool
    all: bool
    since: str | date | None
    lang: str | Iterable[str]
    host: str | Iterable[str]
    exclude: str | re.Pattern[str] | Iterable[str | re.Pattern[str]]
    kind: str | Iterable[str]
    drop: str | Iterable[str]
    after: str | date | None
    before: str | date | None
    rejects: PathArgument | None
    markdown: bool
    no_links: bool
    no_pictures: bool
    keep_repeated: bool
    store: str | None
