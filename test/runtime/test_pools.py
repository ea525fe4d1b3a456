"""Pools' objects, Valgrind's annotations, and resources=1."""
import json
import re

import pytest

from harness import ALLOCATORS, CLEAN, LINK, RUNTIME, build, leaked, leakscan, run, stacks
from scenario import INCLUDES

CHECKED = {"LEAKSCAN_REPORT": 1}
CARRIERS = ["block", "large", "mapping"]
ANYWHERE = [*CARRIERS, "variable", "raw"]
NOTHING = (0, 0, 0, 0)
WAYS = {"lose_one": (ANYWHERE, (48, 1, 100, 1)),
        "lose_cycle": (ANYWHERE, (16, 1, 16, 1)),
        "only_carrier_points": (CARRIERS, (240, 2, 0, 0)),
        "reset_with_text": (CARRIERS, (200, 1, 0, 0)),
        "reset_one_of_two": (["block"], (40, 1, 0, 0)),
        "header_keeps_blocks": (ANYWHERE, NOTHING),
        "free_list_keeps_carrier": (CARRIERS, NOTHING),
        "unaligned": (["block", "variable"], (21, 2, 0, 0)),
        "nested": (["block", "mapping", "variable"], (32, 1, 0, 0)),
        "carrier_is_freed": (["block"], NOTHING),
        "carrier_is_moved": (["block"], (40, 1, 0, 0)),
        "carrier_is_unmapped": (["mapping"], NOTHING),
        "empty_carrier_is_lost": (["block"], (65536, 1, 0, 0)),
        "ignored_and_reported": (["block"], (8, 1, 0, 0)),
        "threads": (["block"], (40, 4, 0, 0))}


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    return build("pools/pools.c", tmp_path_factory.mktemp("pools"), *INCLUDES)


def last_report(text):
    return text.split("detected memory leaks")[-1]


@pytest.mark.parametrize("way, memory", [(way, memory) for way, (kinds, _) in WAYS.items()
                                         for memory in kinds])
def test_objects_are_judged_as_blocks(pools, way, memory):
    status, output, report = run([pools, way, memory], CHECKED)
    expected = WAYS[way][1]
    assert (status, output) == (23 if any(expected) else 0, "ok\n"), report
    assert leaked(last_report(report)) == expected and "warning" not in report, report


@pytest.mark.parametrize("setting", [{"LEAKSCAN_OPTIONS": "sample=4096"},
                                     {"LD_PRELOAD": f"{RUNTIME} {ALLOCATORS['jemalloc']}"}],
                         ids=["sampled", "jemalloc"])
def test_they_are_also_when_sampled_or_on_another_allocator(pools, setting):
    status, _, report = run([pools, "lose_one", "block"], CHECKED | setting)
    assert (status, leaked(report)[:2], leaked(report)[3]) == (23, (48, 1), 1), report
    assert stacks(report)[0][:2] == ["leakscan_pool_alloc", "take_from"]


@pytest.mark.parametrize("way", ["carrier_is_freed", "carrier_is_moved", "carrier_is_unmapped",
                                 "header_keeps_blocks", "unaligned", "nested", "threads"])
def test_sampling_makes_no_object_a_false_leak(pools, way):
    kinds, expected = WAYS[way]
    for memory in kinds:
        status, _, report = run([pools, way, memory], CHECKED | {"LEAKSCAN_OPTIONS": "sample=4096"})
        assert status == (23 if any(expected) else 0), report
        assert leaked(last_report(report)) == expected, report


def test_objects_are_in_holders_profiles_and_the_resident_view(pools, tmp_path):
    options = {"LEAKSCAN_OPTIONS": f"profile=1:save={tmp_path}/s"}

    def sites(way):
        run([pools, way, "block"], CHECKED | options)
        found = json.loads(leakscan("report", tmp_path / "s", "--view=sites", "--format=json",
                                    "--metric=allocated-bytes", "--function=take_from").stdout)
        return [found["summary"][total]["bytes"] for total in ("allocated", "released", "live")]

    assert sites("reset_one_of_two") == [64, 24, 40]
    assert sites("unaligned") == [38, 0, 38]
    assert sites("lose_one") == [104, 0, 104]
    holders = leakscan("report", tmp_path / "s", "--view=holders").stdout
    assert "global kept in pools\n  356 byte(s) in 3 block(s) would be freed" in holders
    resident = leakscan("report", tmp_path / "s", "--view=resident", "--threshold=0.001").stdout
    assert re.search("heap-live +a pool's spare room, allocated by find_memory", resident)


def test_each_kind_of_misuse_gets_one_warning(pools):
    status, output, report = run([pools, "misuse", "block"], CHECKED)
    assert (status, output) == (0, "ok\n") and report.endswith(CLEAN + "\n")
    assert [words in line for words, line in zip(
        ["outside any known memory", "not one of its live objects", "given out twice"],
        report.splitlines()[:-1], strict=True)] == [True] * 3, report


@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_valgrinds_annotations_become_ours_and_need_no_library(tmp_path, compiler):
    program = build("pools/annotated.c", tmp_path, *INCLUDES, "-include", "leakscan/valgrind.h",
                    "-Wall", "-Wextra", "-Werror", link=[], compiler=compiler)
    assert run([program]) == (0, "ok\n", "")
    status, output, report = run([program], CHECKED | {"LD_PRELOAD": RUNTIME})
    assert (status, output, leaked(report)) == (23, "ok\n", (70, 3, 0, 0)), report
    assert [names[1] for names in stacks(report)] == [
        "lose_40_after_move", "lose_20_after_trim", "lose_10_malloclike"]


@pytest.mark.parametrize("flags", [["cc", "-std=c89"], ["clang"]], ids=" ".join)
def test_the_calls_compile_without_a_warning_and_run_without_leakscan(tmp_path, flags):
    (tmp_path / "a.c").write_text("""#include <leakscan.h>
        int main(void) {
            char room[8];
            leakscan_pool_alloc(room, room + 1, 4), leakscan_pool_free(room, room + 1);
            leakscan_pool_reset(room);
            return 0;
        }\n""")
    program = build(tmp_path / "a.c", tmp_path, *flags[1:], "-Wall", "-Wextra", "-pedantic",
                    "-Werror", link=[], compiler=flags[0])
    assert run([program]) == (0, "", "")


def test_lost_resources_are_leaks_only_when_asked_for(tmp_path):
    program = build("pools/resources.c", tmp_path, *INCLUDES, link=LINK)
    status, output, _ = run([program], CHECKED)
    assert (status, output) == (0, "ok\nstill flushed\n")
    options = {"LEAKSCAN_OPTIONS": f"resources=1:save={tmp_path}/s"}
    status, output, report = run([program], CHECKED | options)
    assert (status, output) == (23, "ok\nstill flushed\n"), report
    found = json.loads(leakscan("report", tmp_path / "s", "--format=json").stdout)["leaks"]
    direct = {next(frame["function"] for frame in leak["frames"]
                   if frame["function"].startswith(("lose_", "keep_", "close_"))): leak
              for leak in found if leak["kind"] == "direct"}
    assert sorted(direct) == ["lose_mapping", "lose_pipe", "lose_stream", "lose_thread"]
    assert (direct["lose_mapping"]["bytes"], direct["lose_mapping"]["held"]["bytes"]) == (
        1 << 20, 1000)
    assert direct["lose_thread"]["bytes"] > 1 << 16
    assert direct["lose_thread"]["frames"][0]["function"] == "pthread_create"
