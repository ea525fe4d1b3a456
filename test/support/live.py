"""Starts processes that stay running while a test checks them."""
import contextlib
import os
import re
import select
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence, TypeVar

from harness import BASE_ENV, RUNTIME

PATIENCE = 60
T = TypeVar("T")


def eventually(condition: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Running:
    """A program that takes orders a line at a time, and answers each with a process id."""

    def __init__(self, argv: Sequence[object], env: dict[str, str], **settings: Any) -> None:
        self.errors = tempfile.TemporaryFile()
        self.process = subprocess.Popen([str(word) for word in argv], env=BASE_ENV | env, bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=self.errors, start_new_session=True, **settings)
        self.pid = self.process.pid

    def read_line(self) -> bytes:
        assert self.process.stdout and select.select([self.process.stdout], [], [], PATIENCE)[0]
        return bytes(self.process.stdout.readline())

    def send(self, order: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(f"{order}\n".encode())

    def tell(self, *orders: str) -> int:
        for order in orders:
            self.send(order)
            self.pid = int(self.read_line())
        return self.pid

    def end(self, order: str = "exit") -> int:
        self.send(order)
        return self.process.wait(PATIENCE)

    def stderr(self) -> str:
        return os.pread(self.errors.fileno(), 1 << 20, 0).decode()

    def threads(self) -> dict[str, Path]:
        return {(task / "comm").read_text().strip(): task
                for task in Path(f"/proc/{self.pid}/task").iterdir()}

    def connect(self) -> socket.socket:
        """A bare connection to the process's listener."""
        table = Path("/proc/net/unix").read_text(errors="replace")
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(PATIENCE)
        connection.connect("\0" + re.findall(rf"@(leakscan/{self.pid}/\w+)", table)[0])
        return connection


@contextlib.contextmanager
def running(*argv: object, options: str | None = "listen=1", greets: bool = True,
            **settings: Any) -> Iterator[Running]:
    """The runtime is preloaded unless `options` is None."""
    env = {} if options is None else {"LD_PRELOAD": str(RUNTIME), "LEAKSCAN_OPTIONS": options}
    program = Running(argv, env, **settings)
    try:
        if greets:
            program.pid = int(program.read_line())
        yield program
    finally:
        if program.process.poll() is None:
            os.killpg(program.process.pid, signal.SIGKILL)
        # A daemon has left the group, and ends with its input.
        with program.process, program.errors:
            pass
