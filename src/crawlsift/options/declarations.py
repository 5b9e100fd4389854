"""The options of a job, spelled as on the command line."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from crawlsift.analysis.result import RenderingNeed
from crawlsift.analysis.settings import AnalysisSettings, Favor
from crawlsift.analysis.trained import TrainedModel
from crawlsift.errors import UsageError
from crawlsift.extensions import Detector, Extension, Fetcher, Reader, installed
from crawlsift.fetch.secrets import Cookie, HostField, Secrets
from crawlsift.frontier.scope import ScopeRules, ScopeType
from crawlsift.options import readers as read
from crawlsift.options import secrets as secret_values
from crawlsift.options.gates import Gate
from crawlsift.options.suggestions import intended_option
from crawlsift.page import Kind
from crawlsift.store.address import StoreAddress
from crawlsift.store.models import model_in_force
from crawlsift.units import parse_count, parse_duration, parse_rate, parse_size
from crawlsift.urls import split
from crawlsift.version import SOFTWARE

WARC_SIZE = 10**9


def _option(default: Any, reader: Callable[[Any], object]) -> Any:
    return field(default=default, metadata={"read": reader})


@dataclass(frozen=True, slots=True, kw_only=True)
class JobOptions:
    collection: Path | None = _option(None, read.path)
    store: StoreAddress | None = _option(None, StoreAddress.parse)
    dask: str | None = _option(None, str)
    workers: int | None = _option(None, parse_count)
    fail_on: tuple[Gate, ...] = _option((), read.gates)

    threshold: tuple[tuple[Kind, float], ...] = _option((), read.kind_scores)
    adult_domains: frozenset[str] = _option(frozenset(), read.domain_list)
    favor: Favor | None = _option(None, read.one_of("precision", "recall"))
    model: TrainedModel | None = _option(None, read.trained_model)
    topic: tuple[str, ...] = _option((), read.texts)
    extensions: tuple[Extension, ...] = _option((), read.extensions)

    browser: str = _option("never", read.browser_mode)
    browser_path: Path | None = _option(None, read.existing_file)
    close_popups: bool | None = _option(None, read.switch)
    captcha_logo: tuple[bytes, ...] = _option((), read.image_files)
    timeout: float = _option(60.0, read.positive(parse_duration))
    user_agent_suffix: str = _option("", read.header_text)

    @property
    def analysis_settings(self) -> AnalysisSettings:
        return AnalysisSettings(
            thresholds=dict(self.threshold),
            adult_domains=self.adult_domains,
            favor=self.favor,
            model=model_in_force(self.collection) if self.model is None else self.model,
            captcha_logos=self.captcha_logo,
            has_browser=self.browser != "never",
            readers=tuple(each for each in self.all_extensions if isinstance(each, Reader)),
            detectors=tuple(each for each in self.all_extensions if isinstance(each, Detector)),
            schemes=self.schemes,
        )

    @property
    def all_extensions(self) -> tuple[Extension, ...]:
        return (*self.extensions, *installed())

    @property
    def fetchers(self) -> list[Fetcher]:
        return [each for each in self.all_extensions if isinstance(each, Fetcher)]

    @property
    def schemes(self) -> tuple[str, ...]:
        return tuple(scheme for fetcher in self.fetchers for scheme in fetcher.schemes)

    @property
    def need_to_render(self) -> RenderingNeed:
        return RenderingNeed.LIKELY if self.browser == "auto" else RenderingNeed.POSSIBLE

    @property
    def user_agent(self) -> str:
        return f"{SOFTWARE} {self.user_agent_suffix}".strip()

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> Self:
        """Check and convert what a user gave. None stands for the default."""
        readers = {option.name: option.metadata["read"] for option in fields(cls)}
        values: dict[str, Any] = {}
        for name, value in given.items():
            is_negated = name.startswith("no_") and readers.get(name[3:]) is read.switch
            if not (is_negated or name in readers):
                meant = intended_option(name, readers)
                hint = f"; did you mean {meant!r}?" if meant else ""
                raise UsageError(f"there is no option {name!r}{hint}")
            if value is None:
                continue
            try:
                if is_negated:
                    values[name[3:]] = not read.switch(value)
                else:
                    values[name] = readers[name](value)
            except UsageError as error:
                raise UsageError(f"--{name.replace('_', '-')}: {error}") from None
        return cls(**values)


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlOptions(JobOptions):
    scope_type: ScopeType = _option(ScopeType.PREFIX, read.one_of(*ScopeType))
    include: tuple[str, ...] = _option((), read.regular_expressions)
    exclude: tuple[str, ...] = _option((), read.regular_expressions)
    depth: int | None = _option(None, parse_count)
    ascend: bool = _option(False, read.switch)
    sitemaps: bool = _option(True, read.switch)
    assets: bool = _option(True, read.switch)
    probes: bool = _option(True, read.switch)
    skip_mirrors: bool = _option(False, read.switch)
    forms: bool = _option(False, read.switch)
    form_words: tuple[str, ...] = _option((), read.words)
    form_limit: int = _option(100, read.positive(parse_count))
    keep_site: tuple[str, ...] = _option((), read.host_names)

    page_limit: int | None = _option(None, read.positive(parse_count))
    page_limit_per_seed: int | None = _option(None, read.positive(parse_count))
    size_limit: int | None = _option(None, read.positive(parse_size))
    time_limit: float | None = _option(None, read.positive(parse_duration))

    delay: float = _option(1.0, parse_duration)
    retries: int = _option(3, parse_count)
    ignore_robots: tuple[str, ...] = _option((), read.host_names)

    max_body_size: int = _option(100 * 10**6, read.positive(parse_size))
    proxy: str | None = _option(None, read.proxy_url)
    ca_file: Path | None = _option(None, read.existing_file)
    cookies: tuple[Cookie, ...] = _option((), secret_values.cookie_file)
    header: tuple[HostField, ...] = _option((), secret_values.host_headers)
    auth: tuple[HostField, ...] = _option((), secret_values.host_logins)
    allow_private: bool = _option(False, read.switch)
    warc_size: int = _option(WARC_SIZE, read.positive(parse_size))

    @property
    def secrets(self) -> Secrets:
        return Secrets(self.cookies, self.header + self.auth)

    @property
    def submits_forms(self) -> bool:
        return self.forms or bool(self.form_words)

    @property
    def analysis_settings(self) -> AnalysisSettings:
        return replace(
            super(CrawlOptions, self).analysis_settings,
            with_assets=self.assets,
            with_anchors=bool(self.secrets),
            with_forms=self.submits_forms,
        )

    def scope_rules(self, own_settings: Mapping[str, object]) -> ScopeRules:
        """What is set for one seed wins over what is set for all."""
        own = CrawlOptions.parse(own_settings) if own_settings else CrawlOptions()
        names = {rule.name for rule in fields(ScopeRules)} - {"own_page_limit"}
        rules = {name: getattr(own if name in own_settings else self, name) for name in names}
        return ScopeRules(**rules, own_page_limit=own.page_limit)

    def ignores_robots_of(self, url: str) -> bool:
        parts = split(url)
        return parts.host in self.ignore_robots or parts.hostname in self.ignore_robots


@dataclass(frozen=True, slots=True, kw_only=True)
class RecrawlOptions(CrawlOptions):
    policy: str = _option("age", read.one_of("age", "freshness", "uniform"))
    only: frozenset[str] = _option(frozenset(), read.faults)
    continuous: bool = _option(False, read.switch)
    rate: float | None = _option(None, read.positive(parse_rate))

    def __post_init__(self) -> None:
        if self.dask is not None:
            raise UsageError("--dask runs crawls and audits, but no recrawl")
        if self.continuous != (self.rate is not None):
            raise UsageError("--continuous and --rate, such as --rate 500/h, go together")
