"""`leakscan suite`: tests run as they do alone, and one report says what they leaked."""
import fcntl
import json
import os
import pty
import re
import shutil
import signal
import struct
import subprocess
import termios
from xml.etree import ElementTree

import pytest

from harness import BASE_ENV, CLEAN, COMMAND, build, leaked, leakscan

NONE, ONE = (0, 0, 0, 0), (48, 1, 0, 0)


@pytest.fixture(scope="module", name="built")
def build_once(tmp_path_factory):
    return build("run/subject.c", tmp_path_factory.mktemp("subject"), link=[])


@pytest.fixture(name="suite")
def suite_in_folder(built, tmp_path):
    """Runs a shell script, in a folder where ./t is the test program."""
    shutil.copy(built, tmp_path / "t")
    return lambda script, *flags, **settings: leakscan(
        "suite", *flags, "--", "sh", "-c", script, cwd=tmp_path, **settings)


def test_processes_write_nothing_and_keep_their_status(suite):
    outcome = suite('for a in "" leak "leak exit 3"; do ./t $a 2>&1; echo $?; done',
                    env={"LSAN_OPTIONS": "nonsense=1"})
    assert (outcome.status, outcome.stdout) == (23, "0\n0\n3\n")
    assert outcome.stderr.count("Direct leak of") == outcome.stderr.count("nonsense") == 1
    assert outcome.stderr.endswith("SUMMARY: leakscan: 96 byte(s) leaked in 2 allocation(s).\n")


@pytest.mark.parametrize("script, status, ending", [
    ("./t", 0, CLEAN), ("true", 0, CLEAN), ("./t leak; exit 5", 5, "in 1 allocation(s)."),
    ("./t raise 6; ./t raw-exit 1; true", 0, CLEAN),
    ("./t; LEAKSCAN_OPTIONS=suppressions=missing ./t", 24, "the check is incomplete."),
    ("LEAKSCAN_OPTIONS=suppressions=missing ls", 0, CLEAN),
    ("env -i ./t leak", 24, "the check is incomplete.")])
def test_status_and_summary(suite, script, status, ending):
    outcome = suite(script)
    assert outcome.status == status and outcome.stderr.endswith(ending + "\n"), outcome.stderr


def test_a_run_counts_once_for_two_stacks_that_read_alike(suite):
    report = suite("./t two-on-a-line; ./t two-on-a-line").stderr
    assert "    4 block(s) in 2 run(s) of: ./t two-on-a-line\n" in report


def test_a_record_says_which_commands_leaked_and_how_often(suite):
    script = """./t leak leak; ./t leak "it's" 'a b' ''; ./t leak leak; ./t other-leak"""
    assert ("    2 block(s) in 2 run(s) of: ./t leak\n" in suite("./t leak; ./t leak").stderr)
    first, second = json.loads(suite(script, "--format=json").stderr)["leaks"]
    assert [(row["command"], row["processes"], row["blocks"]) for row in first["commands"]] == [
        ("./t leak 'it'\\''s' 'a b' ''", 1, 1), ("./t leak leak", 2, 4)]
    assert [row["command"] for row in second["commands"]] == ["./t other-leak"]


def test_parallel_processes_add_up_and_only_the_first_commands_are_kept(suite):
    outcome = suite("seq 1150 -1 1001 | xargs -P 80 -n 1 ./t leak", "--format=json")
    (leak,) = json.loads(outcome.stderr)["leaks"]
    others, *listed = leak["commands"]
    assert (leak["blocks"], others) == (150, {"processes": 50, "bytes": 2400, "blocks": 50})
    assert [row["command"] for row in listed] == [f"./t leak {n}" for n in range(1001, 1101)]


def test_frames_are_named_even_if_the_program_is_then_removed(suite):
    assert re.search(r"in leak_here \S*subject.c:", suite("./t leak; rm t").stderr)


def test_a_system_program_counts_only_in_the_users_modules(suite, tmp_path):
    build("run/extension.c", tmp_path, "-shared", "-fPIC", link=[], name="mine.so")
    (tmp_path / "both.py").write_text(
        "import ctypes\nctypes.CDLL('./mine.so').lose_some()\n"
        "for _ in range(20): ctypes.CDLL(None).malloc(777)\n")
    outcome = suite("echo | sort; /usr/bin/python3 both.py")
    assert outcome.status == 23 and outcome.stderr.count("Direct leak of") == 1
    assert leaked(outcome.stderr)[0] in (19000, 20000) and "in lose_some" in outcome.stderr
    assert re.search(r"left out as the system's.*sort", outcome.stderr)
    assert re.search(r"\d+ block\(s\) were left out", outcome.stderr)


@pytest.mark.parametrize("flags, programs", [
    ([], {"./t", "./u"}), (["--skip", "*/t"], {"./u"}), (["--skip=./u", "--skip=t"], set()),
    (["--only", "/usr/bin/sort"], {"sort"}), (["--only=[tu]", "--skip=u"], {"./t"})])
def test_patterns_decide_first(suite, flags, programs):
    outcome = suite("cp t u; ./t leak; ./u leak; sort /dev/null", *flags)
    assert set(re.findall(r"run\(s\) of: (\S+)", outcome.stderr)) == programs
    assert outcome.status == (23 if programs else 0)


def test_a_forked_child_answers_for_its_own_blocks(suite):
    outcome = suite("./t leak fork other-leak")
    assert (outcome.stdout, leaked(outcome.stderr)) == ("child 0\n", (62, 2, 0, 0))
    assert suite("./t leak fork", "--fail-tests").stdout == "child 0\n"
    assert suite("./t fork leak", "--fail-tests").stdout == "child 23\n"
    assert suite("./t fork leak exit 7", "--fail-tests").stdout == "child 7\n"


def test_a_baseline_stands_for_the_whole_suite(suite):
    assert suite("./t leak; ./t leak; ./t", "--save", "known").status == 23
    same = suite("./t & ./t leak & ./t leak; wait", "--baseline", "known", "--fail-tests")
    assert same.status == 0 and "fixed" not in same.stderr.lower()
    fewer = suite("./t; ./t; ./t leak", "--baseline", "known")
    assert fewer.status == 0 and fewer.stderr.lower().count("fixed since") == 1
    more = suite("./t leak; ./t leak; ./t leak", "--baseline", "known")
    assert (more.status, leaked(more.stderr)) == (23, ONE)
    new = suite("./t other-leak; echo $?; ./t leak; echo $?", "--baseline=known", "--fail-tests")
    assert (new.status, new.stdout, leaked(new.stderr)) == (23, "23\n0\n", (14, 1, 0, 0))
    assert "fixed" not in suite("./t; false", "--baseline", "known").stderr.lower()


def test_suppressions_are_counted_over_the_whole_suite(suite, tmp_path):
    (tmp_path / "a").write_text("leak:leak_here\n")
    (tmp_path / "b").write_text("leak:leak_there\nleak:nowhere\n")
    outcome = suite("./t leak && ./t other-leak && ./t leak", "--suppressions=a",
                    "--suppressions=b", "--fail-tests")
    assert outcome.status == 0 and re.search(r"2 +96 leak_here", outcome.stderr)
    assert re.search(r"never matched:\n  \S*b:2: nowhere\n\n", outcome.stderr)


def test_junit_has_a_failed_test_for_each_command(suite, tmp_path):
    outcome = suite("./t; ./t leak other-leak; ./t leak '<&\"\uffff\x01'", "--format=junit", "-ox")
    assert outcome.status == 23 and leaked(outcome.stderr) == NONE
    assert outcome.stderr.endswith("110 byte(s) leaked in 3 allocation(s).\n")
    (tests,) = ElementTree.parse(tmp_path / "x").getroot()
    assert (tests.get("tests"), tests.get("failures"), tests.get("errors")) == ("3", "2", "0")
    assert {case.get("name"): leaked(case[0].text) for case in tests[1:]} == {
        "./t leak other-leak": (62, 2, 0, 0), "./t leak '<&\"\ufffd\\x01'": ONE}


@pytest.mark.parametrize("flags", [["--view=holders"], ["--format=html"], ["--format=sarif"],
                                   ["--view=sites", "--metric=allocated-bytes"]])
def test_other_views_and_formats(suite, tmp_path, flags):
    assert suite("./t leak", *flags, "-o", "out").status == 23
    assert "leak_here" in (tmp_path / "out").read_text() or "html" in flags[0]


@pytest.mark.parametrize("flags, cause", [
    (["-o", "missing/out"], "No such file"), (["--save=a", "-oa"], "overwrite"),
    (["--baseline=t"], "t: "), (["--format=pprof"], "binary"),
    (["--view=timeline"], "one process")])
def test_bad_arguments_stop_the_suite_before_it_starts(suite, flags, cause):
    outcome = suite("echo ran", *flags)
    assert outcome[:2] == (2, "") and cause in outcome.stderr


@pytest.mark.parametrize("trap, status", [("", -signal.SIGTERM), ("trap 'exit 0' TERM;", 24)])
def test_an_interrupted_suite_reports_what_it_has(suite, trap, status):
    outcome = suite(trap + "./t leak; (kill $PPID); while :; do sleep 0.02; done")
    assert (outcome.status, leaked(outcome.stderr)) == (status, ONE)
    assert "cut short by signal 15" in outcome.stderr


def test_the_run_survives_the_process_that_names_frames(suite):
    namer = "$(for p in $(cat /proc/$PPID/task/*/children); do [ $p = $$ ] || echo $p; done)"
    outcome = suite(f"./t leak; kill -9 {namer} && ./t other-leak && echo done")
    assert outcome.stdout == "done\n" and re.search(r"in leak_there \S*subject.c:", outcome.stderr)


def test_a_terminal_shows_progress_and_is_given_back(built):
    leader, follower = pty.openpty()
    fcntl.ioctl(leader, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    with subprocess.Popen(["setsid", "--ctty", COMMAND, "suite", "sh", "-c", f"{built}; read x"],
                          stdin=follower, stdout=follower, stderr=follower,
                          env=BASE_ENV | {"TERM": "xterm"}) as process:
        os.close(follower)
        text = b""
        while b"1 process(es) checked" not in text:
            text += os.read(leader, 4096)
        os.write(leader, b"\n")
        while CLEAN.encode() not in text:
            text += os.read(leader, 4096)
    os.close(leader)
    assert process.returncode == 0
    assert text.rindex(b"\033[1;23r") < text.rindex(b"\033[r") < text.index(b"were checked")
