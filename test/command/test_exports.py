"""The formats of other profilers, each read back by its real reader."""
import gzip
import re

import pytest

from harness import leakscan
from profile_readers import annotate, flames, ms_print, pprof, pprof_top, read
from profiles import AWKWARD_NAMES, Profile, awkward, change, server, tangle

EVENTS = {"alloc": "allocated", "free": "freed", "released": "released", "live": "live",
          "leaked": "direct", "peak": "peak"}


def test_ms_print_shows_the_timeline_and_the_tree_at_the_peak(tmp_path):
    text = ms_print(server().export(tmp_path, "massif"))
    assert "Detailed snapshots: [2 (peak) 3]" in text
    assert re.search(r"2 +50 +8192 +6464 +1216 +512\n", text)
    assert re.findall(r"\((\d+)B\) 0x\w+: (.*)", text)[:3] == [
        ("6064", "xmalloc (xmalloc.c:5)"), ("6000", "add_entry (add_entry.c:40)"),
        ("6000", "serve (serve.c:30)")]


def test_massif_with_wrappers_and_a_threshold(tmp_path):
    text = ms_print(server().export(tmp_path, "massif", "--alloc-fn=xmalloc", "--threshold=10"))
    assert "xmalloc" not in text and "(464B) in 2 places all below massif's threshold" in text


def test_massif_without_a_timeline_is_one_snapshot(tmp_path):
    profile, own, _ = tangle(1)
    outcome = leakscan("report", profile.save(tmp_path), "--format=massif", "-o", tmp_path / "out")
    assert "leaves timelines out" in outcome.stderr
    text = ms_print(tmp_path / "out")
    assert "Number of snapshots: 1" in text
    sizes = re.findall(r"^->\S+ \((\d+)B\) \w+: a ", text, re.M)
    assert sum(map(int, sizes)) == own["a", "live", 0]


def test_a_huge_massif_tree_keeps_every_line_and_sums_up_small_callers(tmp_path):
    profile = Profile()
    for line in range(1, 1202):
        profile.stack("deep:1 " * 250 + f"site:{line}", live=[10**6 if line == 1 else 1, 1])
    text = profile.export(tmp_path, "massif").read_text()
    assert text.count(": site (") == 1201 and text.count(": deep (") == 250


def test_massif_of_a_difference_is_what_shrank_and_what_grew(tmp_path):
    text = ms_print(change().export(tmp_path, "massif"))
    assert re.findall(r"^->\S+ \((\d+)B\) \w+: (\w+)", text, re.M) == [("300", "shrink"),
                                                                       ("300", "grow")]


@pytest.mark.parametrize("seed", range(3))
def test_callgrind_costs_are_right_for_every_event_under_recursion(tmp_path, seed):
    profile, own, inclusive = tangle(seed)
    path = profile.export(tmp_path, "callgrind")
    for expected, found in (own, annotate(path)), (inclusive, annotate(path, "--inclusive=yes")):
        for name in "abcde":
            assert found[name] == {event + unit: expected[name, total, part]
                                   for event, total in EVENTS.items()
                                   for part, unit in enumerate(["Size", "Blocks"])}


def test_callgrind_annotate_lists_a_function_once_when_run_beside_the_sources(tmp_path):
    profile = Profile()
    profile.stack("main:1 even:2 odd:3 even:4", live=[10, 1])
    for frame in profile.data["frames"][1:]:
        frame["symbols"][0]["file"] = f"{tmp_path}{frame['symbols'][0]['file']}"
    text = read("callgrind_annotate", profile.export(tmp_path, "callgrind"), "--inclusive=yes",
                "--threshold=100", "--auto=no")
    assert sorted(re.findall(r"^ *(\d+) .*\.c:(\w+)", text, re.M)) == [
        ("10", "even"), ("10", "main"), ("10", "odd")]


def test_callgrind_charges_source_lines_and_leads_with_the_chosen_metric(tmp_path):
    source = tmp_path / "app.c"
    source.write_text("first\nsecond\nthird\n")
    profile = Profile()
    profile.stack("make:2", live=[77, 1], direct=[33, 1])
    profile.data["frames"][1]["symbols"][0]["file"] = str(source)
    path = profile.export(tmp_path, "callgrind", "--metric=leaked-bytes")
    assert re.search(r"^ *33 +1 +77 +1 +second$",
                     read("callgrind_annotate", path, "--show-percs=no"), re.M)


@pytest.mark.parametrize("sample_type, total, part", [
    ("alloc_objects", "allocated", 1), ("alloc_space", "allocated", 0),
    ("inuse_objects", "live", 1), ("inuse_space", "live", 0), ("leaked_space", "direct", 0),
    ("freed_space", "freed", 0), ("released_space", "released", 0), ("peak_space", "peak", 0)])
def test_pprof_costs_are_right_under_recursion(tmp_path, sample_type, total, part):
    profile, own, inclusive = tangle(7)
    found = pprof_top(profile.export(tmp_path, "pprof"), sample_type)
    for name in "abcde":
        assert found[name] == (own[name, total, part], inclusive[name, total, part])


def test_pprof_is_gzipped_and_has_lines_and_the_chosen_metric(tmp_path):
    path = server().export(tmp_path, "pprof", "--metric=leaked-bytes")
    assert b"inuse_space" in gzip.decompress(path.read_bytes())
    text = pprof(path, "-top", "-lines")
    assert "File: app\nType: leaked_space" in text
    assert re.search(r"96B .* login /src/login.c:50", text)


def test_flamegraph_draws_folded_stacks(tmp_path):
    widths = flames(server().export(tmp_path, "folded", "--metric=allocated-bytes"))
    assert (widths["main"], widths["login"], sorted(widths["xmalloc"])) == ([7000], [136],
                                                                            [64, 6000])


def test_a_difference_keeps_its_signs(tmp_path):
    assert annotate(change().export(tmp_path, "callgrind"))["shrink"]["liveSize"] == -300
    assert pprof_top(change().export(tmp_path, "pprof"), "inuse_space")["shrink"] == (-300, -300)
    widths = flames(change().export(tmp_path, "folded"))
    assert widths["(grew)"] == widths["(shrank)"] == [300]


def test_awkward_names_each_stay_one_function(tmp_path):
    count = len(AWKWARD_NAMES)
    massif = ms_print(awkward().export(tmp_path, "massif"))
    assert len(re.findall(r"^->\S+ \(10B\) .*\.c:2\)$", massif, re.M)) == count
    callgrind = annotate(awkward().export(tmp_path, "callgrind"))
    assert sum(costs["liveSize"] == 10 for costs in callgrind.values()) == count
    assert "(7) numbered" in callgrind
    top = pprof_top(awkward().export(tmp_path, "pprof"), "inuse_space")
    assert list(top.values()).count((10, 10)) == count and AWKWARD_NAMES[0] in top
    assert list(flames(awkward().export(tmp_path, "folded")).values()).count([10]) == count


def test_stacks_without_names_or_callers_keep_their_bytes(tmp_path):
    profile = Profile()
    profile.stack("", live=[5, 1])
    profile.stack("stripped:1", live=[7, 1], cut=True)
    del profile.data["frames"][1]["symbols"]
    assert sorted(profile.show(tmp_path, "--format=folded").splitlines()) == [
        "(stack cut);app+0x1010 7", "(unknown caller) 5"]
    assert pprof_top(profile.export(tmp_path, "pprof"), "inuse_space") == {
        "app+0x1010": (7, 7), "(stack cut)": (0, 7), "(unknown caller)": (5, 5)}


def test_an_empty_heap_can_be_read(tmp_path):
    assert "Number of snapshots: 1" in ms_print(Profile().export(tmp_path, "massif"))
    assert "PROGRAM TOTALS" in read("callgrind_annotate", Profile().export(tmp_path, "callgrind"))
    assert "inuse_space" in pprof(Profile().export(tmp_path, "pprof"), "-raw")


@pytest.mark.parametrize("name", ["massif", "callgrind", "pprof", "folded"])
def test_an_incomplete_check_is_not_exported_in_silence(tmp_path, name):
    path = Profile(complete=False, problems=["a thread did not stop"]).save(tmp_path)
    assert "a thread did not stop" in leakscan("report", path, "--format", name).stderr
