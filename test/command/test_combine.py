"""`leakscan diff` and `leakscan merge`."""
import json
import random
from collections import Counter

import pytest

from harness import COMMAND, leaked, leakscan, run
from profiles import Profile


def build_of(build_id, stacks, slide=0, **members):
    """`stacks` maps calls to leaked bytes. A frame's offset depends on nothing but its text."""
    profile = Profile(modules=[{"path": f"/{build_id}/app", "build_id": build_id,
                                "slide": hex(slide)}], **members)
    for calls, size in stacks.items():
        profile.stack(calls, live=[size, 1], direct=[size, 1])
    for text, frame in profile.known.items():
        profile.data["frames"][frame]["offset"] = hex(
            slide + 1 if text == "malloc" else random.Random(text).getrandbits(40))
    return profile


def save_all(folder, *profiles):
    paths = [folder / f"{number}.json" for number in range(len(profiles))]
    for path, profile in zip(paths, profiles):
        path.write_text(json.dumps(profile.data))
    return paths


def difference(folder, old, new, view="leaks"):
    outcome = leakscan("diff", *save_all(folder, old, new), "--format", "json", "--view", view)
    assert (outcome.status, outcome.stderr) == (0, "")
    return json.loads(outcome.stdout)


def merged(folder, *profiles):
    assert leakscan("merge", *save_all(folder, *profiles), "-o", folder / "sum").status == 0
    return json.loads((folder / "sum").read_text())


def calls_of(record):
    return " ".join(f"{frame['function']}:{frame['line']}" for frame in record["frames"][:0:-1])


def changes(folder, old, new):
    return {calls_of(leak): leak["bytes"] for leak in difference(folder, old, new)["leaks"]}


def test_one_build_is_compared_line_by_line(tmp_path):
    old = build_of("aa", {"main:1 f:10": 5, "main:1 f:11": 7, "main:2 g:3": 9})
    new = build_of("aa", {"main:2 g:3": 9, "main:1 f:12": 5, "main:1 f:11": 8}, slide=1 << 30)
    assert changes(tmp_path, old, new) == {"main:1 f:10": -5, "main:1 f:11": 1, "main:1 f:12": 5}
    outcome = leakscan("diff", *save_all(tmp_path, old, new))
    assert outcome.status == 0 and "Direct leak of -5 byte(s) in -1 object(s)" in outcome.stdout


def test_copies_of_one_call_are_compared_as_one(tmp_path):
    # The two spellings of line 1 get different offsets.
    old, new = build_of("aa", {"main:1 f:10": 5}), build_of("aa", {"main:01 f:10": 8})
    assert [leak["bytes"] for leak in difference(tmp_path, old, new)["leaks"]] == [3]


@pytest.mark.parametrize("stacks, expected", [
    ({"main:6 f:11": 5, "main:6 f:12": 7}, {}),
    ({"main:1 f:11": 7, "main:1 f:12": 9}, {"main:1 f:11": 2, "main:1 f:12": 2}),
    ({"main:1 f:10": 3, "main:1 f:11": 5, "main:1 f:12": 7}, {"main:1 f:10": 3}),
    ({"main:1 f:10": 7}, {"main:1 f:10": -5}),
    ({"main:1 f:11": 8}, {"main:1 f:10": -5, "main:1 f:11": 1}),
    ({"main:1 g:10": 5, "main:1 f:11": 7}, {"main:1 f:10": -5, "main:1 g:10": 5})],
    ids="moved moved-and-grown added removed removed-and-grown other-function".split())
@pytest.mark.parametrize("old_id, new_id", [("aa", "bb"), ("", "")])
def test_a_rebuild_is_matched_by_functions(tmp_path, stacks, expected, old_id, new_id):
    old = build_of(old_id, {"main:1 f:10": 5, "main:1 f:11": 7})
    assert changes(tmp_path, old, build_of(new_id, stacks)) == expected


def test_a_function_that_was_inlined_without_a_trace_is_no_new_leak(tmp_path):
    old, new = build_of("aa", {"main:0 helper:0": 40}), build_of("bb", {"main:0": 40, "other:0": 9})
    assert [leak["bytes"] for leak in difference(tmp_path, old, new)["leaks"]] == [9]


def test_after_a_rebuild_no_more_blocks_are_new_than_a_baseline_would_find(tmp_path):
    chance = random.Random(5)
    pool = [f"main:1 f{function}:{line}" for function in range(3) for line in range(1, 6)]
    for _ in range(15):
        old, new = ({calls: 8 for calls in chance.sample(pool, 7)} for _ in range(2))
        before, after = (Counter(calls[:-2] for calls in stacks) for stacks in (old, new))
        leaks = difference(tmp_path, build_of("aa", old), build_of("bb", new))["leaks"]
        assert sum(max(leak["blocks"], 0) for leak in leaks) == sum((after - before).values())


def test_merge_joins_stacks_that_read_alike_in_different_builds(tmp_path):
    total = merged(tmp_path, build_of("aa", {"main:1 f:10": 5}),
                   build_of("bb", {"main:1 f:10": 7, "main:1 f:11": 3}))
    assert [stack["direct"] for stack in total["stacks"]] == [[12, 2], [3, 1]]


def server(build_id, thread, cached):
    profile = build_of(build_id, {})
    table = profile.stack(f"main:{thread} new_cache:2", live=[64, 1])
    entry = profile.stack("main:3 add_entry:4", live=[cached * 10, cached])
    local = profile.stack("work:5", live=[8, 1])
    profile.holder(profile.root("stack", thread=thread, frame=profile.frame(f"work:{thread}")),
                   local, alone=[8, 1])
    cache = profile.root("global", name="cache", module=0)
    profile.holder(cache, entry, parent=profile.holder(cache, table, alone=[64, 1]),
                   alone=[cached * 10, cached])
    profile.data["areas"] = [
        {"kind": "heap", "name": "heap", "start": hex(start), "size": cached, "largest_gap": gap}
        for start, gap in ((thread, cached), (thread * 2, 1))]
    profile.data["size_classes"] = [{"up_to": hex(cached), "blocks": 1}]
    return profile


def test_holders_and_regions_are_matched_across_runs(tmp_path):
    old, new = server("aa", 100, 3), server("bb", 200, 10)
    (holder,) = difference(tmp_path, old, new, "holders")["holders"]
    assert "cache" in holder["root"] and holder["alone"] == {"bytes": 70, "blocks": 7}
    assert [step["frames"][1]["function"] for step in holder["steps"]] == ["new_cache", "add_entry"]
    regions = difference(tmp_path, old, new, "regions")
    assert [(area["size"], area["largest_gap"]) for area in regions["areas"]] == [(14, 7)]
    assert regions["size_classes"] == [{"up_to": "0x3", "blocks": -1},
                                       {"up_to": "0xa", "blocks": 1}]
    total = merged(tmp_path, old, new)
    assert (len(total["roots"]), total["areas"][0]["largest_gap"]) == (2, 10)


def held_by(**roots):
    """Blocks of 10 bytes from one stack: for each global, how many alone and how many shared."""
    profile = Profile()
    count = sum(map(sum, roots.values()))
    stack = profile.stack("main:1 add:2", live=[10 * count, count])
    for number, (name, (alone, shared)) in enumerate(roots.items()):
        profile.holder(profile.root("global", name=name), stack, alone=[10 * alone, alone],
                       shared=[10 * shared, shared], sharer=(number + 1) % len(roots))
    return profile


@pytest.mark.parametrize("old, new, expected", [
    ({"idle": (50, 0)}, {"busy": (50, 0)}, {}),
    ({"idle": (50, 0)}, {"idle": (0, 50)}, {}),
    ({"idle": (50, 0)}, {"busy": (57, 0)}, {"busy": 7}),
    ({"idle": (50, 0)}, {"idle": (20, 0), "busy": (10, 0)}, {"idle": -20}),
    ({"idle": (50, 0), "cache": (1, 0)}, {"busy": (50, 0), "cache": (4, 0)}, {"cache": 3}),
    ({"head": (0, 50), "index": (0, 0)}, {"head": (0, 0), "index": (0, 60)}, {"index": 10})])
def test_a_block_that_only_moved_between_roots_is_no_growth(tmp_path, old, new, expected):
    found = difference(tmp_path, held_by(**old), held_by(**new), "holders")["holders"]
    assert {holder["root"].split()[1]: holder["alone"]["blocks"] + holder["shared"]["blocks"]
            for holder in found} == expected


def test_growth_that_two_roots_hold_names_both(tmp_path):
    paths = save_all(tmp_path, *(held_by(index=(0, count), queue=(0, 0)) for count in (5, 90)))
    text = leakscan("diff", *paths, "--view=holders").stdout
    assert ("global index\n  +850 byte(s) in +85 block(s) shared with other roots, counted here "
            "only\n  also held by global queue\n") in text and "would be freed" not in text


def test_merge_and_diff_agree_with_arithmetic(tmp_path):
    chance = random.Random(3)
    pool = [f"main:{outer} f{function}:{line}" for outer in (1, 2) for function in range(4)
            for line in (1, 2, 3)]
    runs = [{calls: chance.randint(1, 999) for calls in chance.sample(pool, 12)} for _ in range(6)]
    profiles = [build_of("aa", stacks, slide=chance.getrandbits(40)) for stacks in runs]
    total = Profile(**merged(tmp_path, *profiles))
    assert total.data["processes"] == 6
    assert changes(tmp_path, build_of("aa", {}), total) == sum(map(Counter, runs), Counter())
    assert changes(tmp_path, profiles[0], total) == sum(map(Counter, runs[1:]), Counter())


def test_merge_keeps_problems_and_the_best_names_but_no_partial_profile(tmp_path):
    stripped = build_of("aa", {"main:1": 5}, problems=["a thread would not stop"])
    del stripped.data["frames"][1]["symbols"]
    profiled = build_of("aa", {"main:1": 7}, profiled=True)
    profiled.data["stacks"][0]["allocated"] = [70, 10]
    total = merged(tmp_path, stripped, profiled, stripped)
    assert total["problems"] == [f"{tmp_path}/0.json: a thread would not stop"]
    assert total["frames"][1]["symbols"][0]["function"] == "main"
    assert total["stacks"] == [{"frames": [0, 1], "live": [17, 3], "direct": [17, 3]}]
    assert not difference(tmp_path, stripped, profiled)["complete"]


def test_a_failed_merge_leaves_the_output_alone(tmp_path):
    (huge,) = save_all(tmp_path, build_of("aa", {"main:1": 2**59}))
    output = tmp_path / "sum"
    output.write_text("precious")
    for inputs, cause in [([huge] * 2, "too large"), ([huge] * 40, "too large"),
                          ([huge, tmp_path / "missing"], "missing: No such file")]:
        outcome = leakscan("merge", *inputs, "-o", output)
        assert outcome.status == 2 and cause in outcome.stderr
        assert output.read_text() == "precious"


def test_merge_needs_memory_only_for_distinct_stacks(tmp_path):
    (path,) = save_all(tmp_path, build_of("aa", {f"main:1 f:{line}": 1 for line in range(500)}))

    def peak_kilobytes(count):
        outcome = run(["time", "-f", "%M", COMMAND, "merge", *[path.name] * count, "-o", "sum"],
                      cwd=tmp_path, env={"ASAN_OPTIONS": "quarantine_size_mb=0"})
        assert leaked(leakscan("report", tmp_path / "sum").stdout)[0] == 500 * count
        return int(outcome.stderr)

    assert peak_kilobytes(1000) < peak_kilobytes(2) + 2048
