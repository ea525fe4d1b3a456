"""Each way of getting leakscan finds a leak, with the sources and the build folder gone."""
import os
import re
import shlex
import shutil

import pytest

from harness import PROGRAMS, ROOT, build, leaked, run

# One worker takes them all, so that leakscan is built for them only once.
pytestmark = pytest.mark.xdist_group("install")
CONSUMER = PROGRAMS / "consumer"
GATED = {"gated_clean": "Passed", "gated_leaky": "Failed", "gated_suppressed": "Passed",
         "gated_arguments": "Passed", "gated_saved": "Passed"}


def must(*argv, **settings):
    outcome = run(argv, limit=900, **settings)
    assert outcome.status == 0, outcome.stdout + outcome.stderr
    return outcome.stdout


def copy_sources(folder):
    shutil.copytree(ROOT, folder, symlinks=True, ignore=lambda parent, names: [
        name for name in names if parent == str(ROOT) and name.startswith((".", "build"))])
    return folder


def cmake_build(source, folder, *settings):
    must("cmake", "-G", "Ninja", "-S", source, "-B", folder, *settings)
    must("cmake", "--build", folder, "--parallel", len(os.sched_getaffinity(0)))
    return folder


@pytest.fixture(scope="module")
def delivered(tmp_path_factory):
    """A folder with an installation that has been moved, and a Debian package."""
    top = tmp_path_factory.mktemp("delivered")
    folder = cmake_build(copy_sources(top / "source"), top / "build")
    must("cmake", "--install", folder, "--prefix", top / "first")
    must("cpack", cwd=folder)
    next(folder.glob("leakscan_*.deb")).rename(top / "leakscan.deb")
    (top / "first").rename(top / "moved")
    shutil.rmtree(folder)
    shutil.rmtree(top / "source")
    return top


@pytest.fixture(scope="module")
def prefix(delivered):
    return delivered / "moved"


@pytest.fixture(scope="module")
def consumer(prefix, tmp_path_factory):
    return cmake_build(CONSUMER, tmp_path_factory.mktemp("consumer"),
                       f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Debug")


def assert_finds_leak(*argv, env=None):
    """File and line in the report show that the runtime found its command."""
    outcome = run([*argv, "lost"], {"LEAKSCAN_REPORT": 1} | (env or {}))
    assert (outcome.status, leaked(outcome.stderr)) == (23, (5, 1, 0, 0)), outcome.stderr
    assert re.search(r"in lose_copy \S*copies\.c:9", outcome.stderr), outcome.stderr


def gated_verdicts(folder):
    output = run(["ctest", "-R", "gated"], cwd=folder).stdout
    return dict(re.findall(r"Test +#\d+: (\w+) [ .*]+(\w+)", output))


def test_command_and_preload(prefix, tmp_path):
    program = build(CONSUMER / "copies.c", tmp_path, "-O0", link=[])
    assert_finds_leak(prefix / "bin/leakscan", "run", "--", program)
    assert_finds_leak(program, env={"LD_PRELOAD": next(prefix.rglob("libleakscan.so.1"))})


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(prefix, tmp_path, static):
    flags = must("pkg-config", "--cflags", "--libs", *["--static"] * static, "leakscan",
                 env={"PKG_CONFIG_PATH": next(prefix.rglob("pkgconfig"))})
    program = tmp_path / "copies"
    must("cc", "-g", "-include", "leakscan.h", CONSUMER / "copies.c", "-o", program,
         *shlex.split(flags))
    assert ("libleakscan" in must("readelf", "--dynamic", program)) != static
    # Inside an executable the runtime has no folder of its own to find the command from.
    assert_finds_leak(program, env={"PATH": prefix / "bin"} if static else {})


def test_find_package(consumer):
    assert_finds_leak(consumer / "linked")


def test_function_fails_the_leaking_test(consumer):
    assert gated_verdicts(consumer) == GATED
    assert '"size":5' in (consumer / "saved.json").read_text()


def test_ctest_memcheck_counts_leaks(consumer):
    output = run(["ctest", "-T", "memcheck", "-R", "^linked"], cwd=consumer).stdout
    assert re.findall(r"MemCheck: #\d+: (\w+) \.+ +Defects: (\d+)", output) == [
        ("linked_leaky", "1")], output
    assert "Direct leak - 1" in output


def test_fetch_content(tmp_path):
    """The library alone at first, and then the command as well."""
    source = copy_sources(tmp_path / "source")
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    must(*git, "init", "--initial-branch=main")
    must(*git, "add", ".")
    must(*git, "commit", "--message=Everything")
    folder = cmake_build(CONSUMER, tmp_path / "build", f"-DLEAKSCAN_URL={source.as_uri()}",
                         "-DCMAKE_BUILD_TYPE=Debug", "-DLEAKSCAN_BUILD_COMMAND=OFF")
    assert "libdw" not in (folder / "CMakeCache.txt").read_text()
    assert not [*folder.rglob("bin/leakscan"), *folder.rglob("libleakscan_static.a")]
    outcome = run([folder / "linked", "lost"], {"LEAKSCAN_REPORT": 1})
    assert outcome.status == 23 and " in lose_copy " in outcome.stderr, outcome.stderr

    cmake_build(CONSUMER, folder, "-ULEAKSCAN_BUILD_COMMAND")
    assert_finds_leak(folder / "linked")
    assert gated_verdicts(folder) == GATED
    must("cmake", "--install", folder, "--prefix", tmp_path / "prefix")
    assert not list(tmp_path.glob("prefix/**/*leakscan*"))


def test_debian_package(delivered, tmp_path):
    depends = must("dpkg-deb", "--field", delivered / "leakscan.deb", "Depends")
    assert {"libc6", "libdw1", "libunwind8"} <= set(re.findall(r"lib[a-z]+\d", depends))
    must("dpkg-deb", "--extract", delivered / "leakscan.deb", tmp_path)
    terms = (tmp_path / "usr/share/doc/leakscan/copyright").read_text()
    assert (ROOT / "LICENSE").read_text() in terms and "libiberty" in terms
    flags = must("pkg-config", "--libs", "leakscan",
                 env={"PKG_CONFIG_PATH": next(tmp_path.rglob("pkgconfig"))})
    assert "-lleakscan" in flags and "rpath" not in flags
    lib = tmp_path / "usr/lib"
    assert_finds_leak(build(CONSUMER / "copies.c", tmp_path, "-O0",
                            link=[f"-L{lib}", f"-Wl,-rpath,{lib}", "-lleakscan"]))
    assert_finds_leak(tmp_path / "usr/bin/leakscan", "run", "--",
                      build(CONSUMER / "copies.c", tmp_path, "-O0", link=[]))


@pytest.mark.parametrize("found, package", [
    ([], "libxxhash-dev"), (["XXHASH_INCLUDE", "YAJL_INCLUDE"], "libyajl-dev")])
def test_a_missing_dependency_is_named_by_its_package(tmp_path, found, package):
    outcome = run(["cmake", "-G", "Ninja", "-S", ROOT, "-B", tmp_path,
                   f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY",
                   "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY",
                   *(f"-DLEAKSCAN_{name}=/usr/include" for name in found)])
    assert outcome.status != 0 and f"install {package}." in " ".join(outcome.stderr.split())


def subcommand_helps(prefix):
    command = prefix / "bin/leakscan"
    names = re.findall(r"^  (\w+) ", must(command, "--help"), re.M)
    assert {"run", "report", "sections"} <= set(names)
    return {name: must(command, name, "--help") for name in names}


def manual(prefix, *page):
    outcome = run(["man", "--warnings", "-M", prefix / "share/man", *page], {"MANWIDTH": 200})
    assert (outcome.status, outcome.stderr) == (0, "")
    return " ".join(outcome.stdout.split())


def test_manual_says_all_that_help_says(prefix):
    overview = manual(prefix, "1", "leakscan")
    for name, text in subcommand_helps(prefix).items():
        assert f"leakscan-{name}(1)" in overview
        page = manual(prefix, f"leakscan-{name}")
        for line in text.removeprefix("Usage:").splitlines():
            assert " ".join(line.rstrip(":").split()) in page


def test_manual_declares_the_whole_api(prefix):
    declarations = re.findall(r"^\w[^(\n]*\([^)]*\)", (prefix / "include/leakscan.h").read_text(),
                              re.M)
    page = manual(prefix, "3", "leakscan")
    assert declarations and not [line for line in declarations if line not in page]


def complete(prefix, *words):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _leakscan "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    return set(must("bash", "-c", script, "bash",
                    prefix / "share/bash-completion/completions/leakscan",
                    prefix / "bin/leakscan", *words).split())


def test_completion_offers_all_that_help_lists(prefix):
    helps = subcommand_helps(prefix)
    assert complete(prefix, "") == {*helps, "--help", "--version"}
    for name, text in helps.items():
        flags = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M))
        assert complete(prefix, name, "--") == flags and "--help" in flags


@pytest.mark.parametrize("words, offered", [
    (["rep"], {"report"}),
    (["report", "--view", "lea"], {"leaks"}),
    (["report", "--format", "=", "te"], {"text"}),
    (["report", "--metric", "pe"], {"peak-bytes"}),
    (["report", "--color", "a"], {"auto", "always"}),
    (["report", "-o", "-"], set()),
    (["run", "--", "sha256s"], {"sha256sum"}),
    (["run", "--", "ls", "--"], set()),
])
def test_completion_of_values(prefix, words, offered):
    assert complete(prefix, *words) == offered
