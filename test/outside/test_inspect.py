"""`leakscan inspect` of a running process."""
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from harness import ALLOCATORS, BASE_ENV, CLEAN, COMMAND, build, leaked, leakscan, run
from live import eventually, running
from outside import (assert_refused, assert_sessions, assert_sessions_of_busy, needs_root, plain,
                     tell)
from scenario import INCLUDES

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
PAUSED = "will be paused for about"


def state(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


def test_a_clean_process_is_said_to_be_a_lower_bound(subject):
    with plain(subject) as program:
        outcome = leakscan("inspect", tell(program, "grow"))
        assert outcome.status == 0 and CLEAN in outcome.stdout and "lower bound" in outcome.stdout
        assert not outcome.stderr


def test_leakscan_run_stands_for_its_program(subject):
    with plain(COMMAND, "run", "--", subject) as program:
        tell(program, "lose")
        assert_sessions(leakscan("inspect", program.process.pid))


def test_leaks_are_told_by_type_and_shape(subject):
    with plain(subject) as program:
        report = leakscan("inspect", tell(program, "lose", "shapes")).stdout
    heads = re.findall(r"^(\w+) leak of \d+ byte\(s\) in (\d+) object\(s\) (.*)", report, re.M)
    assert sorted((*head[:2], re.sub(r" /.*", "", head[2])) for head in heads) == [
        ("Direct", "1", "of shape 104-byte block with pointers, pointing to on_timer"),
        ("Direct", "1", "of shape 56-byte node of a list or tree"),
        ("Direct", "1", "of shape 72-byte text"),
        ("Direct", "10", "of type shop::Session"),
        ("Indirect", "1", "of shape 56-byte block of data"),
        ("Indirect", "4", "of shape 56-byte node of a list or tree")]


@pytest.mark.parametrize("flags", [["-s"], ["-fno-rtti", "-static"]],
                         ids=lambda flags: flags[0])
def test_types_are_named_in_other_builds(flags, tmp_path):
    program = build("outside/subject.cpp", tmp_path, "-O1", "-Wl,--no-warnings", *INCLUDES, *flags,
                    link=[])
    with plain(program) as process:
        outcome = leakscan("inspect", tell(process, "lose", "wait"))
    assert_sessions(outcome)
    assert "of type shop::Session" in outcome.stdout


def test_contents_are_shown_and_saved_only_on_request(subject, tmp_path):
    with plain(subject) as program:
        pid = tell(program, "lose", "shapes")
        for form in ("text", "json", "html"):
            outcome = leakscan("inspect", pid, "--format", form, "--save", tmp_path / "a.json")
            assert outcome.status == 23
            written = outcome.stdout + (tmp_path / "a.json").read_text()
            assert not re.search("a-secret|some words", written)
        shown = leakscan("inspect", pid, "--contents", "--save", tmp_path / "b.json").stdout
    assert r"a-secret-name\x0a\x1b[31m" in shown and "\x1b" not in shown
    assert leakscan("report", tmp_path / "b.json").stdout == shown


def test_two_inspections_name_what_holds_the_growth(subject, tmp_path):
    with plain(subject) as program:
        for name in ("old.json", "new.json"):
            leakscan("inspect", tell(program, "grow"), "--save", tmp_path / name)
    growth = leakscan("diff", "old.json", "new.json", "--view", "holders", cwd=tmp_path).stdout
    assert "global page_cache" in growth and re.search(r"\+100 block\(s\) from Page", growth)


def test_a_type_can_be_suppressed(subject, tmp_path):
    (tmp_path / "rules").write_text("leak:shop::Session\n")
    with plain(subject) as program:
        pid = tell(program, "lose")
        assert leakscan("inspect", pid, "--suppressions", tmp_path / "rules").status == 0


def test_the_walk_finds_the_blocks_that_the_table_has(subject):
    def live_blocks(*command):
        snapshot = json.loads(leakscan(*command, "--save", "-").stdout)
        return sum(stack.get("live", [0, 0])[1] for stack in snapshot["stacks"])

    with running(subject) as program:
        pid = tell(program, "grow")
        # The listener's thread has a block that is not recorded.
        unrecorded = live_blocks("inspect", pid) - live_blocks("check", pid)
        tell(program, "grow", "lose", "shapes", "keep-old", "use-old", "keep-old")
        assert live_blocks("inspect", pid) - live_blocks("check", pid) == unrecorded <= 1


@pytest.mark.parametrize("flags", [[], ["--no-copy"]], ids=["copy", "paused"])
@pytest.mark.parametrize("order", ["dontfork", "wipeonfork", "shared", "sbrk", "signal-stack",
                                   "fork", "end-main"])
def test_no_false_leak_from(subject, order, flags):
    with plain(subject) as program:
        outcome = leakscan("inspect", tell(program, order, "lose"), *flags)
        assert_sessions(outcome)
        assert (PAUSED in outcome.stderr) == bool(flags)
        program.tell("verify")


def test_the_process_notices_nothing(subject):
    with plain(subject) as program:
        pid = tell(program, "lose", "wait", "churn")
        descriptors = sorted(os.listdir(f"/proc/{pid}/fd"))
        for _ in range(8):
            assert_sessions_of_busy(leakscan("inspect", pid))
        program.tell("verify", "progress")
        assert sorted(os.listdir(f"/proc/{pid}/fd")) == descriptors


def test_a_wait_still_times_out_among_inspections(subject):
    with plain(subject) as program:
        pid, began = tell(program, "wait"), time.monotonic()
        while time.monotonic() < began + 1:
            leakscan("inspect", pid)
        program.tell("timed-out")


def test_a_process_that_is_only_starting():
    script = f'sleep 60 & {COMMAND} inspect $!; status=$?; kill $!; exit $status'
    for _ in range(5):
        outcome = run(["sh", "-c", script])
        assert outcome.status == 0, outcome


def test_a_stopped_process_stays_stopped(subject):
    with plain(subject) as program:
        os.kill(tell(program, "lose"), signal.SIGSTOP)
        eventually(lambda: state(program.pid) == "T")
        assert_sessions(leakscan("inspect", program.pid))
        eventually(lambda: state(program.pid) == "T")
        os.kill(program.pid, signal.SIGCONT)
        program.tell("verify")


def test_a_filter_that_forbids_the_copy_is_obeyed(subject):
    with plain(subject) as program:
        outcome = leakscan("inspect", tell(program, "lose", "kill-on-clone"))
        assert_sessions(outcome)
        assert PAUSED in outcome.stderr and "seccomp filter" in outcome.stderr
        program.tell("verify")


@needs_root
def test_a_filter_that_allows_the_copy_is_read(subject):
    with plain(subject) as program:
        outcome = leakscan("inspect", tell(program, "lose", "kill-on-reboot"))
        assert_sessions(outcome)
        assert not outcome.stderr or "CAP_SYS_ADMIN" in outcome.stderr


def test_a_damaged_heap_is_named(subject):
    with plain(subject) as program:
        assert_refused(leakscan("inspect", tell(program, "damage")), "malloc is damaged")


@pytest.mark.parametrize("settings", ["", "background_thread:true", "tcache:false"])
def test_jemalloc_is_walked(subject, settings):
    variables = f"LD_PRELOAD={ALLOCATORS['jemalloc']}", f"MALLOC_CONF={settings}"
    with plain("env", *variables, subject) as program:
        pid = tell(program, "keep-old", "use-old", "grow", "signal-stack", "wait", "lose")
        # An arena's own variables may still have the address at which a slab begins.
        assert_sessions_of_busy(leakscan("inspect", pid), 224)
        program.tell("churn")
        for _ in range(2):
            assert_sessions_of_busy(leakscan("inspect", pid), 224)
        program.tell("verify", "progress")


@pytest.mark.parametrize("name", ["tcmalloc", "mimalloc"])
def test_another_allocator_is_named(subject, name):
    with plain("env", f"LD_PRELOAD={ALLOCATORS[name]}", subject) as program:
        assert_refused(leakscan("inspect", tell(program, "lose")), f"it uses {name}")


def test_a_malloc_of_the_programs_own_gives_no_all_clear(tmp_path):
    with plain(build("outside/own_malloc.c", tmp_path, link=[])) as program:
        assert_refused(leakscan("inspect", program.pid), "a malloc of its own")


def test_files_that_are_gone_are_rebuilt_from_memory(subject, tmp_path):
    libc = re.search(r"(/\S*/libc\.so\.6)", run(["ldd", subject]).stdout)[1]
    copies = [shutil.copy(path, tmp_path) for path in (subject, libc)]
    with plain("env", f"LD_LIBRARY_PATH={tmp_path}", copies[0]) as program:
        pid = tell(program, "lose")
        for copy in copies:
            os.unlink(copy)
            Path(copy).write_text("an upgrade")
        # Without this capability, /proc does not lead to deleted files.
        limited = ["setpriv", "--bounding-set=-sys_admin,-checkpoint_restore"] * (os.geteuid() == 0)
        assert_sessions(run([*limited, COMMAND, "inspect", pid]))


@needs_root
def test_a_container_is_inspected_with_its_own_files(subject, tmp_path):
    script = f"mount -t tmpfs none {tmp_path} && cp {subject} {tmp_path} && exec {tmp_path}/subject"
    if run(["unshare", "--pid", "--mount", "--fork", "true"]).status:
        pytest.skip("this machine refuses what the trial needs")
    with plain("unshare", "--pid", "--mount", "--fork", "sh", "-c", script) as program:
        assert program.tell("shapes") == 1
        outer = program.process.pid
        pid = int(Path(f"/proc/{outer}/task/{outer}/children").read_text())
        eventually(lambda: state(pid) == "S")
        outcome = leakscan("inspect", pid)
        assert re.search(r"on_timer \S*subject.cpp:\d", outcome.stdout) and not outcome.stderr
        program.tell("verify")


@needs_root
def test_a_user_inspects_their_own_and_is_told_what_to_grant_for_others(subject):
    def inspect_as_nobody(pid):
        done = subprocess.run([command, "inspect", str(pid)], env=BASE_ENV, text=True,
                              capture_output=True, check=False, **NOBODY)
        return done.returncode, leaked(done.stdout)[1], done.stderr

    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        command, program = (shutil.copy(path, folder) for path in (COMMAND, subject))
        with plain(program, **NOBODY) as own, plain(program) as other:
            assert inspect_as_nobody(tell(own, "shared", "lose")) == (23, 10, "")
            own.tell("undumpable")
            for pid, cause in ((other.pid, "another user"), (own.pid, "not dumpable")):
                status, _, message = inspect_as_nobody(pid)
                assert status == 24 and cause in message and "CAP_SYS_PTRACE" in message


def test_bad_operands(tmp_path):
    assert_refused(leakscan("inspect", 2**31 - 1), "does not exist")
    assert_refused(leakscan("inspect", 0), "not a process id", 2)
    assert_refused(leakscan("inspect", tmp_path / "none"), "No such file", 2)
    assert_refused(leakscan("inspect", COMMAND), "core file", 2)
    assert_refused(leakscan("inspect", 1, "--root", tmp_path / "none"), "--root", 2)
    assert_refused(leakscan("inspect", 1, "--view", "timeline"), "no profile", 2)
