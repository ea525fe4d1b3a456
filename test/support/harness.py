"""Builds and runs programs under leakscan, and reads its text report."""
import os
import re
import signal
import subprocess
import tempfile
from ctypes.util import find_library
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LEAKSCAN_BUILD", ROOT / "build")).resolve()
LIB = BUILD / "lib"
RUNTIME = LIB / "libleakscan.so.1"
COMMAND = BUILD / "bin" / "leakscan"
PROGRAMS = ROOT / "test" / "programs"
LINK = [f"-L{LIB}", f"-Wl,-rpath,{LIB}", "-lleakscan"]
BASE_ENV = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "DEBUGINFOD_URLS": ""}
CLEAN = "SUMMARY: leakscan: no leaks."
ALLOCATORS = {"jemalloc": "libjemalloc.so.2", "tcmalloc": "libtcmalloc_minimal.so.4",
              "mimalloc": find_library("mimalloc") or "libmimalloc.so.2"}


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str


def run(argv, env=None, cwd=None, limit=60):
    """Runs a program in a bare environment. Its whole process group is ended at the limit."""
    # Files, not pipes: a child left behind would keep a pipe open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        settings = {key: str(value) for key, value in (BASE_ENV | (env or {})).items()}
        process = subprocess.Popen([str(word) for word in argv], env=settings, cwd=cwd,
                                   stdin=subprocess.DEVNULL, stdout=out, stderr=err,
                                   start_new_session=True)
        try:
            status = process.wait(limit)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            raise
        out.seek(0)
        err.seek(0)
        return Outcome(status, *(stream.read().decode(errors="replace") for stream in (out, err)))


def leakscan(*arguments, **settings):
    return run([COMMAND, *arguments], **settings)


def build(source, folder, *flags, link=LINK, compiler=None, name=None):
    """Compiles one source file, given by its path under test/programs or in full."""
    source = PROGRAMS / source
    output = Path(folder) / (name or source.stem)
    compiler = compiler or ("c++" if source.suffix == ".cpp" else "cc")
    # Newer compilers do this by default.
    strict = ["-Werror=implicit-function-declaration"] if source.suffix == ".c" else []
    subprocess.run([compiler, "-O2", "-g", "-pthread", f"-I{ROOT / 'include'}", f"-I{ROOT}",
                    *strict, source, "-o", output, *flags, *link], check=True)
    return output


def leaked(report):
    """Direct bytes, direct blocks, indirect bytes, indirect blocks."""
    totals = []
    for kind in ("Direct", "Indirect"):
        rows = re.findall(rf"^{kind} leak of (\d+) byte\(s\) in (\d+) object\(s\)", report, re.M)
        totals += [sum(int(row[column]) for row in rows) for column in (0, 1)]
    return tuple(totals)


def stacks(report):
    """The function names of each record, innermost first."""
    records = (re.findall(r"#\d+ 0x\w+ in (\w+)", record) for record in report.split("\n\n"))
    return [names for names in records if names]
