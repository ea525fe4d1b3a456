"""Public test suites give each of their tests the same outcome under leakscan as alone.

They come from Debian's libpython3.X-testsuite and libglib2.0-tests. Only parts that use no network
are listed. The short form runs one of each.
"""
import re
from pathlib import Path

import pytest

from harness import COMMAND, run
from trials import SOAK

GLIB = Path("/usr/libexec/installed-tests/glib")
PYTHON_PARTS = """
    mmap fork1 wait3 wait4 os posix subprocess signal threading threading_local thread threadsignals
    faulthandler atexit ctypes resource fcntl pty popen select poll gc tracemalloc sys cmd_line
    cmd_line_script embed exceptions io fileio tempfile shutil zlib bz2 lzma hashlib
    decimal locale dbm readline pwd grp queue weakref coroutines repl eintr pyexpat""".split()
GLIB_PARTS = """
    spawn-singlethread spawn-multithreaded spawn-path-search spawn-test gsubprocess unix thread
    thread-pool private once cond rwlock rec-mutex asyncqueue mainloop mem-overflow slice mappedfile
    module-test-library module-test-plugin dynamictests giomodule environment fileutils
    testing utils protocol convert regex gvariant gdatetime task unix-streams cancellable signals
    autoptr error timeout""".split()
ATTEMPTS = 3


def python_outcomes(output):
    # A test's own output may come between its name and its outcome.
    row = r"^\w+ \(([\w.]+)\).*?(?:\.\.\. |^)(ok|FAIL|ERROR|skipped|expected failure)\b"
    return dict(re.findall(row, output, re.M | re.S))


def tap_outcomes(output):
    return {name: outcome + skip for outcome, name, skip
            in re.findall(r"^(ok|not ok) \d+ (\S+)( # SKIP)?", output, re.M)}


def parts(names):
    return names if SOAK else names[:1]


def compare(argv, read_outcomes, folder):
    """A difference counts only if it comes up every time, and the test alone never wavers."""
    def outcomes(launcher):
        outcome = run([*launcher, "sh", "-c", '"$@" 2>&1; echo "status $?"', "sh", *argv],
                      {"HOME": folder, "TMPDIR": folder, "LC_ALL": "C.UTF-8"}, folder, 1800)
        return read_outcomes(outcome.stdout) | {"the status": outcome.stdout.split()[-1]}

    report = folder / "report"
    lasting = None
    for _ in range(ATTEMPTS):
        alone = outcomes([])
        checked = outcomes([COMMAND, "suite", "--only", "*", "-o", report, "--"])
        assert len(alone) > 1
        differences = {(name, alone.get(name), checked.get(name)) for name in alone | checked
                       if alone.get(name) != checked.get(name)}
        lasting = differences if lasting is None else lasting & differences
        if not lasting:
            break
    incomplete = re.findall(r"incomplete check: (.*)", report.read_text())
    print(f"{len(alone) - 1} tests;", *re.findall(r"^SUMMARY.*", report.read_text(), re.M),
          *incomplete, sep="\n")
    assert not lasting


@pytest.mark.parametrize("part", parts(PYTHON_PARTS))
def test_python(part, tmp_path):
    compare(["python3", "-B", "-m", "test", "--verbose", f"test_{part}"], python_outcomes, tmp_path)


@pytest.mark.parametrize("part", parts(GLIB_PARTS))
def test_glib(part, tmp_path):
    compare([GLIB / part, "--tap"], tap_outcomes, tmp_path)
