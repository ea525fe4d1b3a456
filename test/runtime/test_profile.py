"""What profile=1 records of real programs whose figures are known, and `leakscan allocators`."""
import json
import re
import shutil
from collections import defaultdict

import pytest

from harness import ALLOCATORS, PROGRAMS, RUNTIME, build, leakscan, run
from profile_readers import annotate, flames, ms_print, pprof_top

TOTALS = ["allocated", "released", "freed", "live", "peak", "short_lived"]
EVERY_ALLOCATOR = {"glibc": ""} | ALLOCATORS
MIB = 1 << 20


@pytest.fixture(scope="module")
def figures(tmp_path_factory):
    return build("profile/figures.c", tmp_path_factory.mktemp("profile"), "-O0", "-fno-builtin",
                 link=[])


def record(figures, pattern, folder, options="", allocator=""):
    path = folder / f"{pattern}.json"
    outcome = run([figures, pattern], env={"LD_PRELOAD": f"{RUNTIME} {allocator}",
                                           "LEAKSCAN_OPTIONS": f"profile=1:save={path}:{options}"})
    assert outcome.status == 0, outcome.stderr
    return path


def by_function(path):
    """The totals of each function that calls the allocator."""
    data = json.loads(path.read_text())
    found = defaultdict(dict)
    for stack in data["stacks"]:
        caller = data["frames"][stack["frames"][1]].get("symbols", [{}])[0].get("function")
        for total in filter(stack.get, TOTALS):
            before = found[caller].get(total, (0, 0))
            found[caller][total] = (before[0] + stack[total][0], before[1] + stack[total][1])
    return found


def timeline(path):
    return [defaultdict(int, {"useful": [0, 0]} | sample)
            for sample in json.loads(path.read_text())["timeline"]]


def export(path, form, *arguments):
    output = path.with_suffix(f".{form}")
    assert leakscan("report", path, "--format", form, "-o", output, *arguments) == (0, "", "")
    return output


@pytest.fixture(scope="module")
def plain(figures):
    return record(figures, "plain", figures.parent)


def test_every_total_is_exact(plain):
    assert by_function(plain) == {
        "make_big": {"allocated": (1000000, 10), "released": (700000, 7), "live": (300000, 3),
                     "peak": (1000000, 10)},
        "drop_big": {"freed": (700000, 7)},
        "make_small": {"allocated": (1500, 50), "live": (1500, 50)},
        "churn": dict.fromkeys(["allocated", "released", "freed", "short_lived"], (140000, 20000)),
        "first_size": dict.fromkeys(["allocated", "released", "short_lived"], (1000, 1)),
        "regrow": {"allocated": (9000, 3), "released": (5000, 2), "freed": (6000, 3),
                   "live": (4000, 1), "short_lived": (5000, 2)}}


@pytest.mark.parametrize("allocator", EVERY_ALLOCATOR.values())
def test_realloc_frees_and_then_allocates_unless_it_fails(figures, tmp_path, allocator):
    found = by_function(record(figures, "resize", tmp_path, allocator=allocator))
    assert found["regrow"] == {"allocated": (9000, 3), "released": (9000, 3), "freed": (6000, 3),
                               "peak": (4000, 1), "short_lived": (9000, 3)}
    assert found["resize"] == {"freed": (4000, 1)} and "peak" not in found["first_size"]


def test_many_threads_lose_no_event_and_the_peak_is_true(figures, tmp_path):
    found = by_function(record(figures, "threads", tmp_path))
    assert found["churn"] == dict.fromkeys(["allocated", "released", "freed", "short_lived"],
                                           (8 * 140000, 8 * 20000))
    assert found["worker"] == dict.fromkeys(
        ["allocated", "released", "freed", "short_lived", "peak"], (8 * MIB, 8))


@pytest.mark.parametrize("pattern, owner, peak", [("tie", "first_peak", (8000000, 1)),
                                                  ("higher", "creep", (8000001, 16000))])
def test_threads_that_count_by_themselves_notice_one_byte_more(figures, tmp_path, pattern, owner,
                                                               peak):
    found = by_function(record(figures, pattern, tmp_path))
    assert {name: found[name]["peak"] for name in ("first_peak", "creep", "churn")
            if "peak" in found[name]} == {owner: peak}


def test_without_an_exact_peak_totals_are_exact_and_the_peak_is_within_its_slack(figures, tmp_path):
    path = record(figures, "higher", tmp_path, "exact_peak=0")
    found, slack = by_function(path), json.loads(path.read_text())["peak_slack"]
    assert found["churn"]["allocated"] == found["churn"]["short_lived"] == (8 * 140000, 8 * 20000)
    assert found["creep"]["allocated"] == found["creep"]["freed"] == (8000001, 16000)
    assert slack == 8 * 65536
    peak = sum(totals.get("peak", [0])[0] for totals in found.values())
    assert abs(peak - 8000001) < slack + 9000
    for view in ["--view=timeline"], ["--view=lines", "--metric=peak-bytes"]:
        assert f"within {slack} byte(s)" in leakscan("report", path, *view).stdout


@pytest.mark.parametrize("options", ["", "exact_peak=0"])
def test_a_child_forked_in_the_middle_of_updates_has_figures_that_add_up(tmp_path, options):
    outcome = run([build("profile/forks.c", tmp_path, "-fno-builtin")], cwd=tmp_path,
                  env={"LEAKSCAN_OPTIONS": f"profile=1:symbolize=0:{options}"})
    assert outcome.status == 0, outcome
    saved = sorted(tmp_path.glob("child.*"))
    assert len(saved) == 40 and leakscan("merge", *saved, "-o", tmp_path / "sum").status == 0
    for path in saved:
        data = json.loads(path.read_text())
        for stack in data["stacks"]:
            allocated, released, live = (stack.get(key, [0, 0])
                                         for key in ("allocated", "released", "live"))
            assert allocated == [released[0] + live[0], released[1] + live[1]]
        peak, = (sample for sample in data["timeline"] if sample.get("peak"))
        assert peak["useful"][0] == sum(stack.get("peak", [0])[0] for stack in data["stacks"])


@pytest.mark.parametrize("clock, key", [("bytes", "allocated_bytes"), ("time", "milliseconds")])
def test_the_timeline_is_bounded_and_spans_the_run(figures, tmp_path, clock, key):
    path = record(figures, "long", tmp_path, f"timeline={clock}")
    samples = timeline(path)
    assert 40 <= len(samples) <= 98
    assert json.loads(path.read_text()).get("timeline_by_bytes", False) == (clock == "bytes")
    for order in "allocated_bytes", "milliseconds":
        assert [sample[order] for sample in samples] == sorted(sample[order] for sample in samples)
    assert samples[0]["allocated_bytes"] == 0 and samples[-1]["allocated_bytes"] == 41000000
    assert [sample["useful"] for sample in samples if sample["peak"]] == [[1001000, 11]]
    assert samples[-1]["useful"] == [300000, 3] and samples[-1]["usable"] == 300024
    assert all(sample["stack_bytes"] and sample["resident"] for sample in samples[1:])
    detailed = [sample for sample in samples if sample["detailed"]]
    assert len(detailed) >= 5 and len({sample[key] for sample in detailed}) >= 4
    for sample in detailed:
        assert sum(entry["live"][0] for entry in sample["stacks"] or []) == sample["useful"][0]
    assert "Peak: 1001000 byte(s) in 11" in leakscan("report", path, "--view=timeline").stdout


@pytest.mark.parametrize("allocator", EVERY_ALLOCATOR.values())
def test_usable_bytes_return_to_those_of_the_blocks_that_are_left(figures, tmp_path, allocator):
    for pattern in "threads", "plain":
        path = record(figures, pattern, tmp_path, allocator=allocator)
        classes = json.loads(path.read_text())["size_classes"]
        assert timeline(path)[-1]["usable"] == sum(row["usable"] for row in classes)


@pytest.mark.parametrize("metric, function, size, blocks", [
    ("allocated-bytes", "churn", 140000, 20000), ("freed-bytes", "drop_big", 700000, 7),
    ("released-bytes", "make_big", 700000, 7), ("peak-bytes", "make_big", 1000000, 10),
    ("live-bytes", "regrow", 4000, 1)])
def test_the_views_show_those_figures(plain, metric, function, size, blocks):
    def show(view):
        return leakscan("report", plain, "--view", view, "--metric", metric).stdout
    assert re.search(rf"^ +{size} +{blocks} .* {function} \S+figures.c:\d+$", show("lines"), re.M)
    assert re.search(rf"^ +{size} +{blocks} .* {function} \(", show("tree"), re.M)
    assert re.search(rf"^{size} byte\(s\) in {blocks} .*\n.*\n.* in {function} ", show("sites"),
                     re.M)


def test_the_real_readers_show_those_figures(plain):
    peak = ms_print(export(plain, "massif"))
    assert "(peak)" in peak and re.search(r"\(1000000B\) 0x\w+: make_big \(figures.c:\d+\)", peak)
    costs = annotate(export(plain, "callgrind"), "--inclusive=yes")["plain"]
    assert [costs[event + "Size"] for event in ("alloc", "free", "released", "live", "peak")] == [
        1151500, 846000, 846000, 305500, 1000000]
    assert pprof_top(export(plain, "pprof"), "alloc_space")["churn"] == (140000, 140000)
    assert pprof_top(export(plain, "pprof"), "inuse_space")["plain"] == (0, 305500)
    assert flames(export(plain, "folded", "--metric=freed-bytes"))["drop_big"] == [700000]


def test_regions_describe_the_heap_the_modules_and_a_mapping(figures, tmp_path):
    path = record(figures, "regions", tmp_path)
    areas = json.loads(path.read_text())["areas"]

    def of(kind, name=""):
        return [area for area in areas if area["kind"] == kind and name in area["name"]]
    heap, = of("heap")
    assert [heap[key] for key in ("blocks", "asked", "usable", "gaps", "gap_bytes", "largest_gap",
                                  "most_blocks_per_page")] == [500, 500000, 500000, 499, 499 * 1016,
                                                               1016, 3]
    assert 1000 * 1008 <= heap["resident"] <= heap["size"]
    assert 300000 <= of("data", figures.name)[0]["size"] < 304000
    assert 1600000 <= of("zeroed_data", figures.name)[0]["size"] < 1604000
    assert [area["resident"] for area in of("mapping") if area["size"] == 5 * MIB] == [2 * MIB]
    assert len(of("stack")) == 1
    assert {area["kind"] for area in areas if RUNTIME.name in area["name"]} == {"leakscan"}
    assert re.search(r"500 +500000 +500000 +up to 1024",
                     leakscan("report", path, "--view=regions").stdout)


def test_the_cost_of_one_more_plugin_instance(tmp_path):
    plugin = build("profile/plugin.c", tmp_path, "-shared", "-fPIC", link=[], name="plugin.so")
    assert run([build("profile/host.c", tmp_path), plugin], cwd=tmp_path,
               env={"LEAKSCAN_OPTIONS": "profile=1"}) == (0, "", "")
    source = (PROGRAMS / "profile/plugin.c").read_text().splitlines()

    def change(name, *arguments):
        text = leakscan("diff", "before.json", name, "--view=lines", *arguments,
                        cwd=tmp_path).stdout
        rows = re.findall(r"^ +(\S+) +(\S+) +\S+% +(\S+) +(\S+) +\w+ \S+:(\d+)$", text, re.M)
        return {re.search(r"\w+alloc\(.*\)|alloc", source[int(row[4]) - 1])[0]: [*map(int, row[:4])]
                for row in rows}
    assert change("after.json") == {"malloc(512)": [2048, 4, 2048, 4], "malloc(40)": [40, 1, 40, 1],
                                    "calloc(1, sizeof *instance)": [168, 1, 168, 1]}
    assert change("unloaded.json", "--module=plugin") == {
        "malloc(512)": [-2048, -4, 2048, 4], "malloc(40)": [40, 1, 40, 1],
        "calloc(1, sizeof *instance)": [-168, -1, 168, 1]}


def compare(*arguments):
    """The outcome, and asked, blocks, usable, resident, rounding and fragmentation by allocator."""
    outcome = leakscan("allocators", *arguments)
    rows = re.findall(r"^((?: +\d+){6}) +\S+ +(\S+)", outcome.stdout, re.M)
    return outcome, {name: [*map(int, cells.split())] for cells, name in rows}


def test_allocators_are_measured_on_the_same_blocks(figures):
    outcome, rows = compare("--", figures, "resize")
    assert (outcome.status, outcome.stderr) == (0, "")
    assert {name: [row[at] for at in (0, 1, 2, 4)] for name, row in rows.items()} == {
        "glibc": [4000, 1, 4008, 8], "jemalloc": [4000, 1, 4096, 96],
        "tcmalloc": [4000, 1, 4096, 96], "mimalloc": [4000, 1, 4096, 96]}


def test_resident_sizes_are_those_of_a_run_without_leakscan(figures):
    _, idle = compare(figures, "resize")
    _, rows = compare(figures, "mixed")
    for name, library in EVERY_ALLOCATOR.items():
        alone = int(run([figures, "mixed"], env={"LD_PRELOAD": library}).stdout)
        # The program counts from main on, so without what the allocator takes as it starts.
        assert alone * 0.97 <= rows[name][3] <= alone * 1.03 + idle[name][3], name
        assert rows[name][:2] == rows["glibc"][:2]


def test_allocators_takes_other_libraries_and_looks_through_a_script(figures, tmp_path):
    maps = run(["cat", "/proc/self/maps"], env={"LD_PRELOAD": ALLOCATORS["mimalloc"]}).stdout
    shutil.copy(re.search(r"/\S+libmimalloc\S+", maps)[0], tmp_path / "other one.so")
    outcome, rows = compare("--with", tmp_path / "other one.so", "--with=libjemalloc.so.2",
                            "sh", "-c", f"{figures} plain; true")
    assert (outcome.status, list(rows)) == (0, [*EVERY_ALLOCATOR, "other"])
    assert {row[0] for row in rows.values()} == {1000000} and str(figures) in outcome.stdout


def test_allocators_says_what_it_could_not_measure(figures):
    outcome, rows = compare("--with=libm.so.6", figures, "resize")
    assert (outcome.status, list(rows)) == (24, [*EVERY_ALLOCATOR])
    assert "no figures on libm.so.6: the program used the malloc of" in outcome.stderr
    assert compare(figures, "no such pattern")[0].status == 3
    assert compare("--with=missing.so", figures)[0] == (
        2, "", "leakscan: --with missing.so: no such library\n")
    assert compare("/nonexistent")[0].status == 127
