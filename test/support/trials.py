"""What the trials share. LEAKSCAN_SOAK=1 gives their long form, and LEAKSCAN_SEED another seed."""
import os
import platform
import subprocess
import time
from pathlib import Path

import pytest

from harness import CLEAN, build, leaked, run
from scenario import CANNOT_RUN_HERE, FOLDER

SOAK = os.environ.get("LEAKSCAN_SOAK") == "1"
SEED = int(os.environ.get("LEAKSCAN_SEED", "1"))
MARKER = (77, 1, 0, 0)
PATIENCE = 60


def build_trial(name, folder, *flags, **settings):
    return build(f"trials/{name}", folder, f"-I{FOLDER}", f"-I{FOLDER / platform.machine()}",
                 *flags, **settings)


def checking(options=""):
    return {"LEAKSCAN_REPORT": "1", "LEAKSCAN_OPTIONS": options}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def processes_in(folder):
    """Every process that a trial starts, seen or unseen, works in the trial's folder."""
    def works_there(process):
        try:
            return (process / "cwd").readlink() == Path(folder).resolve()
        except OSError:
            return False
    return [int(process.name) for process in Path("/proc").glob("[0-9]*") if works_there(process)]


def attempt(argv, folder, options="", **settings):
    """Runs a program with a check at exit, and makes sure that no process outlives it."""
    outcome = run(argv, checking(options), folder, **settings)
    if outcome.status == CANNOT_RUN_HERE:
        pytest.skip("this machine refuses what the trial needs")
    wait_until(lambda: not processes_in(folder))
    return outcome


def assert_right(outcome):
    """The program went on, and its one leak was reported by each of its checks."""
    checks = outcome.stdout.count("check")
    assert (outcome.status, outcome.stdout) == (23, "check 1\n" * checks + "ok\n"), outcome.stderr
    assert leaked(outcome.stderr) == tuple(n * (checks + 1) for n in MARKER), outcome.stderr


def assert_explained(outcome, cause):
    assert outcome.status == 24 and outcome.stdout.endswith("ok\n"), outcome
    assert cause in outcome.stderr and CLEAN not in outcome.stderr


def in_own_mounts(commands):
    if run(["unshare", "--mount", "mount", "-t", "tmpfs", "none", "/proc"]).status:
        pytest.skip("mounting is not allowed here")
    return ["unshare", "--mount", "env", "LEAKSCAN_REPORT=0", "sh", "-c",
            f'{commands} && LEAKSCAN_REPORT=1 exec "$@"', "sh"]


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def system_call(name):
    """Its number on this processor."""
    return subprocess.run(["cc", "-E", "-P", "-include", "sys/syscall.h", "-"], input=f"SYS_{name}",
                          text=True, capture_output=True, check=True).stdout.split()[-1]
