"""What lies round a check changes nothing: job control, little memory, and swap."""
import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BASE_ENV
from trials import (SEED, SOAK, assert_right, attempt, build_trial, in_own_mounts, processes_in,
                    wait_until)


@pytest.fixture(scope="module", name="patient")
def built_patient(tmp_path_factory):
    return build_trial("patient.c", tmp_path_factory.mktemp("patient"))


@pytest.fixture(name="checker")
def program_that_checks_for_ever(patient, tmp_path, request):
    with open(tmp_path / "output", "w", encoding="ascii") as output:
        process = subprocess.Popen(
            [patient, "list=100000", "thread", "leak", "check-for-ever"], cwd=tmp_path,
            env=BASE_ENV | {"LEAKSCAN_OPTIONS": f"symbolize=0:{request.param}"}, stdout=output,
            stderr=subprocess.DEVNULL, process_group=0)
    wait_until(lambda: answers(tmp_path))
    yield process
    process.kill()
    process.wait()


def answers(folder):
    return (folder / "output").read_text().split()[1::2]


def shown_by_kernel(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""


@pytest.mark.parametrize("checker", ["", "mark_in_copy=0", "stop=signals"], indirect=True)
def test_the_process_group_is_stopped_in_a_check(checker, tmp_path):
    """The shell must see the stop. Only the program is continued, as by `kill -CONT PID`."""
    chance = random.Random(SEED)
    for _ in range(100 if SOAK else 5):
        time.sleep(chance.uniform(0, 0.02))
        os.killpg(checker.pid, signal.SIGSTOP)
        wait_until(lambda: os.waitid(os.P_PID, checker.pid, os.WSTOPPED | os.WNOHANG))
        before = len(answers(tmp_path))
        os.kill(checker.pid, signal.SIGCONT)
        wait_until(lambda: len(answers(tmp_path)) > before + 1)
    assert set(answers(tmp_path)) == {"1"}


@pytest.mark.parametrize("checker", [""], indirect=True)
def test_the_copy_is_the_first_to_be_killed_for_memory(checker, tmp_path):
    wait_until(lambda: "1000\n" in [shown_by_kernel(pid, "oom_score_adj")
                                    for pid in processes_in(tmp_path)])
    assert shown_by_kernel(checker.pid, "oom_score_adj") == shown_by_kernel("self", "oom_score_adj")


def with_memory_figures(folder, **kibibytes):
    text = Path("/proc/meminfo").read_text()
    for name, figure in kibibytes.items():
        text = re.sub(rf"^{name}:.*", f"{name}: {figure} kB", text, flags=re.M)
    (folder / "meminfo").write_text(text)
    return in_own_mounts("mount --bind meminfo /proc/meminfo")


def first_check_is_made(patient, folder, before):
    outcome = attempt([*before, patient, "list=100000", "thread", "leak", "check"], folder,
                      "verbosity=1:symbolize=0")
    assert_right(outcome)
    return re.search(r"thread\(s\), (.*)", outcome.stderr)[1]


@pytest.mark.parametrize("available, way",
                         [(4000, "in place"), (10**7, "in a copy of the process")])
def test_no_copy_is_taken_on_a_machine_without_room(patient, tmp_path, available, way):
    before = with_memory_figures(tmp_path, MemAvailable=available)
    assert first_check_is_made(patient, tmp_path, before) == way


@pytest.mark.parametrize("cache, way", [(0, "in place"), (10**8, "in a copy of the process")])
def test_no_copy_is_taken_in_a_control_group_without_room(patient, tmp_path, cache, way):
    group = tmp_path / "groups"
    (group / "memory").mkdir(parents=True)
    files = {"memory.max": 10**9, "memory.current": 10**9 - 10**6,
             "memory.stat": f"anon 1\ninactive_file {cache}",
             "memory/memory.limit_in_bytes": 10**9, "memory/memory.usage_in_bytes": 10**9 - 10**6,
             "memory/memory.stat": f"cache 1\ntotal_inactive_file {cache}"}
    for name, text in files.items():
        (group / name).write_text(f"{text}\n")
    before = in_own_mounts("mount --bind groups /sys/fs/cgroup")
    assert first_check_is_made(patient, tmp_path, before) == way


def test_holes_in_shared_memory_stay_holes_while_swap_is_in_use(tmp_path):
    program = build_trial("../../scenarios/memory/hazards_after_setuid.c", tmp_path)
    before = with_memory_figures(tmp_path, SwapTotal=10**6, SwapFree=10**5)
    outcome = attempt([*before, program], tmp_path)
    assert (outcome.status, outcome.stdout) == (23, "ok\n"), outcome.stderr
