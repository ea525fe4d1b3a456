"""The archive of `./dev package`, unpacked on a system with another glibc. `./dev glibc` runs this.
"""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import (BASE_ENV, BUILD, COMMAND, LIB, PROGRAMS, ROOT, RUNTIME, build, leaked,
                     leakscan, run)
from scenario import INCLUDES

BUNDLED = sorted((LIB / "leakscan").iterdir())
GLIBCS_OWN = re.compile(r"(ld-linux.*|lib(c|dl|m|pthread|rt))\.so\.\d")
COPIES = PROGRAMS / "consumer/copies.c"


def dynamic_section(binary):
    return run(["readelf", "--dynamic", "--version-info", "--wide", binary]).stdout


def assert_finds_leak(outcome):
    assert (outcome.status, leaked(outcome.stderr)) == (23, (5, 1, 0, 0)), outcome.stderr
    assert re.search(r"in lose_copy \S*copies\.c:9", outcome.stderr), outcome.stderr


def test_this_is_the_glibc_that_was_asked_for():
    """Debian's are asked for by the name of a release."""
    asked = os.environ["LEAKSCAN_GLIBC"]
    banner = run(["/lib64/libc.so.6"]).stdout.splitlines()[0]
    assert (f"version {asked}." if asked[0].isdigit() else "Debian") in banner
    assert os.confstr("CS_GNU_LIBC_VERSION").split()[1] in banner
    assert not BUILD.is_relative_to(ROOT) and not Path("/lib64/libdw.so.1").exists()


@pytest.mark.parametrize("binary", [COMMAND, RUNTIME, *BUNDLED], ids=lambda path: path.name)
def test_needs_only_the_archive_and_the_oldest_glibc(binary):
    text = dynamic_section(binary)
    outside = set(re.findall(r"\(NEEDED\).*\[(.*)\]", text))
    if binary != RUNTIME:
        outside -= {library.name for library in BUNDLED}
    assert outside and all(map(GLIBCS_OWN.fullmatch, outside))
    assert max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", text))) <= 28
    assert all(folder.startswith("$ORIGIN") for paths in re.findall(r"PATH\).*\[(.*)\]", text)
               for folder in paths.split(":"))


def test_each_library_comes_with_its_licence_and_the_place_of_its_source():
    documents = BUILD / "share/doc/leakscan"
    sources = (documents / "libraries/SOURCES").read_text()
    packages = dict(re.findall(r"^(\S+) \S+ \((.*)\)\n +\w+://", sources, re.M))
    assert len(packages) == len(BUNDLED) - 1  # elfutils has two.
    for name, terms in packages.items():
        texts = [path.name for path in (documents / "libraries" / name).iterdir() if path.is_file()]
        assert texts and ("GPL-3" in texts) == ("LGPL-3" in terms)
    assert "libiberty" in (documents / "NOTICE").read_text()
    assert "LESSER GENERAL PUBLIC" in (documents / "libraries/libiberty/LGPL-2.1").read_text()


def test_it_can_be_moved(tmp_path):
    moved = shutil.copytree(BUILD, tmp_path / "else where", symlinks=True)
    program = build(COPIES, tmp_path, "-O0", link=[])
    assert_finds_leak(run([moved / "bin/leakscan", "run", "--", program, "lost"]))


@pytest.mark.parametrize("link", [[], ["-lleakscan"], ["-l:libleakscan.a"]],
                         ids=["preloaded", "shared", "static"])
def test_a_program_that_is_not_linked_with_libpthread(tmp_path, link):
    program = tmp_path / "copies"
    assert run(["cc", "-g", COPIES, "-o", program, "-Wl,--as-needed", f"-L{LIB}",
                f"-Wl,-rpath,{LIB}", *link]).status == 0
    env = {"LEAKSCAN_REPORT": 1, "PATH": COMMAND.parent, "LD_PRELOAD": "" if link else RUNTIME}
    assert_finds_leak(run([program, "lost"], env))


def test_errors_have_glibcs_words():
    outcome = run([COMMAND, "report", "/absent.json"])
    assert outcome.status == 2 and "No such file or directory" in outcome.stderr


@pytest.fixture(scope="module", params=[[], ["-DTHREADS", "-pthread"]], ids=["alone", "threads"])
def server_argv(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    for name, flags in ("server", request.param), ("plugin", ["-shared", "-fPIC"]):
        subprocess.run(["cc", "-O2", "-g", *INCLUDES, "-Wl,--as-needed", *flags,
                        PROGRAMS / f"archive/{name}.c", "-o", folder / name], check=True)
    assert ("libpthread" in dynamic_section(folder / "server")) == bool(request.param)
    return [folder / "server", folder / "plugin"]


@pytest.fixture
def server(server_argv):
    """It was started without leakscan."""
    with subprocess.Popen(server_argv, env=BASE_ENV, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          bufsize=0) as process:
        assert process.stdout.readline() == b"ok\n"
        yield process
    assert process.returncode == 0


def lose_another(server):
    server.stdin.write(b"\n")
    assert server.stdout.readline() == b"ok\n"


def blocks_lost(outcome):
    assert outcome.status == 23, outcome.stdout + outcome.stderr
    return sum(leaked(outcome.stdout + outcome.stderr)[1::2])


def test_inspect(server):
    lose_another(server)
    assert blocks_lost(leakscan("inspect", server.pid)) == 2
    holders = leakscan("inspect", server.pid, "--view", "holders").stdout
    assert "global cache in plugin" in holders and "thread-local per_thread" in holders, holders


def test_attach(server):
    attached = leakscan("attach", server.pid)
    assert attached.status == 0, attached.stderr
    lose_another(server)
    checked = leakscan("check", server.pid)
    assert blocks_lost(checked) == 2 and " in lose_marker " in checked.stdout
    assert leakscan("detach", server.pid).status == 0
    lose_another(server)


@pytest.mark.parametrize("words, options, said", [
    (["run"], "", " in plugin_run "), (["run"], "sample=65536", "Direct leak"),
    (["suite"], "", "leaked by:"), (["explain"], "", "last pointer")])
def test_a_plugins_leak_is_found(server_argv, words, options, said):
    outcome = leakscan(*words, "--", *server_argv, env={"LEAKSCAN_OPTIONS": options})
    assert blocks_lost(outcome) == 1 and said in outcome.stderr, outcome.stderr
