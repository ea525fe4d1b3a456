"""The C API, and LeakSanitizer's names for it."""
import json
import signal
import subprocess

import pytest

from harness import CLEAN, ROOT, RUNTIME, build, leaked, run
from scenario import INCLUDES


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    return build("api.c", tmp_path_factory.mktemp("api"), *INCLUDES)


@pytest.mark.parametrize("use", ["repeated", "repeated_among_threads"])
def test_checks_count_all_leaks_or_only_new_ones(api, use):
    status, output, report = run([api, use])
    assert (status, output) == (0, "0 2 0 1 3 1\n")
    assert [leaked(part)[:2] for part in report.split("SUMMARY")[:-1]] == [
        (30, 2), (30, 1), (60, 3), (60, 3)]


def test_other_threads_are_paused_only_for_a_copy(api):
    def places(options):
        report = run([api, "repeated_among_threads"], {"LEAKSCAN_OPTIONS": options}).stderr
        return {line.split(", ")[1] for line in report.splitlines() if "checked" in line}

    assert places("verbosity=1") == {"in a copy of the process"}
    assert places("verbosity=1:mark_in_copy=0") == {"in place"}


def test_ignoring_covers_what_a_block_reaches_and_disabling_covers_one_thread(api):
    _, output, report = run([api, "excused"])
    assert (output, leaked(report)) == ("2\n", (18, 2, 0, 0))


def test_a_registered_region_with_a_hole_is_a_root_until_it_is_removed(api):
    assert run([api, "registered"], {"LEAKSCAN_OPTIONS": "use_mappings=0"}).stdout == "0 1\n"


def test_the_fatal_check_ends_a_leaking_program_and_keeps_its_output(api):
    status, output, report = run([api, "fatal"])
    assert (status, output, leaked(report)) == (23, "before\n", (12, 1, 0, 0))
    assert run([api, "fatal"], {"LSAN_OPTIONS": "exitcode=0"})[:2] == (0, "before\nafter\n")
    aborted = run([api, "fatal"], {"LSAN_OPTIONS": "abort_on_error=1"})
    assert aborted[:2] == (-signal.SIGABRT, "before\n")


def test_the_fatal_check_runs_once_and_replaces_the_exit_check(api):
    assert run([api, "fatal_once"], {"LEAKSCAN_REPORT": 1}) == (0, "after\n", "")


def test_saving_is_silent_and_leaves_leaks_new(api, tmp_path):
    _, output, report = run([api, "saved"], cwd=tmp_path)
    assert (output, report.count("SUMMARY")) == ("0 -1 1 1\n", 1)
    assert json.loads((tmp_path / "heap.json").read_text())["version"] == 1


def test_unbalanced_calls_get_a_warning_and_change_nothing(api):
    _, output, report = run([api, "unbalanced"])
    assert (output, report.count("leakscan: warning")) == ("1\n", 2)


def test_detect_leaks_turns_the_api_off(api):
    assert run([api, "repeated"], {"LSAN_OPTIONS": "detect_leaks=0"}) == (0, "0 0 0 0 0 0\n", "")


def test_the_program_defines_options_suppressions_and_a_switch(tmp_path):
    program = build("program_hooks.c", tmp_path, *INCLUDES)
    status, _, report = run([program])
    assert (status, leaked(report)) == (41, (5, 1, 0, 0))
    assert run([program], {"LSAN_OPTIONS": "exitcode=42"}).status == 42
    assert run([program, "off"]) == (0, "ok\n", "")


def test_the_header_works_from_cxx(tmp_path):
    source = tmp_path / "main.cpp"
    source.write_text("#include <leakscan.h>\nint main() { return leakscan_check_now(); }\n")
    assert run([build(source, tmp_path, "-Wall", "-Werror")], {"LEAKSCAN_REPORT": 1}) == (
        0, "", CLEAN + "\n")


def test_glibcs_debugging_malloc_in_front_makes_the_check_incomplete(tmp_path):
    program = build("demo.c", tmp_path, link=[])
    status, _, report = run([program], {"LEAKSCAN_REPORT": 1, "MALLOC_CHECK_": 3,
                                        "LD_PRELOAD": f"libc_malloc_debug.so.0:{RUNTIME}"})
    assert status == 24 and "libc_malloc_debug" in report


def test_the_runtime_exports_only_the_api_and_documented_hooks():
    listing = subprocess.check_output(["nm", "-D", "--defined-only", RUNTIME], text=True)
    names = {line.split()[-1].split("@")[0] for line in listing.splitlines() if " A " not in line}
    documented = (ROOT / "docs" / "dev" / "internals.md").read_text()
    own = ("leakscan_", "__lsan_", "__sanitizer_", "_Zn", "_Zd")
    hooks = {name for name in names if not name.startswith(own)}
    assert "malloc" in hooks and not {name for name in hooks if f"`{name}`" not in documented}
