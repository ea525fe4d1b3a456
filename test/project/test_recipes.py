"""Runs each recipe of docs/recipes.md as it is written, on a project with one leak."""
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import pytest

from harness import BASE_ENV, COMMAND, LIB, PROGRAMS, ROOT, RUNTIME, build, leakscan, run
from live import eventually

RECIPES = dict(re.findall(r"^## (.*?)\n.*?^```\w+\n(.*?)^```",
                          (ROOT / "docs/recipes.md").read_text(), re.M | re.S))
ENV = {"PATH": f"{COMMAND.parent}:/usr/bin:/bin", "LD_LIBRARY_PATH": LIB}
PYTHON_TESTS = """import greet
def test_somebody(): assert greet.greeting_length("world") == 11
def test_nobody(): assert all(greet.greeting_length("") == 6 for _ in range(9))
"""


@pytest.fixture(name="shell")
def shell_in_project(tmp_path):
    folder = shutil.copytree(PROGRAMS / "recipes", tmp_path / "project")
    (folder / "test_greet.py").write_text(PYTHON_TESTS)
    return lambda script: run(["sh", "-ec", script], ENV | {"HOME": tmp_path}, folder, limit=600)


@pytest.mark.parametrize("name, preparation, status, passed, command", [
    ("Automake", "autoreconf -i; ./configure", 23, "# PASS:  2", "./greet_test ./nobody"),
    ("CTest", "cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Debug; ninja -C build", 8,
     "2 - nobody (Failed)", "build/greet_test nobody"),
    ("Meson", "meson setup build; ninja -C build", 23, "Ok:                 2",
     "build/greet_test nobody"),
    ("pytest on a C extension",
     f"cc -g -shared -fPIC -I{sysconfig.get_path('include')} -x c greet_module.c.in -o greet.so",
     23, "2 passed", "python3 -m pytest"),
    ("cargo test", "true", 23, "2 passed", "target/debug/deps/greet-")],
    ids="automake ctest meson pytest cargo".split())
def test_a_runner(shell, name, preparation, status, passed, command):
    prepared = shell(preparation)
    assert prepared.status == 0, prepared.stderr
    outcome = shell(RECIPES[name])
    assert outcome.status == status and passed in outcome.stdout, outcome
    records = re.findall(r"^Direct leak.*?\n\n", outcome.stderr, re.M | re.S)
    # Python calls a function by another path once it has called it a few times.
    assert len(records) == 1 or (records and "pytest" in name)
    assert all("greeting_length" in text and command in text.split("leaked by:")[1]
               for text in records)


def test_the_systemd_unit(tmp_path):
    """No service manager runs here. systemd checks the unit, and the test does what it says."""
    program = build("run/subject.c", tmp_path, link=[])
    unit = RECIPES["A systemd unit"].replace("/usr/local/bin/app", f"{program} leak cat")
    unit = unit.replace("/usr/local/lib", str(LIB))
    (tmp_path / "app.service").write_text(unit)
    verdict = run(["systemd-analyze", "verify", tmp_path / "app.service"])
    assert verdict.status == 0 and "app.service" not in verdict.stderr, verdict.stderr

    (tmp_path / "app").mkdir()
    unit = unit.replace("%L", str(tmp_path)).replace("%%", "%")
    words = re.findall(r"^ExecStart=(.*)", unit, re.M)[0].split()
    env = dict(re.findall(r"^Environment=(\w+)=(.*)", unit, re.M))
    with subprocess.Popen(words, stdin=subprocess.PIPE, env=env) as service:
        eventually(lambda: leakscan("check", service.pid).status == 23)
        service.terminate()
        assert service.wait(60) == -15
    assert "leak_here" in leakscan("report", tmp_path / f"app/leaks.{service.pid}.json").stdout


def test_postgresql():
    """It refuses to run as root, and another user may not reach the build or pytest's folders."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (os.geteuid() == 0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        for source in (COMMAND, RUNTIME):
            (folder / source.parent.name).mkdir()
            shutil.copy(source, folder / source.parent.name)
        env = {"PATH": f"{folder}/bin:{programs}:{BASE_ENV['PATH']}",
               "LD_LIBRARY_PATH": folder / "lib"}

        def shell(script):
            return run([*user, "sh", "-ec", script], env, folder, limit=600)

        assert shell("initdb --no-sync -D data").status == 0
        with open(folder / "data/postgresql.conf", "a", encoding="utf-8") as settings:
            settings.write(f"listen_addresses = ''\nunix_socket_directories = '{folder}'\n"
                           "fsync = off\n")
        try:
            asked = shell(RECIPES["PostgreSQL"])
        finally:
            shell("pg_ctl -D data -w stop")
        assert asked.status in (0, 23) and "SUMMARY: leakscan" in asked.stdout, asked
        assert "server started" in asked.stdout
        gated = shell("leakscan suite -- sh -ec 'pg_ctl -D data -l log -w start; "
                      "pg_ctl -D data -w stop'")
        assert gated.status == 0 and "server stopped" in gated.stdout, gated


def test_gdb(shell, tmp_path):
    more = "call (void) leakscan_describe(name)\nfinish\ncall (long) leakscan_check_now()\n"
    (tmp_path / "orders").write_text(RECIPES["gdb"] + more)
    outcome = shell("cc -g greet.c greet_test.c; gdb -batch -x ../orders --args ./a.out nobody")
    assert re.search(r"0 byte\(s\) into a block of 1, allocated from:\n"
                     r".*in greeting_length \S*greet.c:7.*It is held by: stack of thread"
                     r".*is in no live block.*Direct leak of 1 ", outcome.stderr, re.S), outcome


def test_every_recipe_is_run():
    assert not [name for name in RECIPES if f'"{name}"' not in Path(__file__).read_text()]
