"""What each option does to a run."""
import re
import signal

import pytest

from harness import ROOT, RUNTIME, build, leaked, run, stacks
from scenario import INCLUDES

LOST = 1500  # The three blocks that every_root.c loses.


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build("every_root.c", tmp_path_factory.mktemp("options"), *INCLUDES)


def check(program, options, *arguments, cwd=None, **variables):
    settings = {"LEAKSCAN_REPORT": 1, "LEAKSCAN_OPTIONS": options} | variables
    return run([program, *arguments], settings, cwd)


@pytest.mark.parametrize("options, lost", [
    ("", LOST), ("use_globals=0", LOST + 1), ("use_stacks=0", LOST + 2), ("use_tls=0", LOST + 4),
    ("use_mappings=0", LOST + 8), ("use_mappings=0:use_root_regions=0", LOST + 8 + 16),
    ("use_unaligned=1", LOST - 1000), ("minimal_sections=1", LOST)])
def test_each_kind_of_root_keeps_its_block_until_it_is_switched_off(program, options, lost):
    assert leaked(check(program, options).stderr)[0] == lost


def test_registers_keep_their_blocks_until_they_are_switched_off(tmp_path):
    program = build(ROOT / "test/scenarios/root/frames_above_exit.c", tmp_path, *INCLUDES)
    assert leaked(check(program, "use_registers=0").stderr)[0] > leaked(
        check(program, "").stderr)[0] == 77


@pytest.mark.parametrize("variables, status", [
    ({}, 0), ({"LEAKSCAN_REPORT": 1}, 23), ({"LSAN_OPTIONS": "leak_check_at_exit=1"}, 23),
    ({"LSAN_OPTIONS": "log_path=log"}, 23), ({"LEAKSCAN_OPTIONS": "save=heap.json"}, 23),
    ({"LSAN_OPTIONS": "log_path=log", "LEAKSCAN_REPORT": 0}, 0),
    ({"LSAN_OPTIONS": "detect_leaks=0", "LEAKSCAN_REPORT": 1}, 0),
    ({"LSAN_OPTIONS": "exitcode=0", "LEAKSCAN_REPORT": 1}, 0),
    ({"LSAN_OPTIONS": "exitcode=5", "LEAKSCAN_OPTIONS": "exitcode=6", "LEAKSCAN_REPORT": 1}, 6),
    ({"LSAN_OPTIONS": "abort_on_error=1", "LEAKSCAN_REPORT": 1}, -signal.SIGABRT),
    ({"LEAKSCAN_OPTIONS": "save=absent/heap.json"}, 24)])
def test_what_turns_the_exit_check_on_and_its_status(program, tmp_path, variables, status):
    assert run([program], variables, tmp_path).status == status


def test_a_bad_key_or_value_is_named_and_a_meaningless_key_is_not(program):
    options = "detect_leak=1, max_leaks=x\thandle_segv=0:color=red log_threads=1"
    report = check(program, options).stderr
    warnings = [line for line in report.splitlines() if "warning" in line]
    assert len(warnings) == 3 and leaked(report)[0] == LOST
    assert all(name in line for name, line in zip(["detect_leak", "max_leaks", "color"], warnings))


def test_the_log_gets_the_report(program, tmp_path):
    outcome = check(program, "log_path='a log':log_exe_name=1", cwd=tmp_path)
    (log,) = tmp_path.iterdir()
    assert re.fullmatch(r"a log\.every_root\.\d+", log.name)
    assert (outcome.stderr, leaked(log.read_text())[0]) == ("", LOST)
    assert leaked(check(program, "log_path=stdout").stdout)[0] == LOST


def test_descendants_save_under_their_own_names(program, tmp_path):
    check(program, "save=heap.json:exitcode=0", f"exec {program}", cwd=tmp_path)
    names = sorted(path.name for path in tmp_path.iterdir())
    assert re.fullmatch(r"heap\.json heap\.json\.\d+", " ".join(names))


@pytest.mark.parametrize("options, frames", [("", 30), ("malloc_context_size=5", 5)])
def test_a_long_stack_is_cut_and_shown_as_cut(program, options, frames):
    report = check(program, options + ":symbolize=0").stderr
    record = next(part for part in report.split("\n\n") if "leak of 300" in part)
    assert len(re.findall(r"#\d+ ", record)) == frames and "cut" in record
    assert "descend" not in record


def test_a_deep_enough_limit_gives_the_whole_stack(program):
    report = check(program, "malloc_context_size=100").stderr
    assert max(names.count("descend") for names in stacks(report)) == 41 and "cut" not in report


def test_options_that_shape_the_text(program):
    assert leaked(check(program, "max_leaks=1").stderr)[:2] == (1000, 1)
    assert re.search(r"0x\w+ \(200 bytes\)", check(program, "report_objects=1").stderr)
    assert " every_root.c:" in check(program, "strip_path_prefix=/programs/").stderr
    assert "\x1b[" in check(program, "color=always").stderr
    assert "SUMMARY" not in check(program, "print_summary=0").stderr
    assert check(program, "lsan_wording=1").stderr.endswith(
        f"SUMMARY: LeakSanitizer: {LOST} byte(s) leaked in 3 allocation(s).\n")


def test_without_the_command_frames_still_have_names_and_build_ids(program):
    status, _, report = check(program, "command=/absent")
    assert status == 23
    assert re.search(r"in keep_unaligned \(.*every_root\+0x\w+\) \(BuildId: \w+\)", report)


def test_the_reference_page_is_what_help_prints():
    table = run(["true"], {"LD_PRELOAD": RUNTIME, "LEAKSCAN_OPTIONS": "help=1"}).stderr
    assert table.count("\n") > 30 and table in (ROOT / "docs" / "options.md").read_text()
