"""With sample=BYTES every block is still judged, and only its stack is left to chance."""
import json
import re
import subprocess
from math import sqrt
from statistics import mean

import pytest

from harness import ALLOCATORS, BASE_ENV, CLEAN, ROOT, RUNTIME, build, leaked, leakscan, run
from scenario import INCLUDES

# Of `periodic`. Each size is all that its block can hold, so a record does not change it.
LOST = {"lose_small": (24, 4000), "lose_medium": (200, 4000), "lose_large": (5000, 200),
        "lose_once": (72, 1)}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build("recording/sampled.c", tmp_path_factory.mktemp("sampling"), *INCLUDES)


def sample(program, name, rate, options="", env=None):
    settings = {"LEAKSCAN_OPTIONS": f"sample={rate}:leak_check_at_exit=1:{options}"}
    return run([program, name], settings | (env or {}), cwd=program.parent)


def by_site(report):
    """The records that have a stack, by the function that lost their blocks."""
    return {match[2]: (int(match[1]), record) for record in report.split("\n\n") if (
        match := re.search(r"in (\d+) object\(s\) allocated from:.*? in (lose_\w+)", record, re.S))}


def test_every_leak_is_found_and_shown_beside_its_stack(program):
    status, _, report = sample(program, "periodic", 16384)
    assert (status, leaked(report)) == (
        23, (sum(size * count for size, count in LOST.values()), 8201, 0, 0))
    sites = by_site(report)
    assert sites.keys() == LOST.keys() and 10 < sites["lose_medium"][0] < 200
    assert re.search(r"an estimated \d+ \+/- \d+ byte\(s\) in \d+ \+/- \d+",
                     sites["lose_medium"][1])
    assert "estimated" not in sites["lose_once"][1]
    for size, site in (24, "lose_small"), (200, "lose_medium"):
        assert re.search(rf"{size}-byte .*\n  like the sampled leak.*\n(    #.*\n)+.* in {site} ",
                         report)
    assert "This is a lower bound" in report


def test_estimates_are_unbiased_and_their_errors_honest(program):
    runs, estimates = 60, {size: [] for size in (24, 200, 5000, 56)}
    for _ in range(runs):
        sample(program, "periodic", 4096, "symbolize=0:save=saved")
        for stack in json.loads((program.parent / "saved").read_text())["stacks"]:
            key = "estimated_leaks" if "direct" in stack else "estimated_live"
            if f"{key}_variance" in stack:
                size = stack["live"][0] // stack["live"][1]
                estimates[size].append((stack[key][1], stack[f"{key}_variance"][1]))
    for size, samples in estimates.items():
        truth = 200 if size == 5000 else 4000
        variance = mean(variance for _, variance in samples)
        assert len(samples) == runs
        assert abs(mean(blocks for blocks, _ in samples) - truth) < 5 * sqrt(variance / runs)
        assert 0.3 < mean((blocks - truth) ** 2 for blocks, _ in samples) / variance < 2.5


def test_a_sampled_snapshot_has_version_2_and_its_estimates_add_up(tmp_path):
    saved = ROOT / "test" / "samples" / "version-2.json"
    assert json.loads(saved.read_text())["version"] == 2
    assert leakscan("merge", saved, saved, "-o", tmp_path / "sum").status == 0
    once, twice = (json.loads(leakscan("report", path, "--format=json").stdout)
                   for path in (saved, tmp_path / "sum"))
    first, second = (max((leak["estimate"] for leak in report["leaks"] if "estimate" in leak),
                         key=lambda estimate: estimate["bytes"]) for report in (once, twice))
    assert once["is_sampled"] and any("resembles" in leak for leak in once["leaks"])
    assert second["bytes"] == 2 * first["bytes"]
    assert second["error"]["bytes"] == pytest.approx(sqrt(2) * first["error"]["bytes"], 0.01)
    assert "not sampled: an estimated" in leakscan("report", saved, "--view=sites").stdout


@pytest.mark.parametrize("rate", [0, 1 << 30])
def test_the_program_can_change_the_rate(program, rate):
    report = sample(program, "change_rate", rate).stderr
    assert leaked(report) == (34400, 300, 0, 0)
    assert {site: blocks for site, (blocks, _) in by_site(report).items()} == {
        "lose_small": 1 if rate else 100, "lose_medium": 100, "lose_later": 1}


def test_the_command_can_change_the_rate(program):
    def serve(request):
        server.stdin.write(request)
        assert server.stdout.readline() == b"ok\n"
    env = BASE_ENV | {"LEAKSCAN_OPTIONS": f"sample={1 << 30}:listen=1"}
    with subprocess.Popen([program, "serve"], env=env, bufsize=0, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as server:
        serve(b"s")
        assert leakscan("sample", server.pid, 0) == (0, "", "")
        serve(b"m")
        report = leakscan("check", server.pid).stdout
        assert leakscan("sample", server.pid, "-1").status == 2
        assert leakscan("sample", server.pid, "1k").status == 2
    assert leaked(report) == (22400, 200, 0, 0)
    assert [by_site(report)[site][0] for site in ("lose_small", "lose_medium")] == [1, 100]


def test_blocks_without_a_record_can_be_ignored_and_remembered(program):
    outcome = sample(program, "excuses", 1 << 30)
    assert outcome.stdout == "10 10 10 " and outcome.stderr.count("720 byte(s) leaked in 30") == 1


@pytest.mark.parametrize("stop", ["auto", "signals"])
def test_threads_inside_the_allocator_give_no_false_leak(program, stop):
    outcome = sample(program, "busy_threads", 65536, f"stop={stop}")
    assert outcome.status == 0 and CLEAN in outcome.stderr, outcome


def test_a_child_of_several_threads_answers_for_its_own_blocks(program):
    outcome = sample(program, "fork_among_threads", 1 << 30)
    assert (outcome.status, leaked(outcome.stderr)) == (0, (240, 10, 0, 0)), outcome


@pytest.mark.parametrize("allocator", ALLOCATORS.values())
def test_another_allocator_gives_no_false_leak_and_no_all_clear(program, allocator):
    status, _, report = sample(program, "only_keeps", 4096, env={
        "LD_PRELOAD": f"{RUNTIME} {allocator}"})
    assert (status, leaked(report)) == (24, (0, 0, 0, 0))
    assert "covers the recorded sample of blocks only" in report


def test_a_profile_records_every_block(program):
    report = sample(program, "periodic", 4096, "profile=1").stderr
    assert "sample is ignored" in report and by_site(report)["lose_small"][0] == 4000
