"""Processes that were started without leakscan. It is also a pytest plugin, for the fixture."""
import os
import time
from pathlib import Path
from typing import Any, ContextManager

import pytest

from harness import Outcome, build, leaked, leakscan
from live import Running, eventually, running
from scenario import INCLUDES

SESSIONS = (2160, 10, 0, 0)
# In a busy heap, an old link to the chunk after the last of them may hide that one.
ALL_BUT_ONE = (1944, 9, 0, 0)
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")


@pytest.fixture(scope="session")
def subject(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("outside")
    build("outside/plugin.c", folder, "-shared", "-fPIC", link=[], name="plugin.so")
    return Path(build("outside/subject.cpp", folder, *INCLUDES, link=[]))


def plain(*argv: object, **settings: Any) -> ContextManager[Running]:
    return running(*argv, options=None, **settings)


def await_rest(program: Running) -> None:
    """After its answer, the subject clears its dead stack and registers and waits again."""
    def waits(task: Path) -> bool:
        return (task / "stat").read_text().rpartition(") ")[2][0] in "SZ"
    main = Path(f"/proc/{program.pid}/task/{program.pid}")
    eventually(lambda: waits(main))
    time.sleep(0.01)


def tell(program: Running, *orders: str) -> int:
    pid = program.tell(*orders)
    await_rest(program)
    return pid


def assert_sessions(outcome: Outcome) -> None:
    assert (outcome.status, leaked(outcome.stdout)) == (23, SESSIONS), outcome


def assert_sessions_of_busy(outcome: Outcome, each: int = 216) -> None:
    allowed = [(each * count, count, 0, 0) for count in (SESSIONS[1], ALL_BUT_ONE[1])]
    assert outcome.status == 23 and leaked(outcome.stdout) in allowed, outcome


def assert_refused(outcome: Outcome, cause: str, status: int = 24) -> None:
    assert outcome.status == status and cause in outcome.stderr and not outcome.stdout, outcome


def succeeds(*arguments: object) -> None:
    outcome = leakscan(*arguments)
    assert outcome.status == 0, outcome
