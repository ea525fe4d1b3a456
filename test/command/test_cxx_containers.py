"""What C++ programs get: their own lines, and excuses that survive a rebuild."""
import re

import pytest

from harness import build, leaked, leakscan
from profiles import Profile

SOURCE = "live/containers.cpp"
LOCAL_TYPES = "naming/local_types.cpp"


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("containers")
    outcome = leakscan("run", "--save", folder / "s.json", build(SOURCE, folder, link=[]))
    assert leaked(outcome.stderr) == (96, 2, 64, 1)
    return folder / "s.json"


@pytest.fixture(scope="module")
def local_types(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    outcome = leakscan("run", "--save", folder / "s.json", build(LOCAL_TYPES, folder, link=[]))
    assert leaked(outcome.stderr)[1::2] == (2, 1)
    return folder / "s.json"


def holding(snapshot, head):
    entries = leakscan("report", snapshot, "--view=holders").stdout.split("\n\n")
    found, = [text for text in entries if re.match(head, text)]
    return found


def test_steps_reach_the_programs_own_lines(snapshot):
    steps = re.findall(r"in (\d+) block.* from (\w+)", holding(snapshot, "global cache in"))
    assert steps == [("1", "fill_cache"), ("10", "fill_cache"), ("10", "fill_cache")]
    assert re.search(r" < \.\.\. < main \S+containers.cpp", holding(snapshot, ".*stdout"))


def test_a_block_that_points_to_itself_is_no_cycle(snapshot):
    assert "cycle" not in holding(snapshot, "leak .* headed by lose_string")
    assert "a cycle of 2 block(s): lose_pair" in holding(snapshot, "leak .* headed by lose_pair")


def test_excuses_hold_in_an_unoptimised_build(snapshot, tmp_path):
    rebuilt = build(SOURCE, tmp_path, "-O0", link=[])
    leakscan("report", snapshot, "--format=suppressions", "-o", tmp_path / "rules")
    assert leakscan("run", "--suppressions", tmp_path / "rules", rebuilt).status == 0
    assert leakscan("run", "--baseline", snapshot, rebuilt).status == 0


@pytest.mark.parametrize("flags, status", [
    (["-std=c++20"], 0), (["-O0"], 0), (["-std=c++20", "-Dlose_text=another"], 23)])
def test_a_baseline_does_not_depend_on_the_librarys_insides(tmp_path, flags, status):
    source, known = "naming/strings.cpp", tmp_path / "known.json"
    assert leakscan("run", "--save", known, build(source, tmp_path, link=[])).status == 23
    rebuilt = build(source, tmp_path, *flags, link=[])
    assert leakscan("run", "--baseline", known, rebuilt).status == status


def test_a_fixed_leak_is_named_by_the_programs_own_function(snapshot):
    report = leakscan("run", "--baseline", snapshot, "true").stderr
    assert sorted(re.findall(r"object\(s\) from (\w+)", report)) == [
        "lose_pair", "lose_pair", "lose_string"]


def test_a_suppression_does_not_end_inside_the_library(tmp_path):
    profile = Profile()
    profile.stack(["main:1", "parse:2", *(f"step:{line}" for line in range(1, 40))],
                  live=[8, 1], direct=[8, 1])
    for text, frame in profile.known.items():
        if text.startswith("step"):
            profile.data["frames"][frame]["symbols"][0]["file"] = "/usr/include/c++/12/regex"
    assert profile.show(tmp_path, "--format=suppressions").endswith("parse\n   fun:main\n}\n")


def test_a_baseline_holds_when_local_functions_are_no_longer_inlined(local_types, tmp_path):
    rebuilt = build(LOCAL_TYPES, tmp_path, "-O0", link=[])
    assert leakscan("run", "--baseline", local_types, rebuilt).status == 0


@pytest.mark.parametrize("options", [["--view=lines", "--alloc-fn=std::*"], ["--view=holders"]])
def test_the_library_is_passed_over_for_local_types_too(local_types, options):
    text = leakscan("report", local_types, *options).stdout
    assert "lose_node" in text and "/include/c++/" not in text
