"""The options of a job, spelled as on the command line."""

import difflib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from crawlsift.analysis.result import RenderingNeed
from crawlsift.analysis.settings import AnalysisSettings, Favor
from crawlsift.errors import UsageError
from crawlsift.frontier.scope import ScopeRules, ScopeType
from crawlsift.frontier.seeds import seed_file_entries, seed_url
from crawlsift.outputs.gates import Gate
from crawlsift.page import Kind
from crawlsift.units import parse_duration, parse_size
from crawlsift.urls import split, web_url, without_www
from crawlsift.version import SOFTWARE

WARC_SIZE = 10**9
_PROXY = re.compile(r"(?:(?:https?|socks4a?|socks5h?)://)?[^\s/]+/?")


def _count(value: object) -> int:
    if isinstance(value, bool) or not re.fullmatch(r"[0-9]{1,18}", str(value)):
        raise UsageError(f"{value!r} is not a whole number from 0 up")
    return int(str(value))


def _positive(read: Callable[[Any], float]) -> Callable[[Any], float]:
    def read_positive(value: object) -> float:
        if (number := read(value)) <= 0:
            raise UsageError("must be more than 0")
        return number

    return read_positive


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"{value!r} is neither true nor false")
    return value


def _several(value: Any) -> Iterable[Any]:
    return value if isinstance(value, list | tuple | set | frozenset) else [value]


def _patterns(value: object) -> tuple[str, ...]:
    patterns = []
    for pattern in _several(value):
        try:
            compiled = re.compile(pattern)
        except (re.error, TypeError) as error:
            raise UsageError(f"{pattern!r} is not a regular expression: {error}") from None
        lost_flag = compiled.flags & ~re.compile(compiled.pattern).flags & re.IGNORECASE
        patterns.append(f"(?i){compiled.pattern}" if lost_flag else compiled.pattern)
    return tuple(patterns)


def _hosts(value: object) -> tuple[str, ...]:
    hosts = []
    for text in map(str, _several(value)):
        try:
            host = split(seed_url(text if "://" in text else f"http://{text}")).host
        except ValueError:
            host = "*"
        if "*" in host:
            raise UsageError(f"{text!r} is not a host name; each host must be named")
        hosts.append(host)
    return tuple(hosts)


def _one_of(*choices: str) -> Callable[[object], str]:
    def read_choice(value: object) -> str:
        if value not in choices:
            raise UsageError(f"{value!r} is not one of {', '.join(choices)}")
        return choices[choices.index(value)]

    return read_choice


def _gates(value: object) -> tuple[Gate, ...]:
    return tuple(Gate.parse(str(text)) for text in _several(value))


def _thresholds(value: object) -> tuple[tuple[Kind, float], ...]:
    """Read a mapping from kinds to scores, or texts like ``captcha=0.9``."""
    texts = (
        map("{0[0]}={0[1]}".format, value.items())
        if isinstance(value, Mapping)
        else _several(value)
    )
    thresholds = []
    for text in map(str, texts):
        kind, _, score = text.lower().replace(" ", "").partition("=")
        if not re.fullmatch(r"0?\.\d+|0|1(?:\.0*)?", score):
            raise UsageError(f"{text!r} is not like captcha=0.9, with a score from 0 to 1")
        thresholds.append((Kind.parse(kind), float(score)))
    return tuple(sorted(dict(thresholds).items()))


def _domain_list(value: object) -> frozenset[str]:
    """Read a file of domains, URLs or lines of a hosts file."""
    domains = set()
    for where, line in seed_file_entries(str(value), _file_contents(value)[0]):
        name = line.split()[-1].removeprefix("*.").lstrip(".")
        url = web_url(name if "://" in name else f"http://{name}")
        if url is None or "," in name or ";" in name:
            raise UsageError(f"{where}: {line!r} is not a domain; write one a line")
        domains.add(without_www(split(url).hostname))
    return frozenset(domains)


def _file_contents(value: object) -> tuple[bytes, ...]:
    try:
        return tuple(_path(name).read_bytes() for name in _several(value))
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from None


def _header_text(value: object) -> str:
    if not str(value).isprintable():
        raise UsageError(f"{value!r} holds control characters")
    return str(value).strip()


def _proxy(value: object) -> str:
    if value != "" and not _PROXY.fullmatch(str(value)):
        raise UsageError("write it like http://proxy.example:3128 or socks5h://localhost:1080")
    return str(value)


def _path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or value == "":
        raise UsageError(f"{value!r} is not a path")
    return Path(value).expanduser()


def _existing_file(value: object) -> Path:
    if not _path(value).is_file():
        raise UsageError(f"there is no file {value}")
    return _path(value)


def _images(value: object) -> tuple[bytes, ...]:
    names = list(_several(value))
    if not names:
        return ()
    from crawlsift.analysis import screenshots

    if not screenshots.can_match_logos():
        raise UsageError("needs the browser extra: pip install 'crawlsift[browser]'")
    images = _file_contents(names)
    for name, image in zip(names, images, strict=True):
        if screenshots.read_pixels(image) is None:
            raise UsageError(f"{name} is not an image")
    return images


def _browser_mode(value: object) -> str:
    if isinstance(value, bool):
        return "always" if value else "never"
    return _one_of("never", "auto", "always")(value)


def _option(default: Any, read: Callable[[Any], object]) -> Any:
    return field(default=default, metadata={"read": read})


@dataclass(frozen=True, slots=True, kw_only=True)
class JobOptions:
    collection: Path | None = _option(None, _path)
    workers: int | None = _option(None, _count)
    fail_on: tuple[Gate, ...] = _option((), _gates)

    threshold: tuple[tuple[Kind, float], ...] = _option((), _thresholds)
    adult_domains: frozenset[str] = _option(frozenset(), _domain_list)
    favor: Favor | None = _option(None, _one_of("precision", "recall"))

    browser: str = _option("never", _browser_mode)
    browser_path: Path | None = _option(None, _existing_file)
    close_popups: bool | None = _option(None, _switch)
    captcha_logo: tuple[bytes, ...] = _option((), _images)
    timeout: float = _option(60.0, _positive(parse_duration))
    user_agent_suffix: str = _option("", _header_text)

    @property
    def analysis_settings(self) -> AnalysisSettings:
        return AnalysisSettings(
            thresholds=dict(self.threshold),
            adult_domains=self.adult_domains,
            favor=self.favor,
            captcha_logos=self.captcha_logo,
            has_browser=self.browser != "never",
        )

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
        values = {}
        for name, value in given.items():
            if readers.get(name.removeprefix("no_")) is _switch and name.startswith("no_"):
                name, value = name.removeprefix("no_"), value is not True
            if name not in readers:
                close = difflib.get_close_matches(name, readers, n=1)
                hint = f"; did you mean {close[0]!r}?" if close else ""
                raise UsageError(f"there is no option {name!r}{hint}")
            try:
                if value is not None:
                    values[name] = readers[name](value)
            except UsageError as error:
                raise UsageError(f"--{name.replace('_', '-')}: {error}") from None
        return cls(**values)


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlOptions(JobOptions):
    scope_type: ScopeType = _option(ScopeType.PREFIX, _one_of(*ScopeType))
    include: tuple[str, ...] = _option((), _patterns)
    exclude: tuple[str, ...] = _option((), _patterns)
    depth: int | None = _option(None, _count)
    ascend: bool = _option(False, _switch)
    sitemaps: bool = _option(True, _switch)
    assets: bool = _option(True, _switch)
    probes: bool = _option(True, _switch)
    skip_mirrors: bool = _option(False, _switch)
    keep_site: tuple[str, ...] = _option((), _hosts)

    page_limit: int | None = _option(None, _positive(_count))
    page_limit_per_seed: int | None = _option(None, _positive(_count))
    size_limit: int | None = _option(None, _positive(parse_size))
    time_limit: float | None = _option(None, _positive(parse_duration))

    delay: float = _option(1.0, parse_duration)
    retries: int = _option(3, _count)
    ignore_robots: tuple[str, ...] = _option((), _hosts)

    max_body_size: int = _option(100 * 10**6, _positive(parse_size))
    proxy: str | None = _option(None, _proxy)
    ca_file: Path | None = _option(None, _existing_file)
    allow_private: bool = _option(False, _switch)
    warc_size: int = _option(WARC_SIZE, _positive(parse_size))

    @property
    def scope_rules(self) -> ScopeRules:
        return ScopeRules(**{rule.name: getattr(self, rule.name) for rule in fields(ScopeRules)})

    def ignores_robots_of(self, url: str) -> bool:
        parts = split(url)
        return parts.host in self.ignore_robots or parts.hostname in self.ignore_robots
