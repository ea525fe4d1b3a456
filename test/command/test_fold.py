"""--fold, and wrappers that have no name."""
import json
import re

import pytest

from debug_files import tool
from harness import build, leakscan
from profiles import Profile


def folded(folder, stacks, *options):
    """What --fold says, and the functions that are charged. A stack has blocks of one size."""
    profile = Profile()
    for calls, size in stacks.items():
        profile.stack(f"main:1 {calls}", live=[10 * size, 10])
    outcome = leakscan("report", profile.save(folder), "--fold", "--view=lines", "--format=json",
                       *options)
    assert outcome.status == 0
    lines = json.loads(outcome.stdout)["lines"]
    said = re.fullmatch(r"leakscan: --fold (?:charges the callers of (.*)|found no .*)\n",
                        outcome.stderr)
    return said[1], sorted({line["function"] for line in lines})


@pytest.mark.parametrize("stacks, wrappers, charged", [
    ({"a:1 get:1": 8, "b:1 get:1": 64}, "get", ["a", "b"]),
    ({"a:1+get:1": 8, "b:1+get:1": 64}, "get", ["a", "b"]),
    ({"a:1 buffer:1 get:1": 999, "b:1 buffer:1 get:1": 99, "c:1 get:1": 9}, "get, buffer",
     ["a", "b", "c"]),
    ({f"{name}:1 outer:1 inner:1": 8 << at for at, name in enumerate("abcd")}, "inner, outer",
     list("abcd")),
    ({"a:1 xmalloc:1": 8}, "xmalloc", ["a"]),
    # Constructors: the size is their own.
    ({"a:1 new_node:1": 32, "b:1 new_node:1": 32}, None, ["new_node"]),
    ({"a:1 new_user:1": 32, "b:1 new_user:1": 32, "a:1 new_user:2": 5, "b:1 new_user:2": 50}, None,
     ["new_user"]),
    # It has other work too, or too few callers for how far up it is, or calls itself.
    ({"a:1 parse:1": 8, "b:1 parse:1": 64, "a:1 parse:2 new_node:1": 32, "b:1 new_node:1": 32},
     None, ["new_node", "parse"]),
    ({"a:1 serve:1 read:1": 8, "b:1 serve:1 read:1": 64}, None, ["read"]),
    ({"walk:2 walk:1": 8, "walk:1": 64}, None, ["walk"])])
def test_wrappers_are_told_by_their_shape(tmp_path, stacks, wrappers, charged):
    assert folded(tmp_path, stacks) == (wrappers, charged)


def test_a_filter_takes_no_evidence_away(tmp_path):
    assert folded(tmp_path, {"a:1 get:1": 8, "b:1 get:1": 64}, "--function=b") == ("get", ["b"])


def test_merged_stacks_keep_their_story_and_commands(tmp_path):
    profile = Profile()
    story = {"events": [{"kind": "overwritten", "count": 1, "frames": [profile.frame("drop:7")]}]}
    for line, members in (1, {}), (2, story):
        profile.stack(f"main:1 xmalloc:{line}", live=[8, 1], direct=[8, 1], **members,
                      commands=[{"command": f"test{line}", "processes": 1, "direct": [8, 1]}])
    report = leakscan("report", profile.save(tmp_path), "--fold").stdout
    assert report.count("Direct leak") == 1
    assert all(part in report for part in ("drop.c:7", "test1", "test2"))


@pytest.fixture(scope="module")
def containers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("containers")
    program = build("containers.cpp", folder, "-O0", link=[])
    leakscan("run", "--save", folder / "named.json", "--", program)
    tool("strip", "-o", folder / "bare", program)
    leakscan("run", "--save", folder / "bare.json", "--", folder / "bare")
    return folder


def test_the_cxx_library_is_folded_and_suppressions_still_match(containers):
    outcome = leakscan("report", containers / "named.json", "--fold")
    assert "the C and C++ libraries" in outcome.stderr
    assert set(re.findall(r"#1 \w+ in (\w+)", outcome.stdout)) == {"index_names"}
    rules = containers / "rules"
    leakscan("report", containers / "named.json", "--fold", "--format=suppressions", "-o", rules)
    assert leakscan("run", "--suppressions", rules, "--", containers / "containers").status == 0


@pytest.mark.parametrize("spelling", ["({path}+{offset})", "{path}+{offset}", "bare+{offset}"])
def test_a_wrapper_can_be_given_by_its_address(containers, spelling):
    saved = containers / "bare.json"
    (path, offset), caller = re.findall(r"\((\S+/bare)\+(\w+)\)",
                                        leakscan("report", saved).stdout)[:2]
    outcome = leakscan("report", saved, "--alloc-fn", spelling.format(path=path, offset=offset))
    assert outcome.stderr == ""
    assert re.search(rf"#0 \w+ in bare\+{offset}\n +#1 .*\+{caller[1]}\)", outcome.stdout)
    assert "matches no frame" in leakscan("report", saved, "--alloc-fn", f"other+{offset}").stderr
