"""Calls that allocators have beyond the standard ones."""
import json
import re
import subprocess

import pytest

from harness import ALLOCATORS, BUILD, LIB, LINK, RUNTIME, build, leaked, run, stacks
from scenario import INCLUDES

JEMALLOC = f"-l:{ALLOCATORS['jemalloc']}"
CHECKED = {"LEAKSCAN_REPORT": 1}
BINDINGS = [["-Wl,-z,lazy"], ["-Wl,-z,now"], ["-fno-plt"], ["-fno-pie", "-no-pie", "-Wl,-z,now"],
            ["-fuse-ld=lld", "-Wl,-z,now"], ["-Wl,-z,norelro,-z,now"]]


def library(folder, *flags, source="extended_library.c", link=(JEMALLOC,)):
    return build(f"allocator/{source}", folder, "-shared", "-fPIC", *flags, link=link,
                 name="library.so")


def extended(folder, *flags, link=(*LINK, JEMALLOC)):
    return build("allocator/extended.c", folder, *INCLUDES, *flags, link=link)


@pytest.mark.parametrize("flags", BINDINGS, ids=" ".join)
def test_jemallocs_own_calls_are_recorded_however_they_are_bound(tmp_path, flags):
    status, output, report = run([extended(tmp_path, *flags), library(tmp_path)], CHECKED)
    assert (status, output, leaked(report)) == (23, "ok\n", (9203, 4, 0, 0)), report
    assert [names[:2] for names in stacks(report)] == [
        ["rallocx", "lose_moved"], ["mallocx", "lose_allocated"], ["xallocx", "lose_grown"],
        ["mallocx", "lose_in_library"]]


def test_they_are_recorded_when_preloaded_and_count_in_a_profile(tmp_path):
    options = {"LD_PRELOAD": RUNTIME, "LEAKSCAN_OPTIONS": "profile=1:save=saved"}
    outcome = run([extended(tmp_path, link=[JEMALLOC])], CHECKED | options, cwd=tmp_path)
    assert (outcome.status, leaked(outcome.stderr)) == (23, (9170, 3, 0, 0))
    rows = json.loads((tmp_path / "saved").read_text())["stacks"]
    assert all([size, 1] in [row.get("freed") for row in rows] for size in range(10, 15))


def test_a_library_that_calls_them_later_is_checked(tmp_path):
    link = [*LINK, "-Wl,--no-as-needed", library(tmp_path), JEMALLOC]
    outcome = run([extended(tmp_path, link=link)], CHECKED)
    assert (outcome.status, leaked(outcome.stderr)) == (23, (9170, 3, 0, 0)), outcome.stderr


def test_a_block_from_before_the_start_makes_the_check_incomplete(tmp_path):
    early = library(tmp_path, "-DEARLY", "-Wl,-z,initfirst")
    link = [*LINK, "-Wl,--no-as-needed", early, JEMALLOC]
    status, _, report = run([extended(tmp_path, link=link)], CHECKED)
    assert status == 24 and "library.so calls the allocator's mallocx" in report


@pytest.mark.parametrize("flags", BINDINGS[:2], ids=" ".join)
def test_an_allocators_own_strdup_and_free_sized_are_recorded(tmp_path, flags):
    allocator = library(tmp_path, "-fno-builtin", source="complete.c", link=[])
    program = build("allocator/complete_user.c", tmp_path, *INCLUDES, *flags,
                    link=[*LINK, allocator])
    status, _, report = run([program], CHECKED)
    assert (status, leaked(report)) == (23, (5, 1, 0, 0)), report


def test_calls_without_a_hook_make_the_check_incomplete(tmp_path):
    program = build("allocator/side_door.c", tmp_path, link=[*LINK, f"-l:{ALLOCATORS['mimalloc']}"])
    status, _, report = run([program], CHECKED)
    assert (status, leaked(report)) == (24, (0, 0, 0, 0))
    assert "mi_cfree" in report


def losers(report):
    return sorted(next(name for name in names if name.startswith("lose_"))
                  for names in stacks(report))


@pytest.mark.parametrize("flags", BINDINGS[:2], ids=" ".join)
@pytest.mark.parametrize("allocator, expected", [
    ("mimalloc", ["aligned", "copy", "in_heap", "moved", "new", "plain"]),
    ("tcmalloc", ["aligned", "moved", "new", "plain"])])
def test_calls_by_an_allocators_own_names_are_recorded(tmp_path, flags, allocator, expected):
    program = build("allocator/own_names.cpp", tmp_path, *INCLUDES, *flags,
                    f"-D{allocator.upper()}", link=[*LINK, f"-l:{ALLOCATORS[allocator]}"])
    status, output, report = run([program], CHECKED)
    assert (status, output) == (23, "ok\n"), report
    assert losers(report) == [f"lose_{name}" for name in expected]
    assert leaked(report) == (100 * len(expected), len(expected), 0, 0)


def wrap_flags():
    flags = re.search("^Libs: (.*)", (BUILD / "package/leakscan-wrap.pc").read_text(), re.M)[1]
    return [f"-L{LIB}", f"-Wl,-rpath,{LIB}", *flags.split()]


def static_jemalloc():
    path = subprocess.check_output(["cc", "-print-file-name=libjemalloc_pic.a"], text=True)
    return [path.strip(), "-lm"]


@pytest.mark.parametrize("linked", ["shared", "static"])
def test_an_arena_that_is_reset_leaves_no_false_leaks(tmp_path, linked):
    link = [*LINK, JEMALLOC] if linked == "shared" else [*wrap_flags(), *static_jemalloc()]
    status, output, report = run([build("allocator/arenas.c", tmp_path, *INCLUDES, link=link)],
                                 CHECKED)
    assert (status, output, leaked(report)) == (23, "ok\n", (300, 2, 0, 0)), report
    assert losers(report) == ["lose_in_other_arena", "lose_with_its_holder"]


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_a_program_keeps_its_static_jemalloc_under_leakscan_wrap(tmp_path, linker):
    program = build("allocator/static_user.cpp", tmp_path, *INCLUDES, f"-fuse-ld={linker}",
                    link=[*wrap_flags(), *static_jemalloc()])
    status, output, report = run([program], CHECKED)
    assert (status, output) == (23, "ok\n"), report
    assert losers(report) == ["lose_copy", "lose_large", "lose_marker", "lose_new"]


def test_a_static_jemalloc_that_is_not_wrapped_makes_the_check_incomplete(tmp_path):
    for link, advice in [([*static_jemalloc(), *LINK], "link with pkg-config's leakscan-wrap"),
                         ([*static_jemalloc(), *wrap_flags()], "before the allocator's archive")]:
        program = build("allocator/static_user.cpp", tmp_path, *INCLUDES, link=link)
        status, output, report = run([program], CHECKED)
        assert (status, output) == (24, "ok\n") and advice in report, report
