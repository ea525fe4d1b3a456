"""What the users of LeakSanitizer and Valgrind have: calls, options, harnesses and rules."""
import re
import subprocess
from pathlib import Path

import pytest

from harness import CLEAN, LIB, LINK, PROGRAMS, RUNTIME, build, leaked, run, stacks
from scenario import INCLUDES

MARKER = (77, 1, 0, 0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("sanitizer")


@pytest.fixture(scope="module")
def program(folder):
    return build("sanitizer/interface.c", folder, *INCLUDES)


@pytest.fixture(scope="module")
def excusable(folder):
    return build("sanitizer/excusable.c", folder, *INCLUDES)


def check(argv, options="", cwd=None):
    return run(argv, {"LEAKSCAN_REPORT": 1, "LSAN_OPTIONS": options}, cwd)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_everything_in_the_header_links(compiler, tmp_path):
    include = "#include <sanitizer/lsan_interface.h>\n"
    header = subprocess.check_output([compiler, "-E", "-xc", "-"], input=include, text=True)
    names = set(re.findall(r"\b(__(?:lsan|sanitizer)_\w+) *\(", header))
    names -= {"__lsan_default_options", "__lsan_default_suppressions", "__lsan_is_turned_off"}
    assert len(names) > 30
    source = tmp_path / "all.c"
    source.write_text(f"{include}void *all[] = {{{', '.join(names)}}};\nint main(void) {{}}\n")
    assert run([build(source, tmp_path, compiler=compiler)]).status == 0


def test_the_program_chooses_the_reports_file(program, tmp_path):
    status, printed, errors = check([program, "path"], cwd=tmp_path)
    log = Path(printed.strip())
    assert (status, errors, log.parent) == (23, "", tmp_path)
    assert leaked(log.read_text()) == MARKER and "in show_stack" in log.read_text()


def test_the_program_chooses_the_reports_descriptor(program):
    outcome = check([program, "fd"])
    assert (leaked(outcome.stdout), outcome.stderr) == (MARKER, "")


def test_the_death_callback_runs_only_before_a_failure(program):
    assert check([program, "death"])[:2] == (23, "last words\n")
    assert check([program, "clean"])[:2] == (0, "")
    assert check([program, "death"], "exitcode=0")[:2] == (0, "")


def test_the_program_prints_its_stack(program):
    printed = run([program, "stack"]).stderr
    assert stacks(printed)[0][:3] == ["__sanitizer_print_stack_trace", "show_stack", "main"]
    assert re.search(r"in show_stack \S*interface.c:\d+", printed)


def test_the_program_has_addresses_named(program):
    assert run([program, "describe"]).stdout.splitlines() == [
        f"main {PROGRAMS / 'sanitizer/interface.c'}", "mai", "<some_variable>", str(program)]


def test_frames_take_the_form_that_is_asked_for(program):
    options = "stack_trace_format='[%n|%F|%S|%M|%%]':strip_path_prefix=test/"
    report = check([program], options).stderr
    assert re.search(r"^\[1\|in block\|scenarios/scenario.h:\d+\|\(interface\+0x\w+\).*\|%\]$",
                     report, re.M), report
    assert "unknown % letter" in check([program], "stack_trace_format=%z").stderr


def test_gits_harness_finds_a_token_for_each_leak_and_for_an_incomplete_check(program, tmp_path):
    def tokens(name, more):
        outcome = check([program], f"log_path={tmp_path}/{name}:exitcode=0:{more}")
        assert outcome == (0, "", "")
        return re.findall(r"^DEDUP_TOKEN: (.*)", next(tmp_path.glob(f"{name}.*")).read_text(), re.M)

    assert tokens("leak", "dedup_token_length=3") == ["malloc--block--lose"]
    assert "incomplete check" in tokens("bad", "dedup_token_length=3:suppressions=/nowhere")


def test_a_clean_run_in_leaksanitizers_wording_leaves_nothing(program, tmp_path):
    rules = tmp_path / "rules"
    rules.write_text("leak:lose_marker\nleak:unused\n")
    options = f"lsan_wording=1:suppressions={rules}"
    assert check([program], options) == (0, "", "")
    assert check([program], f"{options}:log_path={tmp_path}/log") == (0, "", "")
    assert list(tmp_path.iterdir()) == [rules]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_options_file_is_found_by_name_however_it_was_saved(program, encoding, tmp_path):
    text = "exitcode=7 # detect_leaks=0\r\n\r\n  # detect_leaks=0\r\nlog_path=%b-log\r\n"
    (tmp_path / "interface.options").write_bytes(text.encode(encoding))
    assert check([program], "include=%b.options", tmp_path) == (7, "", "")
    assert leaked(next(tmp_path.glob("interface-log.*")).read_text()) == MARKER


def test_a_warning_names_the_line_of_an_options_file(program, tmp_path):
    (tmp_path / "options").write_text("# A comment.\nexitcod=7\n")
    assert "options:2: unknown option" in check([program], "include=options", tmp_path).stderr


HIDDEN = {"linked": (["-s", "-Wl,--gc-sections", "-ffunction-sections"], LINK, {}),
          "gold": (["-fuse-ld=gold", "-fno-pie", "-no-pie"], LINK, {}),
          "archive": ([], [f"-L{LIB}", "-l:libleakscan.a"], {}),
          "preloaded": ([], [], {"LD_PRELOAD": RUNTIME})}


@pytest.mark.parametrize("way", HIDDEN)
def test_defaults_with_hidden_visibility_are_found(way, tmp_path):
    flags, link, env = HIDDEN[way]
    status, _, report = run([build("sanitizer/defaults.c", tmp_path, *INCLUDES,
                                   "-fvisibility=hidden", *flags, link=link)],
                            env | {"PATH": LIB.parent / "bin"})
    assert status == 9 and "^lose_known$" in report
    assert "-s" in flags or leaked(report) == MARKER


def test_code_behind_a_feature_test_works_if_only_the_compiler_gets_the_flag(tmp_path):
    compiled = build("sanitizer/guarded.c", tmp_path, *INCLUDES, "-c", "-fsanitize=leak",
                     compiler="clang", link=[], name="guarded.o")
    assert CLEAN in check([build(compiled, tmp_path, compiler="clang")]).stderr


def test_a_sanitizer_behind_leakscan_still_gets_its_calls(tmp_path):
    program = build("sanitizer/guarded.c", tmp_path, *INCLUDES, "-D__has_feature(x)=1",
                    "-fsanitize=leak", link=[])
    assert run([program], {"LD_PRELOAD": RUNTIME}).status == 0


def valgrind_rule(*lines):
    return "\n".join(["{", "rule", "Memcheck:Leak", *lines, "}"])


@pytest.mark.parametrize("rule, excused", [
    ("leak:__strdup", 5), ("leak:GI___strdup", 5), ("leak:__interceptor_strdup", 5),
    ("leak:intercept", 0), ("leak:<unknown module>", 9000),
    (valgrind_rule("fun:malloc", "fun:__strdup"), 5),
    (valgrind_rule("fun:malloc", "...", "fun:grow"), 40),
    (valgrind_rule("fun:malloc", "fun:grow"), 40),
    (valgrind_rule("fun:realloc", "fun:grow"), 340)])
def test_a_rule_excuses_what_it_does_elsewhere(excusable, rule, excused, tmp_path):
    plugin = build("linking/allocating.c", tmp_path, "-shared", "-fPIC", "-DLEAKS", link=[])
    (tmp_path / "rules").write_text(rule)
    report = check([excusable, plugin], "suppressions=rules", tmp_path).stderr
    assert leaked(report)[0] == 9345 - excused, report
