"""Flags and config keys are derived from the options' declarations; the rest must match them."""

from typing import get_type_hints

import pytest

from crawlsift.api.arguments import (
    AuditArguments,
    CrawlArguments,
    ExportArguments,
    RecrawlArguments,
)
from crawlsift.cli import main
from crawlsift.options import readers
from crawlsift.options.declarations import DECLARATIONS, Options, options_of
from crawlsift.options.parsing import parse_options, positive_name
from crawlsift.seeds import ScopeType


@pytest.mark.parametrize(
    ("command", "keywords", "besides"),
    [
        ("crawl", CrawlArguments, {"config", "seed_file"}),
        ("recrawl", RecrawlArguments, {"config", "collection"}),
        ("audit", AuditArguments, {"config", "user_agent_suffix"}),
    ],
)
def test_the_library_has_a_keyword_for_each_option(command, keywords, besides):
    names = set(map(positive_name, get_type_hints(keywords)))
    assert names ^ options_of(command).keys() == besides


def test_the_librarys_export_has_a_keyword_for_each_flag():
    flags = {max(flag.opts, key=len) for flag in main.commands["export"].params}
    keywords = {f"--{name.replace('_', '-')}" for name in get_type_hints(ExportArguments)}
    assert flags == keywords | {"collection", "--output"}


def test_each_declaration_names_a_reader():
    named = {each.reader for each in DECLARATIONS.values()} - {"choice"}
    assert [name for name in named if not callable(getattr(readers, name, None))] == []


def test_defaults_and_choices_that_are_spelled_out_are_the_real_ones():
    for name in ("max_body_size", "warc_size"):
        assert readers.size(DECLARATIONS[name].otherwise) == getattr(Options(), name)
    assert DECLARATIONS["scope_type"].choices == tuple(ScopeType)


def test_somebody_who_is_waiting_gets_one_retry_unless_they_ask_for_more():
    assert [parse_options({}, name).retries for name in ("crawl", "check", "mirrors")] == [3, 1, 1]
    assert parse_options({"retries": "0"}, "check").retries == 0
