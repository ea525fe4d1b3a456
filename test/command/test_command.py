"""The command's arguments and output, and the json and suppressions formats."""
import json
import os
import pty
import re
import subprocess

import pytest

from harness import BASE_ENV, COMMAND, ROOT, leakscan, run
from profiles import AWKWARD_NAMES, Profile, server

SAMPLE = ROOT / "test" / "samples" / "version-1.json"


def listed(heading, *subcommand):
    section = leakscan(*subcommand, "--help").stdout.split(f"{heading}:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in section.splitlines()]


def test_everything_has_help_and_a_version():
    subcommands = listed("Commands")
    assert {"run", "report", "diff", "merge"} <= set(subcommands)
    for words in [[], *([name] for name in subcommands)]:
        outcome = leakscan(*words, "--help")
        assert outcome.status == 0 and outcome.stdout.startswith("Usage: leakscan")
        assert max(map(len, outcome.stdout.splitlines())) <= 100
        assert re.fullmatch(r"leakscan \d+\.\d+\.\d+\n", leakscan(*words, "--version").stdout)
        assert leakscan(*words).status == leakscan(*words, "--no-such-option").status == 2


@pytest.mark.parametrize("subcommand", ["run", "report", "merge"])
def test_the_reference_has_every_option(subcommand):
    reference = (ROOT / "docs" / "command.md").read_text()
    options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", leakscan(subcommand, "--help").stdout, re.M)
    assert options and not [option for option in options if option not in reference]


@pytest.mark.parametrize("words, cause", [
    ("frobnicate", "unknown command 'frobnicate'"), ("\x1b[2J", "'\\x1b[2J'"),
    ("report S S", "unexpected argument"), ("diff S", "OLD NEW"), ("merge S", "-o FILE"),
    ("report S --view", "missing value"), ("report S --view=", "missing value"),
    ("run --save -- true", "missing value"), ("run --profile=1 true", "unexpected value"),
    ("run --save a --save b true", "one file"), ("report S --view leak", "choose from leaks"),
    ("report S --format xml", "choose from text"), ("report S --metric x", "live-bytes"),
    ("report S --threshold nan", "percentage"), ("report S --threshold 1,5", "percentage"),
    ("report S --color red", "never"), ("report S --debug-dir /no/folder", "No such file"),
    ("report S -o /no/folder/out", "cannot write /no/folder/out")])
def test_bad_arguments(words, cause):
    outcome = leakscan(*(SAMPLE if word == "S" else word for word in words.split()))
    assert outcome[:2] == (2, "") and cause in outcome.stderr


def test_options_go_anywhere_in_either_form(tmp_path):
    expected = leakscan("report", SAMPLE, "--format", "json").stdout
    assert leakscan("report", "--format=json", "-oout", "--", SAMPLE, cwd=tmp_path) == (0, "", "")
    assert (tmp_path / "out").read_text() == expected


@pytest.mark.parametrize("words", [["--metric", "peak-bytes"], ["--view", "timeline"]])
def test_what_needs_a_profile_says_how_to_record_one(tmp_path, words):
    plain = Profile().save(tmp_path)
    for command in (["report", plain], ["diff", plain, SAMPLE], ["diff", SAMPLE, plain]):
        outcome = leakscan(*command, *words)
        assert outcome.status == 2 and f"{plain} has no profile" in outcome.stderr
        assert "--profile" in outcome.stderr and "profile=1" in outcome.stderr


def test_a_part_of_the_leaks_does_not_pass_for_all(tmp_path):
    assert server().show(tmp_path, "--function=evict") == (
        "SUMMARY: leakscan: no leaks in the chosen stacks.\n")
    part = Profile(only_new=True).save(tmp_path)
    for command in (["report", part], ["diff", SAMPLE, part], ["merge", SAMPLE, part, "-o", "-"],
                    ["run", "--baseline", part, "true"]):
        outcome = leakscan(*command)
        assert outcome.status == 0 and f"{part} comes from 'check --new'" in outcome.stderr


def test_output_is_whole_or_absent(tmp_path):
    (tmp_path / "out").write_text("earlier")
    outcome = run(["sh", "-c", 'ulimit -f 1; exec "$0" report "$1" --format json -o out', COMMAND,
                   SAMPLE], cwd=tmp_path)
    assert outcome.status == 2 and "File too large" in outcome.stderr
    assert os.listdir(tmp_path) == ["out"] and (tmp_path / "out").read_text() == "earlier"


def test_the_snapshot_is_not_overwritten_by_its_report(tmp_path):
    path = Profile().save(tmp_path)
    assert leakscan("report", path, "-o", path.name, cwd=tmp_path).status == 2
    assert json.loads(path.read_text())["version"] == 1


def test_a_closed_pipe_is_no_error_but_a_full_disk_is():
    reader, writer = os.pipe()
    os.close(reader)
    outcome = subprocess.run([COMMAND, "report", SAMPLE], stdout=writer, stderr=subprocess.PIPE,
                             check=False)
    os.close(writer)
    assert (outcome.returncode, outcome.stderr) == (0, b"")
    outcome = run(["sh", "-c", '"$0" report "$1" >/dev/full', COMMAND, SAMPLE])
    assert outcome.status == 2 and "No space left" in outcome.stderr


@pytest.mark.parametrize("env, words, colored", [
    ({}, [], True), ({"NO_COLOR": "1"}, [], False), ({"NO_COLOR": ""}, [], True),
    ({"TERM": "dumb"}, [], False), ({}, ["--color=never"], False),
    ({"NO_COLOR": "1"}, ["--color=always"], True)])
def test_color_on_a_terminal(env, words, colored):
    leader, follower = pty.openpty()
    subprocess.run([COMMAND, "report", SAMPLE, *words], stdout=follower, env=BASE_ENV | env,
                   check=True)
    assert (b"\x1b[" in os.read(leader, 4096)) == colored
    os.close(leader)
    os.close(follower)
    assert "\x1b" not in leakscan("report", SAMPLE).stdout


def test_json_lists_the_leaks():
    result = json.loads(leakscan("report", SAMPLE, "--format", "json").stdout)
    assert result["complete"] and result["summary"]["leaked"] == {"bytes": 193, "blocks": 6}
    direct, indirect = result["leaks"]
    assert (direct["kind"], direct["bytes"], direct["held"]["bytes"]) == ("direct", 48, 145)
    assert [(frame["function"], frame.get("line"), frame.get("inlined"))
            for frame in direct["frames"]] == [
        ("malloc", None, None), ("grow", 8, True), ("table::table()", 31, None), ("main", 12, None)]
    assert indirect["cut"] and indirect["frames"][1] == {
        "module": "/src/app/plugin.so", "build_id": "07aa31be", "offset": "0x10123"}


def test_json_has_every_view(tmp_path):
    views = {view: json.loads(server().show(tmp_path, "--format=json", "--view", view))
             for view in listed("Views", "report") if view not in ("timeline", "resident")}
    assert [site["bytes"] for site in views["sites"]["sites"]] == [4000, 800, 96, 64, 40]
    assert sum(line["bytes"] for line in views["lines"]["lines"]) == 5000
    timeline = json.loads(leakscan("report", SAMPLE, "--format=json", "--view=timeline").stdout)
    assert timeline["timeline"][0]["useful"] == [248, 9] and len(timeline["stacks"]) == 2


def test_json_holders_follow_the_metric_and_the_threshold(tmp_path):
    def holders(option):
        result = json.loads(server().show(tmp_path, "--format=json", "--view=holders", option))
        return ([(root["root"], len(root["steps"])) for root in result["holders"]],
                result["below_threshold"]["bytes"])

    assert holders("--metric=leaked-bytes") == ([("leak", 2)], 0)
    assert holders("--threshold=10") == ([("global cache in app", 2)], 400 + 400 + 136)
    assert leakscan("report", SAMPLE, "--format=json", "--view=holders",
                    "--metric=peak-bytes")[:2] == (2, "")


def test_json_keeps_awkward_names(tmp_path):
    profile = Profile()
    profile.stack([f"{name}:1" for name in AWKWARD_NAMES], direct=[1, 1])
    (leak,) = json.loads(profile.show(tmp_path, "--format", "json"))["leaks"]
    assert [frame["function"] for frame in leak["frames"][:0:-1]] == [
        name.replace("\ufffde9", "\ufffd") for name in AWKWARD_NAMES]


def test_suppressions_name_whole_stacks_once(tmp_path):
    profile = Profile()
    for line in (1, 2):
        profile.stack(f"start:1 main:{line} load:3+grow:4", direct=[8, 1])
    profile.stack(["main:1", "a*\n}\nleak:* :2"], indirect=[8, 1])
    profile.stack("main:1 kept:2", live=[8, 1])
    text = profile.show(tmp_path, "--format", "suppressions")
    assert [entry.split()[1:] for entry in re.findall(r"^{\n(.*?)^}", text, re.M | re.S)] == [
        ["Memcheck:Leak", "match-leak-kinds:", "definite", "fun:malloc", "fun:grow", "fun:load",
         "fun:main"],
        ["Memcheck:Leak", "match-leak-kinds:", "indirect", "fun:malloc", "fun:a??}?leak:??",
         "fun:main"]]
