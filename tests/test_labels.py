import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.errors import CollectionError
from crawlsift.labels import (
    BlockLabel,
    Correction,
    LabelFile,
    LinkLabel,
    PageLabel,
    name_blocks,
    read_labels,
)
from crawlsift.page import Kind

ERROR = PageLabel(id="a1", url="http://site.test/é", problems=frozenset({Kind.ERROR}))
GOOD = PageLabel(id="a1", problems=frozenset())
BLOCK = BlockLabel(id="a1", text="Größe \u2603", occurrence=2, kept=False)
LINK = LinkLabel(id="b2", link="http://shop.test/?a=1", kept=True)
LINE = '{"type": "page", "id": "a1", "problems": ["error"]}'


def test_the_format_is_as_documented(tmp_path):
    LabelFile(tmp_path).add([ERROR, BLOCK, LINK])
    lines = [json.loads(line) for line in (tmp_path / "labels.jsonl").read_text().splitlines()]
    assert len({(line.pop("step"), line.pop("at")) for line in lines}) == 1
    block = {"text": "Größe \u2603", "occurrence": 2, "kept": False}
    assert lines == [
        {"type": "page", "id": "a1", "url": "http://site.test/é", "problems": ["error"]},
        {"type": "block", "id": "a1", "url": None, **block},
        {"type": "link", "id": "b2", "url": None, "link": "http://shop.test/?a=1", "kept": True},
    ]
    assert read_labels(tmp_path) == [ERROR, BLOCK, LINK]


def test_undo_adds_a_line_and_brings_back_the_label_before(tmp_path):
    file = LabelFile(tmp_path)
    file.add([ERROR])
    file.add([GOOD, LINK])
    assert read_labels(tmp_path) == [GOOD, LINK]
    before = file.path.read_bytes()
    file.refresh()
    file.undo(file.last_step()[0].step)
    assert file.refresh() == {"a1", "b2"}
    assert file.path.read_bytes().startswith(before)
    assert read_labels(tmp_path) == file.last_step() == [ERROR]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["", "\r\n", "\r", "\n\n  \n"])
def test_a_file_saved_by_an_editor_is_read_and_added_to(tmp_path, encoding, end):
    file = LabelFile(tmp_path)
    file.path.write_bytes(f"{LINE}{end}".encode(encoding))
    assert file.refresh() == {"a1"}
    for label in (BLOCK, LINK):
        file.add([label])
        file.refresh()
    assert [*file.of("a1"), *file.of("b2")] == read_labels(tmp_path) == [ERROR, BLOCK, LINK]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINE[:-9], "not one JSON object"),
        (LINE.replace('"', "“"), "not one JSON object"),
        ("[]", "not a JSON object"),
        ("[" * 100_000, "while decoding a JSON array"),
        (LINE.replace("error", "eror"), "'eror' is not one of the kinds"),
        (LINE.replace('["error"]', '"error"'), '"problems" must be a list'),
        (LINE.replace('"a1"', "17"), '"id" must be a string'),
        (LINE.replace("page", "site"), '"type" must be'),
        ('{"type": "block", "id": "a1", "text": "x", "kept": "no"}', '"kept" must be'),
        ('{"type": "block", "id": "a", "text": "x", "kept": true, "occurrence": 0}', "from 1"),
        ('{"type": "undo"}', '"step" must be'),
        (LINE.replace("a1", "\udce9"), "not UTF-8"),
    ],
    ids=range(12),
)
def test_a_bad_line_is_named_and_the_last_good_reading_holds(tmp_path, line, cause):
    file = LabelFile(tmp_path)
    file.add([GOOD])
    file.refresh()
    with file.path.open("ab") as raw:
        raw.write(f"{LINE}\n{line}\n".encode(errors="surrogateescape"))
    with pytest.raises(CollectionError, match=f"labels.jsonl, line 3: .*{cause}"):
        file.refresh()
    assert file.of("a1") == [GOOD]


def test_one_line_can_speak_of_a_group_whose_pages_still_part_ways(tmp_path):
    file = LabelFile(tmp_path)
    file.path.write_text(json.dumps(json.loads(LINE) | {"also": ["B2", "c3"], "step": "s"}))
    file.add([GOOD])
    assert file.refresh() == {"a1", "b2", "c3"}
    others = [PageLabel(id=name, problems=ERROR.problems) for name in ("b2", "c3")]
    assert read_labels(tmp_path) == [GOOD, *others]
    file.undo("s")
    assert (file.refresh(), file.ids()) == ({"a1", "b2", "c3"}, ["a1"])


def test_a_group_must_be_a_list_of_ids(tmp_path):
    (tmp_path / "labels.jsonl").write_text(json.dumps(json.loads(LINE) | {"also": "b2"}))
    with pytest.raises(CollectionError, match='"also" must be a list of ids'):
        read_labels(tmp_path)


def test_a_table_saved_as_json_is_read(tmp_path):
    line = {"type": "Block", "id": "A1", "text": "Größe  \u2603", "occurrence": 2.0, "kept": False}
    (tmp_path / "labels.jsonl").write_text(json.dumps(line | {"link": None, "step": None}))
    assert read_labels(tmp_path) == [BLOCK]


def test_deleting_lines_or_the_file_takes_labels_back(tmp_path):
    file = LabelFile(tmp_path)
    file.add([LINK])
    file.refresh()
    file.path.write_text(LINE)
    assert (file.refresh(), file.ids()) == ({"a1", "b2"}, ["a1"])
    file.path.unlink()
    assert (file.refresh(), file.ids()) == ({"a1"}, [])


def test_blocks_are_named_by_text_and_occurrence():
    assert name_blocks(["Home", "a\n b", "Home "]) == [("Home", 1), ("a b", 1), ("Home", 2)]


@given(st.lists(st.sampled_from([ERROR, GOOD, BLOCK, LINK, "undo"]), max_size=6))
def test_following_the_file_equals_a_stack_of_steps(tmp_path_factory, actions):
    file, stack = LabelFile(tmp_path_factory.mktemp("labels")), []
    for action in actions:
        if action != "undo":
            stack.append(action)
            file.add([action])
        elif stack:
            stack.pop()
            file.undo(file.last_step()[0].step)
        file.refresh()
    for page in ("a1", "b2"):
        expected = Correction().then(label for label in stack if label.id == page)
        assert Correction().then(file.of(page)) == expected
        assert (page in file) == bool(expected)
