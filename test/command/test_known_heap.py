"""The views and exports on snapshots of a real program."""
import re

import pytest

from harness import build, leakscan, run
from profile_readers import annotate, flames, ms_print, pprof_top


@pytest.fixture(scope="module", name="snapshots")
def record(tmp_path_factory):
    folder = tmp_path_factory.mktemp("known_heap")
    paths = [folder / "old.json", folder / "new.json"]
    program = build("known_heap.c", folder)
    assert run([program, *paths], env={"LEAKSCAN_OPTIONS": "profile=1"}).status == 0
    return paths


def test_an_inlined_wrapper_is_charged_to_the_lines_that_call_it(snapshots):
    text = leakscan("report", snapshots[1], "--view=lines", "--alloc-fn=xmalloc").stdout
    assert re.findall(r"(\d+) +(\d+) +\S+% +\d+ +\d+ +(\w+) \S+known_heap.c", text) == [
        ("1000", "1", "descend"), ("800", "20", "add_entry"), ("48", "1", "lose_ring"),
        ("40", "1", "lose_ring")]


def test_every_reader_finds_the_same_figures(snapshots, tmp_path):
    def export(name):
        leakscan("report", snapshots[1], "--format", name, "--alloc-fn=xmalloc",
                 "-o", tmp_path / name)
        return tmp_path / name

    massif = ms_print(export("massif"))
    assert "(peak)" in massif and re.search(r"^->\S+ \(50000B\) \w+: borrow ", massif, re.M)
    costs = annotate(export("callgrind"), "--inclusive=yes")
    assert (costs["descend"]["liveSize"], costs["main"]["leakedSize"]) == (1000, 88)
    assert [(costs[name]["releasedSize"], costs[name]["freeSize"])
            for name in ("borrow", "give_back", "main")] == [(50000, 0), (0, 50000), (50000, 50000)]
    assert pprof_top(export("pprof"), "inuse_space")["main"] == (0, 1888)
    assert pprof_top(export("pprof"), "alloc_space")["main"] == (0, 51888)
    assert flames(export("folded"))["add_entry"] == [800]


def test_holders_name_the_global_and_spell_out_the_cycle(snapshots):
    text = leakscan("report", snapshots[1], "--view=holders", "--alloc-fn=xmalloc").stdout
    assert "global cache in known_heap\n  800 byte(s) in 20 block(s) would be freed" in text
    assert "-> 800 byte(s) in 20 block(s), linked, from add_entry" in text
    assert re.search(r"leak of 88 byte\(s\) in 2 block.*\n  a cycle of 2 block\(s\): lose_ring",
                     text)


def test_a_difference_names_the_cache_that_grew(snapshots):
    text = leakscan("diff", *snapshots, "--view=holders").stdout
    assert re.findall(r"^global (\w+).*\n  (\S+) byte", text, re.M) == [("cache", "+400")]
