"""The resident view, beside the kernel's own figures."""
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import ALLOCATORS, COMMAND, build, leakscan, run
from live import running
from scenario import INCLUDES
from trials import in_own_mounts

MIB = 1 << 20


@pytest.fixture(scope="module")
def grower(tmp_path_factory):
    return build("live/grower.c", tmp_path_factory.mktemp("grower"), *INCLUDES, link=[])


def kernel(pid, figure="Rss"):
    text = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return int(re.search(rf"^{figure}: +(\d+)", text, re.M)[1]) << 10


def view(*arguments):
    outcome = leakscan(*arguments, "--view=resident", "--format=json")
    assert outcome.status in (0, 23), outcome.stderr
    return json.loads(outcome.stdout)


def functions(row):
    return [frame.get("function") for frame in row.get("frames", [])]


def bytes_of(rows, kind, function=None, figure="bytes"):
    return sum(row[figure] for row in rows
               if row["kind"] == kind and (not function or function in functions(row)))


def growth(program, folder, *orders):
    """The rows of the difference, and what the kernel says that the process grew by."""
    sizes = []
    for name in "old", "new":
        program.tell(*orders * (name == "new"))
        view("check", program.pid, "--save", folder / name)
        sizes.append(kernel(program.pid))
    total = sum(row["bytes"] for row in view("report", folder / "new")["resident"])
    assert total == pytest.approx(sizes[1], rel=0.03)
    return view("diff", folder / "old", folder / "new")["resident"], sizes[1] - sizes[0]


WAYS = [("map_buffers", "mappings"), ("remap_buffer", "mappings"), ("map_file", "files"),
        ("map_shared", "mappings"), ("start_workers", "stacks"), ("pin_holes", "heap-free"),
        ("keep_blocks", "heap-live"), ("lose_blocks", "heap-leaked")]


@pytest.mark.parametrize("order, kind", WAYS)
def test_growth_is_charged_to_its_cause(grower, tmp_path, order, kind):
    with running(grower, cwd=tmp_path) as program:
        rows, grown = growth(program, tmp_path, order)
    assert grown > 19e6 and 0.9 * grown < bytes_of(rows, kind, order) < 1.03 * grown
    text = leakscan("diff", tmp_path / "old", tmp_path / "new", "--view=resident").stdout
    assert re.search(rf"By cause:\n.*\n +\+\d{{8}} .* {kind} .*{order}", text), text


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
@pytest.mark.parametrize("orders", ["drop_root", "forbid_mincore", "drop_root forbid_mincore"])
def test_the_rows_are_right_after_setuid_and_under_a_filter(grower, tmp_path, orders):
    with running(grower, cwd=tmp_path) as program:
        program.tell("map_file", *orders.split())
        rows, _ = growth(program, tmp_path, "map_buffers", "start_workers", "pin_holes")
    assert view("report", tmp_path / "new")["resident_estimated"] == (" " in orders)
    assert [bytes_of(rows, *way[::-1]) for way in (WAYS[0], WAYS[4], WAYS[5])] == pytest.approx(
        [20 * MIB, 20 * MIB, 20e6], rel=0.03)
    assert abs(bytes_of(rows, "files")) < MIB


@pytest.mark.parametrize("order", ["share_little", "share_much"])
def test_a_check_reads_shared_memory_without_making_it_resident(grower, order):
    with running(grower) as program:
        before = kernel(program.tell(order))
        assert leakscan("check", program.pid).status == 0
        assert kernel(program.pid) < before + MIB


def test_headers_and_padding_are_overhead(grower):
    with running(grower) as program:
        rows = view("check", program.tell("keep_tiny_blocks"))["resident"]
    assert bytes_of(rows, "heap-live", "keep_tiny_blocks") == pytest.approx(800000, rel=0.01)
    assert bytes_of(rows, "heap-overhead", "keep_tiny_blocks") == pytest.approx(2400000, rel=0.01)


@pytest.mark.parametrize("order", ["pin_holes", "serve_one_request"])
def test_malloc_trim_gives_back_what_was_promised(grower, order):
    with running(grower) as program:
        promised = view("check", program.tell(order))["total"]["trimmable"]
        before = kernel(program.pid)
        given = before - kernel(program.tell("trim"))
        assert given > 15e6 and promised == pytest.approx(given, rel=0.03)
        assert view("check", program.pid)["total"]["trimmable"] < 100000


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_the_rows_add_up_with_another_allocator(tmp_path, allocator):
    program = build("live/grower.c", tmp_path, *INCLUDES,
                    link=["-Wl,--no-as-needed", f"-l:{ALLOCATORS[allocator]}"])
    with running(program) as server:
        rows, _ = growth(server, tmp_path, "keep_blocks", "map_buffers")
    assert bytes_of(rows, "heap-live", "keep_blocks") == pytest.approx(20e6, rel=0.03)
    assert bytes_of(rows, "mappings") == pytest.approx(20 * MIB, rel=0.03)


def test_inspect_has_the_rows_without_stacks(grower):
    with running(grower, options=None) as program:
        found = view("inspect", program.tell("map_buffers", "start_workers", "pin_holes"))
        assert found["total"]["bytes"] == pytest.approx(kernel(program.pid), rel=0.03)
    assert [bytes_of(found["resident"], kind) for kind in ("mappings", "stacks", "heap-free")
            ] == pytest.approx([20 * MIB, 20 * MIB, 20e6], rel=0.03)
    assert found["total"]["trimmable"] > 18e6


def test_swap_is_shown_beside_what_is_resident(grower, tmp_path):
    """No swap is needed: the command is shown a changed copy of the kernel's figures."""
    with running(grower, options=None) as program:
        smaps = Path(f"/proc/{program.tell('map_shared')}/smaps")
        (tmp_path / "smaps").write_text(re.sub(r"(/dev/zero.*?\nSwap: +)0", r"\g<1>4096",
                                               smaps.read_text(), count=1, flags=re.S))
        outcome = run([*in_own_mounts(f"mount --bind smaps {smaps}"), COMMAND, "inspect",
                       program.pid, "--view=resident", "--format=json"], cwd=tmp_path)
    assert [(row["name"], row["bytes"], row["swapped"])
            for row in json.loads(outcome.stdout)["resident"] if row["swapped"]] == [
        ("shared memory", 20 * MIB, 4 * MIB)]


def test_filters_and_a_threshold_narrow_the_rows(grower, tmp_path):
    with running(grower) as program:
        whole = view("check", program.tell("map_buffers"), "--save", tmp_path / "s")
    few = view("report", tmp_path / "s", "--threshold=5")
    assert few["total"] == whole["total"] and len(few["resident"]) < 12 < len(whole["resident"])
    assert sum(row["bytes"] for row in few["resident"]) == whole["total"]["bytes"]
    only = view("report", tmp_path / "s", "--function=map_buffers", "--alloc-fn=map_pages")
    assert [(row["bytes"], row["count"], functions(row)[:2]) for row in only["resident"]] == [
        (pytest.approx(20 * MIB, rel=0.01), 20, ["map_pages", "map_buffers"])]


def test_a_snapshot_without_rows_is_refused_by_name():
    outcome = leakscan("report", Path(__file__).parents[1] / "samples/version-1.json",
                       "--view=resident")
    assert outcome.status == 2 and "no resident figures" in outcome.stderr


PYTHON = """
import os, sys
kept = []
while print(os.getpid(), flush=True) or sys.stdin.readline():
    kept += [(str(number), number / 2) for number in range(300000)]
"""
NODE = """
const kept = [];
console.log(process.pid);
process.stdin.on("data", () => {
    for (let number = 0; number < 500000; number++) kept.push({number, text: "n" + number});
    console.log(process.pid);
});
"""


@pytest.mark.parametrize("argv", [["python3", "-c", PYTHON], ["node", "-e", NODE]],
                         ids=["python", "node"])
def test_an_interpreters_own_heap_has_a_named_cause(tmp_path, argv):
    with running(shutil.which(argv[0], path="/usr/bin"), *argv[1:]) as program:
        for name in "old", "new":
            leakscan("check", program.tell(*["grow"] * (name == "new")), "--save", tmp_path / name)
    rows = view("diff", tmp_path / "old", tmp_path / "new")["resident"]
    grown = sum(row["bytes"] for row in rows)
    named = sum(row["bytes"] for row in rows if "frames" in row or row["kind"] == "files")
    assert grown > 30e6 and named > 0.9 * grown and bytes_of(rows, "mappings") > 0.6 * grown


def children_of(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def test_a_tree_counts_shared_pages_and_inherited_blocks_once(grower):
    with running(grower) as program:
        program.tell("keep_blocks", "lose_blocks", "map_buffers", "fork_workers")
        family = [program.pid, *children_of(program.pid)]
        tree = view("check", program.pid, "--tree")
        assert tree["total"]["bytes"] == pytest.approx(
            sum(kernel(pid, "Pss") for pid in family), rel=0.03)
        holders = leakscan("check", program.pid, "--tree", "--view=holders").stdout
    assert (tree["processes"], tree["pid"]) == (4, program.pid)
    assert tree["summary"]["leaked"] == {"bytes": 200 * 100000 + 3 * 77, "blocks": 203}
    assert tree["summary"]["live"]["bytes"] == pytest.approx(430 * 100000, abs=20000)
    assert "23000000 byte(s) in 230 block(s) would be freed" in holders
    assert [bytes_of(tree["resident"], *cause) for cause in [
        ("heap-live", "keep_blocks"), ("heap-live", "work_in_child"), ("mappings", "map_buffers")]
    ] == pytest.approx([20e6, 3e6, 20 * MIB], rel=0.03)


def test_a_descendant_that_does_not_listen_makes_a_tree_incomplete(grower):
    with running(grower) as program:
        outcome = leakscan("check", program.tell("start_unchecked_child"), "--tree")
        assert outcome.status == 24
        assert f"process {children_of(program.pid)[0]} is not listening" in outcome.stdout
    assert "has ended" in leakscan("check", program.pid, "--tree").stderr
