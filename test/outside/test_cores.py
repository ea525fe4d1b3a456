"""`leakscan inspect` of the cores that gdb and the kernel write."""
import re
import resource
import shutil
from pathlib import Path

import pytest

from harness import leaked, leakscan, run
from outside import ALL_BUT_ONE, SESSIONS, assert_refused, assert_sessions, plain, tell

LARGEST_CORE = 1 << 30


def limit_core():
    for limit in (resource.RLIMIT_CORE, resource.RLIMIT_FSIZE):
        resource.setrlimit(limit, (LARGEST_CORE, LARGEST_CORE))


def by_gdb(program, folder):
    outcome = run(["gdb", "-nx", "--readnever", "-batch", "-p", program.pid, "-ex", "gcore core"],
                  cwd=folder)
    assert outcome.status == 0, outcome
    return folder / "core"


def by_kernel(program, folder):
    if not Path("/proc/sys/kernel/core_pattern").read_text().startswith("core"):
        pytest.skip("this machine's kernel writes cores elsewhere")
    program.end("abort")
    return next(folder.glob("core*"))


@pytest.fixture(params=[by_gdb, by_kernel], ids=["gdb", "kernel"])
def core_of(request, subject, tmp_path):
    def write(*orders, program=(subject,), kinds=None):
        with plain("env", "MALLOC_ARENA_MAX=1", *program, cwd=tmp_path,
                   preexec_fn=limit_core) as process:
            pid = tell(process, *orders)
            if kinds is not None:
                Path(f"/proc/{pid}/coredump_filter").write_text(hex(kinds))
            return request.param(process, tmp_path)
    yield write
    for core in tmp_path.glob("core*"):
        core.unlink()


def test_a_core_gives_what_the_process_gave(core_of, tmp_path):
    core = core_of("wait", "shared", "sbrk", "signal-stack", "grow", "lose")
    outcome = leakscan("inspect", core, "--save", tmp_path / "a.json")
    assert_sessions(outcome)
    assert "of type shop::Session" in outcome.stdout
    assert "page_cache" in leakscan("report", tmp_path / "a.json", "--view", "holders").stdout
    assert_refused(leakscan("inspect", core, "--save", core), "overwrite the core", 2)

    whole = core.read_bytes()
    for size in (10, 200, len(whole) // 2, len(whole) - 5000):
        core.write_bytes(whole[:size])
        assert_refused(leakscan("inspect", core), "cut short" if size > 64 else "core file", 2)


def test_threads_inside_malloc_give_no_false_leak(core_of):
    outcome = leakscan("inspect", core_of("lose", "churn"))
    assert leaked(outcome.stdout) in (SESSIONS, ALL_BUT_ONE, (0, 0, 0, 0)), outcome
    assert outcome.status == 23 or "inside malloc" in outcome.stdout + outcome.stderr, outcome


@pytest.mark.parametrize("order, kinds", [("dontdump", None), ("shared", 0x31), ("grow", 0x32)])
def test_a_filtered_core_gives_no_verdict(core_of, order, kinds):
    assert_refused(leakscan("inspect", core_of(order, "lose", kinds=kinds)), "coredump_filter")


def test_files_are_found_by_their_build(core_of, subject, tmp_path):
    home, root, pile = tmp_path / "home", tmp_path / "root", tmp_path / "pile"
    libc = re.search(r"/\S*/libc\.so\.6", run(["ldd", subject]).stdout)[0]
    home.mkdir()
    for path in (subject, libc):
        shutil.copy(path, home)
    core = core_of("lose", program=(f"LD_LIBRARY_PATH={home}", home / "subject"))
    shutil.copytree(home, root / home.relative_to("/"))
    home.rename(pile)
    (pile / "subject").rename(pile / "renamed")
    home.mkdir()
    shutil.copy(shutil.which("true"), home / "libc.so.6")

    # gdb keeps enough of the C library's first segment to do without the file.
    outcome = leakscan("inspect", core)
    assert "libc.so.6 that it ran with" in outcome.stderr or "of shape" in outcome.stdout
    for flags in (["--root", root], ["--debug-dir", pile]):
        outcome = leakscan("inspect", core, *flags)
        assert_sessions(outcome)
        assert "shop::Session" in outcome.stdout
