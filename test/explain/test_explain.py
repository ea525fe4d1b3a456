"""`leakscan explain` as a command: its runs, its input and output, and its formats."""
import json
import os
import pty
import shlex
import subprocess

import pytest

from harness import BASE_ENV, CLEAN, COMMAND, build, leaked, leakscan, run
from scenario import INCLUDES
from stories import FOLDER, compile_story, explain, functions, kinds, needs_watchpoints

pytestmark = needs_watchpoints


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    return build("explain/subject.c", tmp_path_factory.mktemp("explain"), *INCLUDES, link=[])


def runs(folder):
    return len((folder / "runs").read_text().split())


def is_forgotten(leak):
    first = leak["events"][0]
    return first["kind"] == "overwritten" and functions(first)[0] == "forget"


def test_a_clean_program_runs_once(subject, tmp_path):
    outcome = leakscan("explain", "--", subject, cwd=tmp_path)
    assert (outcome.status, outcome.stdout, runs(tmp_path)) == (0, "ok\n", 1)
    assert CLEAN in outcome.stderr


def test_a_failed_program_keeps_its_status_and_is_explained(subject, tmp_path):
    outcome, [leak] = explain([subject, "variable", "fail"], tmp_path)
    assert outcome.status == 5 and is_forgotten(leak)


def test_the_ten_largest_share_a_run_if_their_lives_do_not_overlap(subject, tmp_path):
    outcome, leaks = explain([subject, "in-turn"], tmp_path)
    assert ["events" in leak and is_forgotten(leak) for leak in leaks] == [True] * 10 + [False] * 2
    assert runs(tmp_path) == 2
    assert "run 2" in outcome.stderr and "2 smaller record(s) were not followed" in outcome.stderr


def test_blocks_that_live_together_are_followed_two_at_a_time(subject, tmp_path):
    _, leaks = explain([subject, "at-once"], tmp_path, "--top", "4")
    assert ["events" in leak and is_forgotten(leak) for leak in leaks] == [True] * 4 + [False] * 8
    assert runs(tmp_path) == 3


def test_no_run_is_spent_on_what_is_not_shown(subject, tmp_path):
    (tmp_path / "known.supp").write_text("leak:free_holder\n")
    assert leakscan("run", "--save", "known.json", subject, "holder", cwd=tmp_path).status == 23
    for flags in ["--suppressions", "known.supp"], ["--baseline", "known.json"]:
        _, [leak] = explain([subject, "holder", "variable"], tmp_path, "--top", "1", *flags)
        assert is_forgotten(leak)


@pytest.mark.parametrize("feed", ["cat input | {}", "{} < input", "(cat input; yes) | {}",
                                  "(read first; {}) < input"])
def test_standard_input_is_replayed(feed, subject, tmp_path):
    (tmp_path / "input").write_text("keep\nkeep\nlose\nkeep\nquit\n")
    command = shlex.join(map(str, [COMMAND, "explain", "--", subject, "input"]))
    outcome = run(["sh", "-c", feed.format(command)], cwd=tmp_path)
    assert (outcome.status, outcome.stdout, runs(tmp_path)) == (23, "ok\n", 2)
    assert "in the variable slots, was overwritten in:" in outcome.stderr


def test_the_test_that_leaks_is_found_under_make(subject, tmp_path):
    (tmp_path / "Makefile").write_text(
        f"check:\n\t@{subject}\n\t@echo keep | {subject} input\n"
        f"\t@echo lose | {subject} input\n\t@{subject} holder\n")
    outcome, [holder, told] = explain(["make", "check"], tmp_path)
    assert (outcome.status, outcome.stdout) == (23, "ok\n" * 4)
    assert kinds(holder)[0] == "holder freed" and is_forgotten(told)


def test_a_program_of_the_systems_counts_when_it_is_named(tmp_path):
    (tmp_path / "words").write_text("pear\napple\n")
    alone = leakscan("run", "sort", "--parallel=1", "words", cwd=tmp_path)
    outcome, leaks = explain(["sort", "--parallel=1", "words"], tmp_path)
    assert (outcome.status, outcome.stdout) == (alone.status, "apple\npear\n")
    assert sum(leak["bytes"] for leak in leaks) == leaked(alone.stderr)[0]
    assert not any("unexplained" in kinds(leak) for leak in leaks)


def test_signals_and_children_behave_as_ever(subject, tmp_path):
    _, [leak] = explain([subject, "busy"], tmp_path)
    assert runs(tmp_path) == 2
    assert (kinds(leak)[0], functions(leak["events"][0])[0]) == ("out of scope", "keep_busy")


def test_without_watchpoints_a_freed_holder_is_still_seen(subject, tmp_path):
    outcome = run([subject, "without-watchpoints", COMMAND, "explain", "--format", "json", "--",
                   subject, "holder", "variable"], cwd=tmp_path)
    holder, variable = (leak["events"] for leak in json.loads(outcome.stderr)["leaks"])
    assert [event["kind"] for event in holder + variable] == ["holder freed", "unexplained"]
    assert all("watchpoints" in event["reason"] for event in holder + variable)


def test_without_ptrace_the_leaks_are_reported_with_the_reason(subject, tmp_path):
    outcome = run([subject, "without-ptrace", COMMAND, "explain", subject, "holder"], cwd=tmp_path)
    assert (outcome.status, leaked(outcome.stderr), runs(tmp_path)) == (23, (200, 1, 0, 0), 2)
    assert "unexplained: the program cannot be traced" in outcome.stderr


def test_a_snapshot_keeps_the_story_through_a_merge(subject, tmp_path):
    told = leakscan("explain", "--save", "saved.json", subject, "holder", cwd=tmp_path).stderr
    assert "its last pointer, at offset 24 of a block from free_holder, was lost when" in told
    story = told[told.index("  its last pointer"):told.index("  leaked by")]
    assert leakscan("merge", "-o", "sum.json", "saved.json", "saved.json", cwd=tmp_path).status == 0
    for name in "saved.json", "sum.json":
        assert story in leakscan("report", name, cwd=tmp_path).stdout


@pytest.mark.parametrize("name, code", [("holders/field_set_twice.c", "name = strdup(name)"),
                                        ("counts/reference_never_dropped.c", "retain(cached)")])
def test_a_code_flow_ends_on_the_line_to_fix(name, code, tmp_path):
    outcome = leakscan("explain", "--format", "sarif", *compile_story(name, tmp_path))
    [result] = json.loads(outcome.stderr)["runs"][0]["results"]
    last = result["codeFlows"][0]["threadFlows"][0]["locations"][-1]["location"]
    lines = (FOLDER / name).read_text().split("\n")
    assert code in lines[last["physicalLocation"]["region"]["startLine"] - 1]


def on_a_terminal(*arguments, cwd):
    ours, theirs = pty.openpty()
    subprocess.run([COMMAND, *arguments], cwd=cwd, env=BASE_ENV, stdin=subprocess.DEVNULL,
                   stdout=subprocess.DEVNULL, stderr=theirs, timeout=60, check=False)
    os.write(theirs, b"THE END")
    shown = b""
    while not shown.endswith(b"THE END"):
        shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    return shown.decode()


@pytest.mark.parametrize("subcommand", ["run", "suite"])
def test_leaks_on_a_terminal_come_with_a_hint(subcommand, subject, tmp_path):
    shown = on_a_terminal(subcommand, subject, "holder", "a b", cwd=tmp_path)
    assert shown.count(f"leakscan explain -- {subject} holder 'a b'") == 1
    assert "leakscan explain" not in on_a_terminal(subcommand, subject, cwd=tmp_path)
    assert "leakscan explain" not in leakscan(subcommand, subject, "holder", cwd=tmp_path).stderr


@pytest.mark.parametrize("flags", [["--top", "many"], ["--top", "-1"], ["--metric", "peak-bytes"]])
def test_bad_arguments_start_nothing(flags, subject, tmp_path):
    assert leakscan("explain", *flags, subject, cwd=tmp_path).status == 2
    assert not (tmp_path / "runs").exists()


def test_the_help_warns_of_side_effects():
    assert "side effects" in leakscan("explain", "--help").stdout


def test_an_interrupt_ends_the_search_and_keeps_the_report(subject, tmp_path):
    """The second run is the one that finds `runs`, and it interrupts the command and then waits."""
    script = f'test -e runs && kill -INT "$(cat command)" && exec sleep 50; {subject} holder'
    command = shlex.join(map(str, [COMMAND, "explain", "--", "sh", "-c", script]))
    outcome = run(["sh", "-c", f"echo $$ > command; exec {command}"], cwd=tmp_path, limit=40)
    assert (outcome.status, leaked(outcome.stderr), runs(tmp_path)) == (23, (200, 1, 0, 0), 1)
    assert "unexplained: the search was interrupted" in outcome.stderr
