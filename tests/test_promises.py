"""What was released stays: the public interface, and collections of each format.

A new name, parameter, flag or field is added to public_interface.txt. No line ever leaves it.
"""

import inspect
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import crawlsift
from crawlsift.capture import Reason
from crawlsift.cli import main
from crawlsift.page import Kind, Outcome, Role
from crawlsift.store.schema import FORMAT_VERSION
from crawlsift.store.sqlite import file_lock
from tests.support.running import exported, invoke, printed

HERE = Path(__file__).parent


def parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind is parameter.VAR_KEYWORD:
            (options,) = get_args(get_type_hints(function)[parameter.name])
            yield from (f"{name}({option}=)" for option in options.__annotations__)
        elif not parameter.name.startswith("_"):
            position = "" if parameter.kind is parameter.KEYWORD_ONLY else f"{place}: "
            default = "" if parameter.default is parameter.empty else "="
            yield f"{name}({position}{parameter.name}{default})"


def python_interface():
    for name in crawlsift.__all__:
        yield name
        thing = getattr(crawlsift, name)
        if inspect.isfunction(thing) or name in ("Document", "Problem", "Resource"):
            yield from parameters(name, thing)
        # A field without a default is no attribute of its class.
        fields = getattr(thing, "__dataclass_fields__", {})
        for member, value in (fields | vars(thing)).items() if inspect.isclass(thing) else ():
            if not member.startswith("_"):
                yield f"{name}.{member}"
                if inspect.isfunction(value):
                    yield from parameters(f"{name}.{member}", value)


def command_line():
    for name, command in main.commands.items():
        for parameter in command.params:
            for flag in (*parameter.opts, *parameter.secondary_opts):
                choices = getattr(parameter.type, "choices", [""])
                yield from (f"crawlsift {name} {flag} {choice}".strip() for choice in choices)


def page_record():
    yield from (f"record {field}" for field in crawlsift.analyze("<p>Hello").to_dict())
    for words in (Kind, Outcome, Reason, Role):
        yield from (f"record {words.__name__.lower()} {word}" for word in words)


def test_the_public_interface_is_the_pinned_one():
    pinned = set((HERE / "public_interface.txt").read_text().splitlines())
    assert {*python_interface(), *command_line(), *page_record()} == pinned


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_collection_of_each_format_opens_whole(version, tmp_path):
    """Each is the demo site, crawled, recrawled and corrected, with its exports of that time."""
    shutil.unpack_archive(HERE / "collections" / f"format-{version}.zip", tmp_path)
    collection = tmp_path / "collection"
    for name, flags in {"kept": [], "all": ["--all"]}.items():
        then = list(map(json.loads, (tmp_path / f"{name}.jsonl").read_text("utf-8").splitlines()))
        now = exported(collection, *flags)
        assert [{field: new[field] for field in then[0]} for new in now] == then
    assert all(record["markdown"] for record in exported(collection, "--markdown"))
    invoke("report", collection)
    list(crawlsift.audit(collection, collection=collection, workers=0))
    assert [record["id"] for record in exported(collection, "--all")] == [old["id"] for old in then]


@pytest.fixture
def first_format(tmp_path):
    shutil.unpack_archive(HERE / "collections" / "format-1.zip", tmp_path)
    return tmp_path / "collection"


def test_records_of_format_1_have_no_referrer_but_its_queue_still_explains(first_format):
    records = exported(first_format, "--all")
    assert {(record["referrer"], record["depth"]) for record in records} == {(None, None)}
    seed, linked = (record["url"] for record in exported(first_format)[:2])
    (answer,) = printed("why", first_format, linked, "--json")
    assert [step["url"] for step in answer["chain"]] == [seed, linked]
    log = invoke("export", first_format, "--format=crawl-log").stdout.splitlines()
    assert {len(line.split()) for line in log} == {12}


def test_a_collection_that_cannot_be_migrated_is_read_through_a_copy(first_format):
    """The lock stands for a read-only folder, which would not stop root."""
    with file_lock(first_format / "state/lock"):
        assert exported(first_format)
        with closing(sqlite3.connect(first_format / "state/collection.sqlite")) as database:
            assert database.execute("PRAGMA user_version").fetchone() == (1,)
