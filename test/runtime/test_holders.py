"""Who holds the memory of a real program, to the byte."""
import json
import re
import subprocess

import pytest

from harness import build, leakscan, run


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("holders")
    plugin = build("live/slot.c", folder, "-shared", "-fPIC", link=[], name="slot.so")
    assert run([build("live/holdings.c", folder), folder / "s.json", plugin]) == (0, "", "")
    return folder / "s.json"


@pytest.fixture(scope="module")
def entries(snapshot):
    return leakscan("report", snapshot, "--view=holders").stdout.split("\n\n")


def entry(entries, head):
    found, = [text for text in entries if re.match(head, text)]
    return found


def steps(text):
    """Depth, bytes, blocks and the allocating function."""
    rows = re.findall(r"^( +)-> (\d+) byte\(s\) in (\d+) block\(s\).*? from (\w+)", text, re.M)
    return [(len(indent) // 2, int(size), int(blocks), name) for indent, size, blocks, name in rows]


@pytest.mark.parametrize("head, size, function", [
    (r'stack of thread \d+ "holdings", in the frame of hold_in_frame ', 201, "hold_in_frame"),
    (r"thread-local per_thread in holdings of thread \d+", 202, "main"),
    (r"mapping anonymous memory\n  203 ", 203, "build"),
    (r"thread-local plugin_slot in slot.so of thread \d+", 204, "fill_slot")])
def test_each_kind_of_root_is_named(entries, head, size, function):
    text = entry(entries, head)
    assert f"\n  {size} byte(s) in 1 block(s) would be freed without it" in text
    assert steps(text) == [(1, size, 1, function)]


def test_a_list_is_one_step(entries):
    text = entry(entries, "global list in holdings\n  64000 byte.s. in 2000 block.s. would be")
    assert steps(text) == [(1, 24000, 1000, "make_list"), (2, 40000, 1000, "make_list")]
    assert text.count("linked") == 1


def test_a_shared_block_is_counted_once_and_freed_by_neither(entries):
    both = (entry(entries, r"global left in holdings\n  101 byte\(s\) in 1 block\(s\) would be") +
            "\n" + entry(entries, r"global right in holdings\n  102 byte\(s\) in 1 block\(s\) wou"))
    assert both.count("5000 byte(s) in 1 block(s) shared with other roots") == 1
    assert sorted(size for _, size, _, _ in steps(both)) == [101, 102, 5000]


def test_a_leak_comes_with_its_structure(entries):
    text = entry(entries, r"leak of 906 byte\(s\) in 3 block\(s\), headed by lose_structure")
    assert steps(text) == [(depth, 300 + depth, 1, "lose_structure") for depth in (1, 2, 3)]


def test_a_cycle_is_spelled_out(entries):
    text = entry(entries, r"leak of 803 byte\(s\) in 2 block\(s\)")
    assert re.search(r"a cycle of 2 block\(s\): lose_cycle \S+ -> lose_cycle \S+ -> back", text)
    assert steps(text) == [(1, 402, 1, "lose_cycle"), (2, 401, 1, "lose_cycle")]


def test_every_block_of_the_program_has_one_holder(snapshot):
    data = json.loads(snapshot.read_text())
    own = [number for number, stack in enumerate(data["stacks"]) if "/test/programs/"
           in data["frames"][stack["frames"][1]].get("symbols", [{}])[0].get("file", "")]
    held = sum(holder.get(part, [0])[0] for holder in data["holders"] if holder["stack"] in own
               for part in ("alone", "shared"))
    assert held == sum(data["stacks"][number].get("live", [0])[0] for number in own) == 71722


@pytest.fixture(scope="module")
def stripped(tmp_path_factory):
    """Snapshots of a stripped program by the slots that it filled, and its original in debug/."""
    folder = tmp_path_factory.mktemp("stripped")
    (folder / "debug").mkdir()
    original = build("live/variables.c", folder / "debug")
    subprocess.run(["strip", original, "-o", folder / "app"], check=True)
    for slots in ("100", "100000"):
        assert run([folder / "app", folder / slots, slots]) == (0, "", "")
    return folder


def freed_without(*arguments):
    """The bytes that each variable of the program alone keeps."""
    text = leakscan(*arguments, "--view=holders").stdout
    rows = re.findall(r"^(?:global|thread-local) (.*?) ?in app\b.*\n"
                      r"  ([+-]?\d+) byte.* would be freed",
                      text, re.M)
    assert len(rows) == len(dict(rows))
    return {name: int(size) for name, size in rows}


def test_debug_files_name_the_variables_of_a_stripped_program(stripped):
    found = freed_without("report", stripped / "100", "--debug-dir", stripped / "debug")
    assert found.pop("per_thread", 0) in (0, 202)  # A stack may have a copy.
    assert found == {"table": 800, "head": 2970, "map": 666, "left": 101, "right": 102}


def test_without_names_a_section_shares_nothing_with_itself(stripped):
    assert freed_without("report", stripped / "100")[".bss"] == 800 + 3000 + 666 + 5203


def test_an_unnamed_array_does_not_make_the_snapshot_grow(stripped):
    few, many = (json.loads((stripped / slots).read_text()) for slots in ("100", "100000"))
    assert len(many["roots"]) < len(few["roots"]) + 10 < 60


def test_variables_are_named_in_a_difference_and_after_a_merge(stripped, tmp_path):
    both, debug = (stripped / "100", stripped / "100000"), ("--debug-dir", stripped / "debug")
    assert freed_without("diff", *both, *debug)["table"] == 799200
    leakscan("merge", *both, "-o", tmp_path / "sum")
    found = freed_without("report", tmp_path / "sum", *debug)
    assert (found["table"], found["map"], found["left"]) == (800800, 1332, 202)
