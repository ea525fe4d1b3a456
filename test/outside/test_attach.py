"""`leakscan attach` and `detach`."""
import os
import shutil
import signal
from pathlib import Path

import pytest

from harness import ALLOCATORS, RUNTIME, leaked, leakscan, run, stacks
from live import eventually, running
from outside import assert_refused, assert_sessions, needs_root, plain, succeeds, tell


def test_new_blocks_get_stacks_and_old_ones_are_still_judged(subject):
    with plain(subject, cwd=subject.parent) as program:
        pid = tell(program, "lose", "keep-old", "sbrk", "signal-stack", "grow", "wait")
        succeeds("attach", pid)
        assert_sessions(leakscan("check", pid))
        tell(program, "use-old", "lose", "plugin", "grow", "verify")
        report = leakscan("check", pid).stdout
        assert leaked(report)[1::2] == (21, 0) and "10 object(s) of type shop::Session" in report
        assert any("lose_sessions" in names for names in stacks(report))
        assert any({"strdup", "plugin_lose"} <= {name.lstrip("_") for name in names}
                   for names in stacks(report)), report
        assert program.end() == 0 and not program.stderr()


def test_detach_undoes_it_and_it_can_be_done_again(subject):
    with plain(subject) as program:
        pid, descriptors = program.pid, os.listdir(f"/proc/{program.pid}/fd")
        assert_refused(leakscan("detach", pid), "leakscan is not in it")
        succeeds("attach", pid)
        succeeds("attach", pid)
        tell(program, "keep-old")
        succeeds("detach", pid)
        assert leakscan("check", pid).status == 24
        eventually(lambda: os.listdir(f"/proc/{pid}/task") == [str(pid)])
        assert os.listdir(f"/proc/{pid}/fd") == descriptors
        assert_refused(leakscan("detach", pid), "neither attached")

        tell(program, "use-old", "lose")
        succeeds("attach", pid, "--options", "malloc_context_size=2")
        assert_sessions(leakscan("check", pid))
        report = leakscan("check", tell(program, "lose")).stdout
        assert leaked(report)[1] == 20 and "#1 " in report and "#2 " not in report
        assert_refused(leakscan("attach", pid, "--options", "sample=4096"), "already recording")


def test_attaching_again_forgets_what_the_earlier_rules_excused(subject, tmp_path):
    with plain(subject) as program:
        for rule, is_shown in [("lose_sessions", False), ("nothing_of_the_kind", True)]:
            (tmp_path / rule).write_text(f"leak:{rule}\n")
            succeeds("attach", program.pid, "--options", f"suppressions={tmp_path / rule}")
            report = leakscan("check", tell(program, "lose")).stdout
            assert any("lose_sessions" in names for names in stacks(report)) == is_shown, report
            succeeds("detach", program.pid)


def test_a_process_whose_main_thread_has_ended(subject):
    with plain(subject) as program:
        pid = tell(program, "end-main", "lose")
        succeeds("attach", pid)
        assert_sessions(leakscan("check", pid))
        succeeds("detach", pid)
        program.tell("verify")


def test_a_recorded_process_starts_to_listen(subject):
    with running(subject, options="") as program:
        pid = tell(program, "lose")
        for _ in range(2):
            succeeds("attach", pid)
            assert "lose_sessions" in leakscan("check", pid).stdout
            succeeds("detach", pid)
        assert leakscan("check", pid).status == 24


@needs_root
def test_a_process_that_cannot_see_the_runtime(subject, tmp_path):
    if run(["unshare", "--mount", "true"]).status:
        pytest.skip("this machine refuses what the trial needs")
    script = f"mount -t tmpfs none {RUNTIME.parent} && exec {shutil.copy(subject, tmp_path)}"
    with plain("unshare", "--mount", "sh", "-c", script) as program:
        descriptors = os.listdir(f"/proc/{program.pid}/fd")
        succeeds("attach", program.pid)
        assert "lose_sessions" in leakscan("check", tell(program, "lose")).stdout
        succeeds("detach", program.pid)
        assert os.listdir(f"/proc/{program.pid}/fd") == descriptors


def test_refusals_leave_the_process_as_it_was(subject):
    with plain("env", f"LD_PRELOAD={ALLOCATORS['jemalloc']}", subject) as program:
        assert_refused(leakscan("attach", program.pid), "jemalloc")
    with plain(subject) as program:
        pid = program.pid
        assert_refused(leakscan("attach", pid, "--options", "sample=x"), "sample", 2)
        os.kill(pid, signal.SIGSTOP)
        eventually(lambda: ") T" in Path(f"/proc/{pid}/stat").read_text())
        assert_refused(leakscan("attach", pid), "stopped")
        os.kill(pid, signal.SIGCONT)
        assert_refused(leakscan("attach", tell(program, "kill-on-clone")), "seccomp filter")
        program.tell("verify")
        assert "libleakscan" not in Path(f"/proc/{pid}/maps").read_text()
