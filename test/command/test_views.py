"""The text views, and the options that narrow a report, on snapshots with known figures."""
import re

import pytest

from harness import leakscan
from profiles import Profile, awkward, change, server, tangle

VIEWS = ["sites", "lines", "tree", "holders", "regions"]


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def folded(profile, folder, *arguments):
    return sorted(profile.show(folder, "--format", "folded", *arguments).splitlines())


def test_sites_are_ranked_and_show_the_whole_stack(tmp_path):
    text = server().show(tmp_path, "--view", "sites")
    assert re.findall(r"^(\d+) byte\(s\) in (\d+) block\(s\) \((.*)%\)", text, re.M) == [
        ("4000", "100", "80.00"), ("800", "2", "16.00"), ("96", "2", "1.92"), ("64", "1", "1.28"),
        ("40", "2", "0.80")]
    first = text.split("\n\n")[1]
    assert re.findall(r" in (\w+)", first)[1:6] == ["malloc", "xmalloc", "add_entry", "serve",
                                                    "main"]
    assert "  released: 2000 byte(s) in 50 block(s)" in first


@pytest.mark.parametrize("metric, row", [
    ("live-bytes", "4064 101 81.28% 6064 151 xmalloc /src/xmalloc.c:5"),
    ("live-blocks", "4064 101 94.39% 6064 151 xmalloc /src/xmalloc.c:5"),
    ("leaked-bytes", "96 2 70.59% 96 2 login /src/login.c:50"),
    ("allocated-bytes", "6064 151 86.63% xmalloc /src/xmalloc.c:5"),
    ("freed-bytes", "2000 50 100.00% evict /src/evict.c:60"),
    ("released-bytes", "2000 50 100.00% 6064 151 xmalloc /src/xmalloc.c:5")])
def test_lines_add_up_the_stacks_of_a_line(tmp_path, metric, row):
    assert rows(server().show(tmp_path, "--view", "lines", "--metric", metric))[4] == row


def test_figures_are_never_rounded_and_empty_blocks_are_shown(tmp_path):
    profile = Profile()
    profile.stack("big:1", live=[2**53 + 1, 1])
    profile.stack("empty:1", live=[0, 7])
    for view in ("sites", "lines", "tree"):
        text = profile.show(tmp_path, "--view", view)
        assert str(2**53 + 1) in text and "empty" in text


def test_the_threshold_keeps_what_is_at_it_and_sums_up_the_rest(tmp_path):
    for view in ("sites", "lines"):
        text = server().show(tmp_path, "--view", view, "--threshold", "16")
        assert "plug_buffer" in text and "login" not in text
        assert re.search(r"Below the threshold: (200|136) byte", text)
    tree = rows(server().show(tmp_path, "--view", "tree", "--threshold", "16"))
    assert "136 4 2.72% . | `- (1 below the threshold)" in tree


def test_the_tree_nests_callees_and_folds_direct_recursion(tmp_path):
    profile = Profile()
    profile.stack("main:1 walk:2 walk:2 walk:3 leaf:4", live=[60, 1])
    profile.stack("main:1 walk:5", live=[30, 1])
    profile.stack("main:2 other:1", live=[10, 1])
    assert [line[36:] for line in profile.show(tmp_path, "--view", "tree").splitlines()[4:8]] == [
        "main (main.c)", "|- walk (walk.c)", "|  leaf (leaf.c)", "`- other (other.c)"]
    assert "90 2 90.00% 30 |- walk (walk.c)" in rows(profile.show(tmp_path, "--view", "tree"))


@pytest.mark.parametrize("seed", range(3))
def test_inclusive_costs_count_a_stack_once_under_recursion(tmp_path, seed):
    profile, own, inclusive = tangle(seed)
    tree, functions = profile.show(tmp_path, "--view", "tree").split("By function")
    for name in "abcde":
        figures = re.search(rf"(\d+) +(\d+) +\S+% +(\d+) +{name} ", functions).groups()
        assert list(map(int, figures)) == [inclusive[name, "live", 0], inclusive[name, "live", 1],
                                           own[name, "live", 0]]
        in_tree = re.findall(rf"% +(\d+) [ |`-]*{name} ", tree)
        assert sum(map(int, in_tree)) == own[name, "live", 0]


def test_a_difference_is_signed_and_what_cancels_out_stays_in_the_tree(tmp_path):
    assert rows(change().show(tmp_path, "--view", "lines"))[4:] == [
        "+300 +3 50.00% grow /src/grow.c:2", "-300 -1 -50.00% shrink /src/shrink.c:3"]
    assert rows(change().show(tmp_path, "--view", "tree", "--threshold", "10"))[4:7] == [
        "0 +2 0.00% . main (main.c)", "+300 +3 50.00% +300 |- grow (grow.c)",
        "-300 -1 -50.00% -300 `- shrink (shrink.c)"]


def test_a_snapshot_minus_another_and_merged_with_itself(tmp_path):
    old = server().save(tmp_path).rename(tmp_path / "old.json")
    later = server()
    later.data["stacks"][1]["live"] = later.data["holders"][2]["alone"] = [4400, 110]
    new = later.save(tmp_path)
    assert rows(leakscan("diff", old, new, "--view=lines", "--alloc-fn=xmalloc").stdout)[4:] == [
        "+400 +10 100.00% 0 0 add_entry /src/add_entry.c:40"]
    assert "global cache in app\n  +400 byte(s) in +10 block(s) would be freed" in leakscan(
        "diff", old, new, "--view=holders").stdout
    assert leakscan("merge", old, new, "-o", tmp_path / "both.json").status == 0
    for view, total in ("sites", 10400), ("tree", 10400), ("holders", 10128), ("regions", 303104):
        assert str(total) in leakscan("report", tmp_path / "both.json", "--view", view).stdout


def test_the_timeline_marks_the_peak_where_it_was(tmp_path):
    text = server().show(tmp_path, "--view", "timeline")
    assert "Peak: 6464 byte(s) in 152 block(s), after 50 ms" in text
    graph = [line.split("|")[1] for line in text.splitlines() if "|" in line]
    axis = re.search(r"\+([-^]+)", text).group(1)
    assert {line.index("#") for line in graph} == {axis.index("^")} == {(len(axis) - 1) // 2}
    assert "50 3500 6464 152 1216 512 16384 peak" in rows(text)


def test_a_very_short_run_is_drawn_against_bytes_allocated(tmp_path):
    profile = server()
    for sample in profile.data["timeline"]:
        sample["milliseconds"] = 0
    assert "0 7000 bytes allocated" in rows(profile.show(tmp_path, "--view", "timeline"))


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_missing_timeline_is_explained(tmp_path, form):
    one, merged = server().save(tmp_path), tmp_path / "merged.json"
    leakscan("merge", one, "-o", merged)
    for command in ["report", merged], ["diff", one, one]:
        outcome = leakscan(*command, "--view=timeline", "--format", form)
        assert outcome[:2] == (2, "") and "merge and diff leave timelines out" in outcome.stderr


def test_holders_name_the_root_its_chain_and_what_it_shares(tmp_path):
    text = server().show(tmp_path, "--view", "holders")
    lines = [line.split(" < ")[0] for line in text.splitlines()[1:] if line]
    assert lines == [
        "Reachable: 4864 byte(s) in 103 block(s), of which 400 byte(s) in 1 block(s) shared",
        "global cache in app",
        "  4064 byte(s) in 101 block(s) would be freed without it",
        "  400 byte(s) in 1 block(s) shared with other roots, counted here only",
        "  -> 64 byte(s) in 1 block(s) from xmalloc /src/xmalloc.c:5",
        "    -> 4000 byte(s) in 100 block(s), linked, from xmalloc /src/xmalloc.c:5",
        "      -> 400 byte(s) in 1 block(s) (400 byte(s) shared) from plug_buffer "
        "/src/plug_buffer.c:8",
        'stack of thread 43 "worker", in the frame of serve /src/serve.c:31',
        "  400 byte(s) in 1 block(s) would be freed without it",
        "  -> 400 byte(s) in 1 block(s) from plug_buffer /src/plug_buffer.c:8",
        "Leaked: 136 byte(s) in 4 block(s)",
        "leak of 136 byte(s) in 4 block(s), headed by login /src/login.c:50",
        "  a cycle of 4 block(s): login /src/login.c:50 -> login /src/login.c:51 -> back to the "
        "first",
        "  -> 96 byte(s) in 2 block(s) from login /src/login.c:50",
        "    -> 40 byte(s) in 2 block(s) from login /src/login.c:51"]


def test_holders_of_a_difference_put_growth_first_and_keep_the_chain_to_it(tmp_path):
    text = change().show(tmp_path, "--view", "holders")
    assert re.findall(r"^global (\w+)", text, re.M) == ["cache", "pool"]
    assert re.search(r"-> through blocks from same .*\n +-> \+300 byte\(s\) in \+3 ", text)


def test_a_very_long_chain_stays_narrow(tmp_path):
    profile = Profile()
    root = profile.root("global", name="head")
    for index in range(3000):
        profile.holder(root, profile.stack(f"link:{index + 1}"), alone=[8, 1],
                       **({"parent": index - 1} if index else {}))
    text = profile.show(tmp_path, "--view", "holders")
    assert "(step 3000)" in text and max(map(len, text.splitlines())) < 130


def test_regions_sum_by_kind_and_describe_the_heap(tmp_path):
    found = [row.rstrip("# ") for row in rows(server().show(tmp_path, "--view", "regions"))]
    assert {"16384 4096 zeroed data", "151552 12288 total", "105 4200 4384 up to 64",
            "135168 8192 5000 5200 107 106 848 2408 53.50 85 heap: [heap] at 0x10000",
            "12288 0 zeroed data: /lib/libplug.so.1"} <= set(found)


@pytest.mark.parametrize("view", VIEWS)
def test_names_stay_text(tmp_path, view):
    text = awkward().show(tmp_path, "--view", view)
    assert "\x1b" not in text and "\ufffd" not in text
    assert r"two\x0alines" in text and "naïve" in text


@pytest.mark.parametrize("view", VIEWS)
def test_an_empty_report_shows_its_problems(tmp_path, view):
    profile = Profile(complete=False, problems=["a thread did not stop"])
    assert "incomplete: a thread did not stop" in profile.show(tmp_path, "--view", view)


def test_wrappers_are_charged_to_their_callers_also_when_inlined(tmp_path):
    found = rows(server().show(tmp_path, "--view", "lines", "--alloc-fn", "xmalloc"))
    assert "4000 100 80.00% 6000 150 add_entry /src/add_entry.c:40" in found
    assert "64 1 1.28% 64 1 new_cache /src/new_cache.c:20" in found


def test_stacks_that_differ_only_inside_a_wrapper_become_one(tmp_path):
    profile = Profile()
    first = profile.stack("main:1 add:2+grow:3", live=[10, 1], direct=[10, 1])
    second = profile.stack("main:1 add:2+grow:4 helper:9", hook="realloc", live=[20, 1],
                           direct=[20, 1])
    root = profile.root("global", name="list")
    profile.holder(root, second, parent=profile.holder(root, first, alone=[10, 1]), alone=[20, 1])
    assert "Direct leak of 30 byte(s) in 2" in profile.show(tmp_path, "--alloc-fn", "grow")
    holders = profile.show(tmp_path, "--alloc-fn", "grow", "--view", "holders")
    assert "-> 30 byte(s) in 2 block(s), linked, from add /src/add.c:2" in holders


def test_a_wildcard_skips_only_the_wrappers_next_to_the_allocator(tmp_path):
    profile = Profile()
    profile.stack("main:1 std::run:2 work:3 std::push:4 std::allocate:5", live=[8, 1])
    profile.stack("main:1 std::run:2 plain:3", live=[4, 1])
    assert folded(profile, tmp_path, "--alloc-fn", "std::*") == [
        "main;std::run;plain 4", "main;std::run;work 8"]


@pytest.mark.parametrize("name, pattern, matches", [
    ("pool::get(unsigned long)", "pool::get", True), ("xmalloc.part.0", "xmalloc", True),
    ("int* make<int>(long)", "make", True), ("operator new[](long)", "operator new[]", True),
    ("(anonymous namespace)::take(int)", "take", True), ("pool::get(long)", "get", True),
    ("xmalloc_array", "xmalloc", False), ("my_xmalloc", "xmalloc", False),
    ("use(std::string)", "std::*", False), ("xmalloc_array", "x*_array", True)])
def test_function_patterns(tmp_path, name, pattern, matches):
    profile = Profile()
    profile.stack([f"{name}:1"], live=[8, 1])
    outcome = leakscan("report", profile.save(tmp_path), "--format=folded", "--function", pattern)
    assert bool(outcome.stdout) == matches
    assert ("matches no frame" in outcome.stderr) != matches


def test_filters_of_one_kind_add_up_and_of_two_kinds_narrow(tmp_path):
    assert folded(server(), tmp_path, "--function", "add_entry", "--function", "login") == [
        "main;serve;add_entry;xmalloc 4000", "main;serve;login 136"]
    assert folded(server(), tmp_path, "--function", "serve", "--module", "libplug.so") == [
        "main;serve;plug_buffer 800"]


def test_holders_account_for_the_blocks_that_no_root_has(tmp_path):
    profile = server()
    assert "Not listed" not in profile.show(tmp_path, "--view=holders", "--threshold=10")
    profile.stack("main:12 known:70", live=[900, 3], suppressed=[900, 3])
    assert "Not listed: 900 byte(s) in 3 block(s)" in profile.show(tmp_path, "--view=holders")


def test_filters_reach_holders_and_the_timeline(tmp_path):
    holders = server().show(tmp_path, "--view", "holders", "--module", "libplug")
    assert "Reachable: 800 byte(s)" in holders and holders.count("through blocks") == 2
    assert "Peak: 400 byte(s)" in server().show(tmp_path, "--view=timeline", "--module=libplug")
