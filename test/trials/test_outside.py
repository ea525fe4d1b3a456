"""Inspecting and attaching do no harm to busy threads, even if the command is killed."""
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import COMMAND, leakscan, run
from live import eventually
from outside import assert_sessions_of_busy, plain, succeeds, tell
from trials import SEED, SOAK


def children(pid):
    return [int(child) for task in Path(f"/proc/{pid}/task").iterdir()
            for child in (task / "children").read_text().split()]


def is_traced(pid):
    return any("TracerPid:\t0\n" not in (task / "status").read_text()
               for task in Path(f"/proc/{pid}/task").iterdir())


def are_dead(pids):
    return all(") Z" in Path(f"/proc/{pid}/stat").read_text() for pid in pids)


def start_churning(program, order):
    tell(program, "lose")
    return program.tell(order)


@pytest.mark.parametrize("order", ["churn", "churn-alone"])
def test_attach_check_and_detach_again_and_again(subject, order):
    with plain(subject) as program:
        pid = start_churning(program, order)
        for _ in range(1000 if SOAK else 3):
            succeeds("attach", pid)
            assert_sessions_of_busy(leakscan("check", pid))
            succeeds("detach", pid)
        assert program.process.poll() is None and not program.stderr()


@pytest.mark.parametrize("order", ["churn", "churn-alone"])
def test_inspect_again_and_again(subject, order):
    with plain(subject) as program:
        pid = start_churning(program, order)
        for _ in range(1000 if SOAK else 5):
            assert_sessions_of_busy(leakscan("inspect", pid))
        assert program.process.poll() is None and not children(pid)


def killed_at(call, number, *arguments):
    """Ends the command just before it makes a system call for the `number`th time."""
    kill = f"-einject={call}:signal=KILL:when={number}"
    outcome = run(["strace", "-o", "/dev/null", f"-etrace={call}", kill, COMMAND, *arguments])
    return outcome.status == -signal.SIGKILL


@pytest.mark.parametrize("command", ["inspect", "attach"])
@pytest.mark.parametrize("order", ["grow", "churn-alone"])
def test_the_command_is_killed_at_every_step(subject, command, order):
    step, kills = 0, 0
    stride = 1 if SOAK else {"inspect": 5, "attach": 120}[command]
    while step < 2000:
        step += random.Random(SEED + step).randint(1, min(stride, 8 + step))
        with plain(subject) as program:
            pid = start_churning(program, order)
            if not killed_at("ptrace", step, command, pid):
                break
            kills += 1
            eventually(lambda: are_dead(children(pid)))
            if order == "grow":
                program.tell("grow", "progress")
            assert_sessions_of_busy(leakscan("inspect", pid))
            assert "SigBlk:\t0000000000000800" in Path(f"/proc/{pid}/status").read_text()
    assert kills > 2


def test_an_interrupt_leaves_no_zombie(subject):
    with plain(subject) as program:
        pid = program.tell(*["grow"] * 300)
        for _ in range(20 if SOAK else 3):
            argv = [COMMAND, "inspect", str(pid)]
            with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as command:
                while command.poll() is None and not children(pid):
                    time.sleep(0.0002)
                command.send_signal(signal.SIGINT)
            assert not is_traced(pid)
            program.tell("verify")
