"""`leakscan run`: the program runs as it does alone, and the status tells what was found."""
import contextlib
import json
import os
import pty
import re
import select
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import BASE_ENV, CLEAN, COMMAND, RUNTIME, build, leaked, leakscan, run

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="changes the user")


@pytest.fixture(scope="module", name="subject")
def built_subject(tmp_path_factory):
    return build("run/subject.c", tmp_path_factory.mktemp("subject"), link=[])


def script(path, text, mode=0o755):
    path.write_bytes(text.encode())
    path.chmod(mode)
    return path


@pytest.mark.parametrize("actions, status", [
    ("", 0), ("leak", 23), ("exit 3", 3), ("leak exit 3", 3), ("exit 23", 23),
    ("incomplete", 24), ("leak incomplete", 24), ("leak incomplete exit 3", 3),
    ("raw-exit 0", 24), ("raw-exit 5", 5), ("raise 15", -15), ("raise 6", -6), ("raise 9", -9)])
def test_status(subject, actions, status):
    outcome = leakscan("run", "--", subject, *actions.split())
    assert outcome.status == status
    if actions.startswith(("raw-exit", "raise")):
        assert "no check was made" in outcome.stderr and CLEAN not in outcome.stderr
    else:
        assert leaked(outcome.stderr) == ((48, 1, 0, 0) if "leak" in actions else (0, 0, 0, 0))


@pytest.mark.parametrize("env, status", [
    ({"LEAKSCAN_OPTIONS": "exitcode=0"}, 0), ({"LSAN_OPTIONS": "exitcode=42"}, 42),
    ({"LSAN_OPTIONS": "detect_leaks=0"}, 0), ({"LEAKSCAN_REPORT": "0"}, 0)])
def test_options_of_the_environment_decide_the_status(subject, env, status):
    assert leakscan("run", subject, "leak", env=env).status == status
    assert leakscan("run", subject, "spawn", subject, "leak", env=env).status == status


def test_a_leaking_descendant_keeps_its_status_but_fails_the_run(subject):
    outcome = leakscan("run", subject, "spawn", subject, "spawn", subject, "leak")
    assert (outcome.status, outcome.stdout) == (23, "child 0\nchild 0\n")
    assert re.search(r"1 descendant process\(es\) leaked: subject \(\d+\)\n$", outcome.stderr)


def test_a_clean_descendant_is_silent(subject):
    outcome = leakscan("run", "sh", "-c", f'echo "[$({subject} 2>&1)]"')
    assert outcome == (0, "[]\n", CLEAN + "\n")


@pytest.mark.parametrize("subcommand", ["run", "suite"])
@pytest.mark.parametrize("how", ["no-file-size", "no-sockets", "all-closed", "all-open",
                                 pytest.param("chroot", marks=needs_root)])
def test_a_confined_descendant_is_heard(subject, tmp_path, subcommand, how):
    # Through a pipe, which no file size limit applies to.
    words = [COMMAND, subcommand, subject, "spawn", subject, "confine", how, "leak"]
    outcome = subprocess.run(words, capture_output=True, text=True, cwd=tmp_path, env=BASE_ENV,
                             check=False)
    assert (outcome.returncode, outcome.stdout) == (23, "child 0\n"), outcome.stderr
    assert (subcommand, how) == ("run", "all-closed") or "subject.c:" in outcome.stderr


@pytest.mark.parametrize("subcommand", ["run", "suite"])
def test_the_command_itself_needs_no_file_size(subject, subcommand):
    job = f"(ulimit -f 0; {COMMAND} {subcommand} {subject} spawn {subject} leak; echo $?)"
    text = run(["sh", "-c", f"{job} 2>&1 | cat"]).stdout
    assert leaked(text) == (48, 1, 0, 0) and text.endswith("\n23\n")


@pytest.mark.parametrize("variable", ["LEAKSCAN_OPTIONS", "LSAN_OPTIONS"])
def test_a_relative_log_path_holds_in_another_folder(subject, tmp_path, variable):
    (tmp_path / "elsewhere").mkdir()
    leakscan("run", "sh", "-c", f"cd elsewhere; {subject} leak; true", cwd=tmp_path,
             env={variable: "log_path=log"})
    assert sum(leaked(path.read_text())[0] for path in tmp_path.glob("log.*")) == 48


def test_every_file_of_suppressions_applies(subject, tmp_path):
    flags = [f"--suppressions={script(tmp_path / f'{name} rules', f'leak:{name}')}"
             for name in ("absent", "leak_here", "leak_there")]
    assert leakscan("run", *flags[:2], subject, "leak", "other-leak").status == 23
    assert leakscan("run", *flags, subject, "leak", "other-leak").status == 0


def test_plain_malloc_and_options_reach_the_program(subject):
    outcome = leakscan("run", "--plain-malloc", "--options", "exitcode=7", subject, "leak",
                       "getenv", "PYTHONMALLOC", "getenv", "G_DEBUG",
                       env={"G_DEBUG": "fatal-warnings"})
    assert outcome[:2] == (7, "malloc\nfatal-warnings,gc-friendly\n")


@pytest.fixture(scope="module", name="static")
def built_static(tmp_path_factory):
    return build("run/subject.c", tmp_path_factory.mktemp("static"), "-static", link=[], name="st")


@pytest.mark.parametrize("starter", ["sh", "bash", "make"])
@pytest.mark.parametrize("command, news", [
    ("{static} leak", r"being static.*: st \("), ("env -i {subject}", r"LD_PRELOAD: subject \("),
    ("{subject} raise 9", r"a signal.*: subject \("), ("{subject} raw-exit 0", "raw exit: subject"),
    ("{subject}", None), ("env /no/such/program", None)])
def test_a_descendant_without_a_check_is_named(subject, static, tmp_path, starter, command, news):
    command = command.format(subject=subject, static=static)
    (tmp_path / "Makefile").write_text(f"all:\n\t-{command}\n")
    words = [] if starter == "make" else ["-c", f"{command}; (true); true"]
    outcome = leakscan("run", starter, *words, cwd=tmp_path, env={"LSAN_OPTIONS": "exitcode=0"})
    lines = re.findall(r"\d+ descendant process\(es\) (?!leaked).*", outcome.stderr)
    assert outcome.status == 0 and len(lines) == bool(news), outcome.stderr
    assert not news or re.match(f"1 .*went unchecked.*{news}", lines[0])


def test_a_descendant_that_outlives_the_program_is_named(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    outcome = leakscan("run", "sh", "-c", "sh -c 'echo >pipe; kill -STOP $$' & read x <pipe; "
                       "echo $!", cwd=tmp_path)
    os.kill(int(outcome.stdout), signal.SIGKILL)
    assert outcome.status == 0
    assert re.search(rf"outlived the program.*sh \({int(outcome.stdout)}\)", outcome.stderr)


def test_runs_nest(subject):
    outcome = leakscan("run", subject, "spawn", COMMAND, "run", subject, "getenv", "LD_PRELOAD",
                       "leak")
    assert (outcome.status, outcome.stdout) == (23, f"{RUNTIME}\nchild 23\n")
    assert leaked(outcome.stderr) == (48, 1, 0, 0)
    assert leakscan("run", COMMAND, "run", subject).status == 0


def test_an_inner_run_leaves_the_outer_one_its_file(subject, tmp_path):
    leakscan("run", "--save", tmp_path / "s", subject, "spawn", COMMAND, "run", subject, "leak")
    leaks = {path.name: leaked(leakscan("report", path).stdout)[0] for path in tmp_path.iterdir()}
    assert leaks.pop("s") == 0 and sorted(leaks.values()) == [0, 48]


@needs_root
def test_a_descendant_without_privileges_is_heard(subject):
    assert leakscan("run", subject, "spawn", subject, "drop", "leak").status == 23
    assert "no check was made" not in leakscan("run", subject, "drop").stderr


def test_the_mailbox_is_secret_and_removed():
    shell = 'f=${LEAKSCAN_RUN#*:}; echo "$f"; stat -c %a "${f%/*}" "$f"'
    path, *modes = leakscan("run", "sh", "-c", shell).stdout.split()
    assert modes == ["711", "666"] and len(Path(path).name) == 32
    assert not Path(path).parent.exists()


def test_arguments_and_streams_pass_through(subject):
    outcome = subprocess.run([COMMAND, "run", subject, "cat", "echo", "--help", "", "a b", "--"],
                             input=b"in\0put", capture_output=True, env=BASE_ENV, check=True)
    assert outcome.stdout == b"in\0put[--help][][a b][--]"


def test_the_program_inherits_no_descriptor_of_the_command():
    listing = ["ls", "/proc/self/fd"]
    assert leakscan("run", *listing).stdout == run(listing, env={"LD_PRELOAD": RUNTIME,
                                                                 "LEAKSCAN_REPORT": 1}).stdout


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGCHLD, signal.SIGPIPE])
def test_ignored_signals_stay_ignored_and_others_do_not_become_so(subject, number):
    words = [COMMAND, "run", subject, "ignores", int(number), "exit", 3]
    assert run(["env", f"--ignore-signal={number}", *words])[:2] == (3, "1\n")
    assert run(["env", f"--default-signal={number}", *words])[:2] == (3, "0\n")


def test_the_runtime_goes_before_other_preloads(subject):
    outcome = leakscan("run", subject, "getenv", "LD_PRELOAD", env={"LD_PRELOAD": "libm.so.6"})
    assert outcome[:2] == (0, f"{RUNTIME}:libm.so.6\n")


@pytest.mark.parametrize("name", ["moved", "with space", "with:colon", "$LIB"])
def test_an_installation_works_from_any_folder(subject, tmp_path, name):
    for source in (COMMAND, RUNTIME):
        folder = tmp_path / name / source.parent.name
        folder.mkdir(parents=True)
        shutil.copy(source, folder)
    (tmp_path / "link").symlink_to(tmp_path / name / "bin" / "leakscan")
    outcome = run([tmp_path / "link", "run", subject, "leak"])
    assert outcome.status == 23 and "subject.c:" in outcome.stderr


def test_a_missing_runtime_is_named(subject, tmp_path):
    outcome = run([shutil.copy(COMMAND, tmp_path), "run", subject, "echo", "ran"])
    assert outcome[:2] == (24, "") and "libleakscan.so.1" in outcome.stderr


@pytest.mark.parametrize("name", ["plain.json", "a b:c,d.json", "it's here.json", 'a "b".json'])
def test_save_is_relative_to_where_the_run_began(subject, tmp_path, name):
    outcome = leakscan("run", "--save", name, "--profile", subject, "chdir", "/", "leak",
                       cwd=tmp_path, env={"LEAKSCAN_OPTIONS": "save=overridden:exitcode=9"})
    assert outcome.status == 9 and os.listdir(tmp_path) == [name]
    assert json.loads((tmp_path / name).read_text())["profiled"]


@pytest.mark.parametrize("option, file, cause", [
    ("--baseline", "missing", "No such file"), ("--baseline", "bad", "not a leakscan snapshot"),
    ("--suppressions", "missing", "No such file"), ("--suppressions", "bad", "bad:2:"),
    ("--suppressions", "pipe", "pipe"), ("--save", "missing/a.json", "No such file"),
    ("--save", "bad/a.json", "Not a directory"), ("--save", ".", "Is a directory"),
    ("--save", "both ' and \"", "both kinds of quote")])
def test_a_bad_file_stops_the_run_before_it_starts(subject, tmp_path, option, file, cause):
    (tmp_path / "bad").write_text("leak:fine\nnonsense\n")
    os.mkfifo(tmp_path / "pipe")
    outcome = leakscan("run", option, file, subject, "echo", "ran", cwd=tmp_path)
    assert outcome[:2] == (2, "") and cause in outcome.stderr


@pytest.mark.parametrize("option", ["--baseline", "--suppressions"])
@pytest.mark.parametrize("known, new", [("leak", "other-leak"), ("other-leak", "leak")])
def test_known_leaks_pass_and_new_ones_do_not(subject, tmp_path, option, known, new):
    file = tmp_path / "known"
    assert leakscan("run", "--save", file, subject, known).status == 23
    if option == "--suppressions":
        file.write_text(leakscan("report", file, "--format", "suppressions").stdout)
    assert leakscan("run", option, file, subject, known).status == 0
    outcome = leakscan("run", option, file, subject, known, new)
    assert (outcome.status, leaked(outcome.stderr)) == (23, (48 if new == "leak" else 14, 1, 0, 0))


def test_a_stripped_program_is_named_later_and_can_still_be_suppressed(subject, tmp_path):
    stripped, debug, saved = tmp_path / "stripped", tmp_path / "debug", tmp_path / "saved.json"
    debug.mkdir()
    subprocess.run(["objcopy", "--only-keep-debug", subject, debug / "any-name"], check=True)
    subprocess.run(["strip", subject, "-o", stripped], check=True)
    assert "leak_here" not in leakscan("run", "--save", saved, stripped, "leak").stderr
    assert "in leak_here " in leakscan("report", saved, "--debug-dir", debug).stdout
    rules = tmp_path / "rules"
    leakscan("report", saved, "--debug-dir", debug, "--format", "suppressions", "-o", rules)
    assert leakscan("run", "--suppressions", rules, stripped, "leak").status == 0


def test_what_cannot_be_started_gets_a_shells_status(tmp_path):
    script(tmp_path / "unexecutable", "true\n", 0o644)
    script(tmp_path / "binary", "\x01\0\0\0\n")
    script(tmp_path / "orphan", "#!/no/such/interpreter\n")
    for name, status, cause in [
            ("absent", 127, "command not found"), ("./absent", 127, "No such file"),
            ("", 127, "command not found"), ("./orphan", 127, "interpreter"),
            ("unexecutable", 126, "Permission denied"), ("/", 126, "Is a directory"),
            ("./binary", 126, "Exec format error")]:
        outcome = leakscan("run", name, cwd=tmp_path, env={"PATH": tmp_path})
        assert outcome.status == status and cause in outcome.stderr, name


def test_a_script_without_an_interpreter_line_goes_to_the_shell(tmp_path):
    outcome = leakscan("run", script(tmp_path / "bare", 'echo "$1"; exit 7\n'), "word")
    assert outcome[:2] == (7, "word\n")


def test_a_static_program_runs_but_is_not_called_clean(static, tmp_path):
    outcome = leakscan("run", static, "leak", "echo", "ran")
    assert outcome[:2] == (24, "[ran]") and "it is statically linked" in outcome.stderr
    assert leakscan("run", static, "exit", 3).status == 3
    outcome = leakscan("run", script(tmp_path / "script", f"#! {static} leak\n"))
    assert outcome.status == 24 and f"interpreter {static} is statically" in outcome.stderr


@pytest.mark.parametrize("env", [
    {"LEAKSCAN_REPORT": "0"}, {"LEAKSCAN_REPORT": "off"}, {"LSAN_OPTIONS": "detect_leaks=0"},
    {"LEAKSCAN_OPTIONS": "leak_check_at_exit=false"}])
def test_no_check_is_missed_once_checks_are_off(subject, static, env):
    assert leakscan("run", static, "leak", env=env) == (0, "", "")
    assert leakscan("run", subject, "raw-exit", 0, env=env) == (0, "", "")


def test_a_program_may_turn_the_check_off_itself(tmp_path):
    source = script(tmp_path / "off.c", 'const char *__lsan_default_options(void) '
                    '{ return "detect_leaks=0"; }')
    program = build("run/subject.c", tmp_path, source, "-rdynamic", link=[])
    assert leakscan("run", program, "raw-exit", 0) == (0, "", "")


def test_another_architecture_is_named(subject, tmp_path):
    image = bytearray(subject.read_bytes())
    image[18:20] = (0x7fff).to_bytes(2, "little")
    foreign = script(tmp_path / "foreign", "")
    foreign.write_bytes(image)
    outcome = leakscan("run", foreign)
    assert outcome.status == 126 and "another architecture" in outcome.stderr


@needs_root
def test_a_set_uid_program_is_not_called_clean(subject, tmp_path):
    if os.statvfs(tmp_path).f_flag & os.ST_NOSUID or "NoNewPrivs:\t1" in Path(
            "/proc/self/status").read_text():
        pytest.skip("set-uid has no effect here")
    copy = shutil.copy(subject, tmp_path)
    os.chown(copy, 65534, 65534)
    os.chmod(copy, 0o4755)
    outcome = leakscan("run", copy, "leak")
    assert outcome.status == 24 and "it is set-uid" in outcome.stderr


class Terminal:
    """A program in the foreground of a terminal of its own."""

    def __init__(self, *words):
        self.fd, follower = pty.openpty()
        self.process = subprocess.Popen(["setsid", "--ctty", *words],
                                        stdin=follower, stdout=follower, stderr=follower,
                                        env=BASE_ENV)
        os.close(follower)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)

    def line(self, word):
        text = b""
        while not (word.encode() in text and text.endswith(b"\n")):
            assert select.select([self.fd], [], [], 30)[0], text
            text += os.read(self.fd, 1)
        return text[text.index(word.encode()):].decode().strip()


@pytest.fixture(name="terminal")
def open_terminal(subject):
    terminal = Terminal(COMMAND, "run", subject, "count")
    terminal.program = os.pidfd_open(int(terminal.line("ready").split()[1]))
    yield terminal
    terminal.close()
    os.close(terminal.program)


def test_each_signal_arrives_once(terminal):
    for _ in range(5):
        # While the command is stopped, a copy that it passes on cannot merge with the original.
        terminal.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, terminal.process.pid, os.WSTOPPED)
        os.write(terminal.fd, b"\x03")
        terminal.line("got")
        terminal.process.send_signal(signal.SIGCONT)
    terminal.process.terminate()
    assert terminal.line("interrupts") == "interrupts 5"
    assert terminal.process.wait(30) == 0


@pytest.mark.parametrize("program", ["sh -c 'kill -STOP $$; exit 7'",
                                     "sh -c 'kill -TSTP $$; exit 7'",
                                     "bash --norc -ic 'suspend; exit 7'"])
def test_a_program_that_stops_itself_gives_the_terminal_back(program):
    job = f"{COMMAND} run {program}; echo stopped $?; fg >/dev/null; echo ended $?"
    with contextlib.closing(Terminal("bash", "--norc", "-ic", job)) as shell:
        assert int(shell.line("stopped").split()[1]) - 128 in (signal.SIGSTOP, signal.SIGTSTP)
        assert shell.line("ended") == "ended 7"


def test_a_signal_to_the_command_reaches_the_program(terminal):
    terminal.process.send_signal(signal.SIGINT)
    assert terminal.line("got") == "got"
    terminal.process.send_signal(signal.SIGUSR1)
    assert terminal.process.wait(30) == -signal.SIGUSR1


def test_killing_the_command_kills_the_program(terminal):
    verdicts = Path(f"/proc/{terminal.process.pid}/fd/3").resolve()
    terminal.process.kill()
    assert select.select([terminal.program], [], [], 30)[0]
    verdicts.unlink()
    verdicts.parent.rmdir()
