"""Names, suppressions and baselines in a running program."""
import re
import shutil

import pytest

from harness import CLEAN, COMMAND, PROGRAMS, RUNTIME, build, leaked, leakscan, run, stacks
from scenario import INCLUDES
from trials import script

SOURCE = "naming/history.c"
CONFIG_BYTES = len("app.conf") + 1


def check(program, options="", runtime=RUNTIME):
    return run([program], env={"LD_PRELOAD": runtime, "LEAKSCAN_REPORT": 1,
                               "LEAKSCAN_OPTIONS": options})


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(SOURCE, tmp_path_factory.mktemp("old"), "-O0", link=[])


@pytest.fixture(scope="module")
def baseline(program):
    path = program.parent / "known.json"
    assert check(program, f"save={path}").status == 23
    return f"baseline={path}"


def rebuilt(folder, *flags, **settings):
    """Built from another checkout, with every line moved."""
    return build(shutil.copy(PROGRAMS / SOURCE, folder), folder, "-DMOVED", *flags, link=[],
                 **settings)


def test_inlined_functions_are_named(tmp_path):
    report = check(build("naming/inlined.c", tmp_path, link=[])).stderr
    assert stacks(report)[0][:5] == ["malloc", "innermost", "middle", "outer", "main"]
    assert f"in innermost {PROGRAMS}/naming/inlined.c:" in report


@pytest.mark.parametrize("rules", [
    b"leak:read_config\n",
    b"\xef\xbb\xbf# old\r\n\r\n  leak:^strdup$",
    "leak:read_*\r\n".encode("utf-16"),
    b"{\n config\n Memcheck:Leak\n fun:malloc\n fun:strdup\n fun:read_config\n fun:main\n}\n",
])
def test_a_suppression_excuses_just_its_leak(tmp_path, program, rules):
    (tmp_path / "rules").write_bytes(rules)
    outcome = check(program, f"suppressions={tmp_path / 'rules'}")
    assert (outcome.status, leaked(outcome.stderr)) == (23, (96, 3, 0, 0))
    assert f"      1 {CONFIG_BYTES:10} " in outcome.stderr


@pytest.mark.parametrize("source", ["naming/valgrind_names.cpp", "naming/local_types.cpp"])
def test_the_rules_that_valgrind_writes_excuse_the_same_leaks(tmp_path, source):
    program = build(source, tmp_path, link=[])
    log = run(["valgrind", "-q", "--leak-check=full", "--gen-suppressions=all", program]).stderr
    (tmp_path / "rules").write_text("".join(re.findall(r"^{.*?^}\n", log, re.M | re.S)))
    assert check(program).status == 23
    assert check(program, f"suppressions={tmp_path / 'rules'}").status == 0


def test_rules_that_never_matched_are_named(tmp_path, program):
    (tmp_path / "rules").write_text("leak:history.c\nleak:absent\n")
    outcome = check(program, f"suppressions={tmp_path / 'rules'}")
    assert outcome.status == 0 and CLEAN in outcome.stderr
    assert f"never matched:\n  {tmp_path / 'rules'}:2: absent\n" in outcome.stderr


def test_a_bad_rule_is_named_with_its_line(tmp_path, program):
    (tmp_path / "rules").write_text("leak:a\nlaek:b\n")
    outcome = check(program, f"suppressions={tmp_path / 'rules'}")
    assert outcome.status == 24 and f"{tmp_path / 'rules'}:2: expected" in outcome.stderr


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O0"), ("gcc", "-O2"), ("gcc", "-O3 -flto"), ("gcc", "-O2 -g0"), ("clang", "-O2")])
def test_a_baseline_survives_a_rebuild(tmp_path, baseline, compiler, flags):
    outcome = check(rebuilt(tmp_path, *flags.split(), compiler=compiler), baseline)
    assert outcome.status == 0 and CLEAN in outcome.stderr
    assert f"not shown: {96 + CONFIG_BYTES} byte(s) in 4 allocation(s)" in outcome.stderr


def test_a_new_leak_through_a_known_wrapper_is_reported_alone(tmp_path, baseline):
    outcome = check(rebuilt(tmp_path, "-DFEATURE", "-DROWS=2"), baseline)
    assert (outcome.status, leaked(outcome.stderr)) == (23, (32, 1, 0, 0))
    assert "new_feature" in stacks(outcome.stderr)[0]


def test_more_blocks_than_known_give_the_excess(tmp_path, baseline):
    outcome = check(rebuilt(tmp_path, "-DROWS=5"), baseline)
    assert (outcome.status, leaked(outcome.stderr)) == (23, (64, 2, 0, 0))


def test_a_fixed_leak_is_mentioned(tmp_path, baseline):
    outcome = check(rebuilt(tmp_path, "-DFIXED"), baseline)
    assert outcome.status == 0
    assert f"{CONFIG_BYTES} byte(s) in 1 object(s) from read_config" in outcome.stderr


def test_a_merged_baseline_does_not_call_another_programs_leaks_fixed(tmp_path, program):
    other = build("naming/inlined.c", tmp_path, link=[])
    for name, each in ("a", program), ("b", other):
        check(each, f"save={tmp_path / name}")
    leakscan("merge", "a", "b", "-o", "all", cwd=tmp_path)
    outcome = check(rebuilt(tmp_path, "-DFIXED"), f"baseline={tmp_path / 'all'}")
    assert outcome.status == 0 and "innermost" not in outcome.stderr
    assert f"or left to its other processes: {CONFIG_BYTES} byte(s)" in outcome.stderr


def test_a_damaged_baseline_excuses_nothing(tmp_path, program):
    (tmp_path / "known.json").write_text('{"format": "leakscan-snapshot", "version": 1, "sta')
    outcome = check(program, f"baseline={tmp_path / 'known.json'}")
    assert (outcome.status, leaked(outcome.stderr)[1]) == (24, 4)
    assert str(tmp_path / "known.json") in outcome.stderr


@pytest.mark.parametrize("arguments", [[], ["with a thread"]])
def test_a_suppressed_stack_is_named_once(tmp_path, arguments):
    (tmp_path / "rules").write_text("leak:known_leak\n")
    script(tmp_path / "command", f'echo >>{tmp_path}/starts; exec {COMMAND} "$@"')
    outcome = run([build("naming/repeated.c", tmp_path, *INCLUDES), *arguments], cwd=tmp_path,
                  env={"LEAKSCAN_OPTIONS": "suppressions=rules:command=command"})
    assert (outcome.status, leaked(outcome.stderr)) == (0, (77, 1, 0, 0))
    assert "lose_marker" in outcome.stderr
    assert (tmp_path / "starts").read_text() == "\n\n"
