"""What the options mean to the analysis, to the fetcher and to a seed's scope."""

from collections.abc import Mapping
from dataclasses import fields

from crawlsift.analysis.result import RenderingNeed
from crawlsift.analysis.selectors import Selectors
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.extensions import Detector, Extension, Fetcher, Reader, installed
from crawlsift.fetch.secrets import Secrets
from crawlsift.options.declarations import Options
from crawlsift.options.parsing import parse_options
from crawlsift.seeds import ScopeRules, ScopeType
from crawlsift.store.models import model_in_force
from crawlsift.urls import is_on


def analysis_settings(options: Options, *, for_crawl: bool = False) -> AnalysisSettings:
    """Only a crawl needs to know what a page loads, and how it words its links and forms."""
    extensions = _all_extensions(options)
    return AnalysisSettings(
        thresholds=dict(options.threshold),
        adult_domains=options.adult_domains,
        favor=options.favor,
        selectors=Selectors(options.keep_selector, options.drop_selector),
        model=model_in_force(options.collection) if options.model is None else options.model,
        captcha_logos=options.captcha_logo,
        has_browser=options.browser != "never",
        with_assets=for_crawl and options.assets,
        with_anchors=for_crawl and bool(secrets_of(options)),
        with_forms=for_crawl and options.submits_forms,
        readers=tuple(each for each in extensions if isinstance(each, Reader)),
        detectors=tuple(each for each in extensions if isinstance(each, Detector)),
        schemes=other_schemes(options),
    )


def other_fetchers(options: Options) -> list[Fetcher]:
    return [each for each in _all_extensions(options) if isinstance(each, Fetcher)]


def other_schemes(options: Options) -> tuple[str, ...]:
    """Return the schemes that can be fetched besides those of HTTP."""
    return tuple(scheme for fetcher in other_fetchers(options) for scheme in fetcher.schemes)


def secrets_of(options: Options) -> Secrets:
    withheld_from = () if options.insecure_logins else options.insecure
    return Secrets(options.cookies, options.header + options.auth, withheld_from)


def ignores_robots_of(options: Options, url: str) -> bool:
    return is_on(url, options.ignore_robots)


def scope_rules(options: Options, own_settings: Mapping[str, object]) -> ScopeRules:
    """What is set for one seed wins over what is set for all."""
    own = parse_options(own_settings, "crawl") if own_settings else Options()
    names = {rule.name for rule in fields(ScopeRules)} - {"own_page_limit"}
    rules = {name: getattr(own if name in own_settings else options, name) for name in names}
    rules["scope_type"] = ScopeType(rules["scope_type"])
    return ScopeRules(**rules, own_page_limit=own.page_limit)


def _all_extensions(options: Options) -> tuple[Extension, ...]:
    return (*options.extensions, *installed())


def need_to_render(options: Options) -> RenderingNeed:
    return RenderingNeed.LIKELY if options.browser == "auto" else RenderingNeed.POSSIBLE
