"""Whatever fails, the program goes on, and the user gets the right answer or 24 and the cause."""
import json
import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BASE_ENV, CLEAN, RUNTIME, build, leaked, leakscan, run
from trials import (MARKER, SEED, SOAK, assert_explained, assert_right, attempt, build_trial,
                    checking, in_own_mounts, processes_in, script, system_call, wait_until)

WAYS = ["", "stop=signals", "subprocesses=0"]
KERNEL = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
# By systemd's @system-service without @privileged, in its old versions too.
KILLED_BY_SERVICE_MANAGERS = ["ptrace", "mincore", "capset", "close_range", "pidfd_open",
                              "pidfd_getfd", "open_tree"]
# docs/dev/trials.md promises that a check under each setting makes none of these calls.
CALLS_AVOIDED = {
    "stop=signals": "ptrace",
    "subprocesses=0": "ptrace clone clone3 execve wait4 socketpair close_range kill prctl"}


@pytest.fixture(scope="module", name="patient")
def built_patient(tmp_path_factory):
    return build_trial("patient.c", tmp_path_factory.mktemp("patient"))


@pytest.fixture(name="trial")
def patient_in_folder(patient, tmp_path):
    def trial(actions, options="", before=()):
        return attempt([*before, patient, *actions.split()], tmp_path, options)
    return trial


def assert_right_or_out_of_memory(outcome):
    assert re.fullmatch(r"(check -?1\n)?ok\n", outcome.stdout), outcome
    assert outcome.status in (23, 24) and CLEAN not in outcome.stderr, outcome
    assert set(re.findall(r"leak of (\d+) byte", outcome.stderr)) <= {"77"}, outcome.stderr
    if outcome.status == 24 or "-1" in outcome.stdout:
        assert "memory" in outcome.stderr.replace("memory leaks", "")
    else:
        assert_right(outcome)


@pytest.mark.parametrize("options", ["", "subprocesses=0", "save=out.json:profile=1",
                                     "suppressions=rules:baseline=known.json"])
def test_each_request_for_memory_fails_in_turn(trial, tmp_path, options):
    # The command is slow to read the C library's debug information, and the first case has it.
    quick = "symbolize=0:" * ("profile" in options and not SOAK)
    (tmp_path / "rules").write_text("leak:nothing_of_the_kind\n")
    trial("", "save=known.json")
    statuses = []
    # Some failures are made up for, so it takes many right answers to be past the last request.
    while statuses[-12:] != [23] * 12 or 24 not in statuses:
        assert len(statuses) < 200
        outcome = trial("list=50000 thread leak check",
                        f"{quick}{options}:fail_memory_request={len(statuses) + 1}")
        assert_right_or_out_of_memory(outcome)
        statuses.append(outcome.status if "-1" not in outcome.stdout else 0)


def test_a_limit_on_addresses(trial):
    outcomes = [trial(f"list=50000 thread leak addresses={spare} check", "symbolize=0")
                for spare in [*range(0, 20000, 100 if SOAK else 1300), 200000]]
    for outcome in outcomes:
        assert_right_or_out_of_memory(outcome)
    assert (outcomes[0].status, outcomes[-1].status) == (24, 23)


@pytest.mark.parametrize("threads", ["", "thread"])
def test_without_proc(trial, threads):
    hidden = in_own_mounts("mount -t tmpfs none /proc")
    assert_explained(trial(f"{threads} leak check", before=hidden), "/proc")
    assert_explained(trial(f"{threads} leak chroot=. check", "keep_proc=0"), "/proc")


@pytest.mark.parametrize("options", [*WAYS, "listen=1"])
@pytest.mark.parametrize("actions",
                         ["thread leak chroot=. drop check", "chroot=. fork thread leak"])
def test_in_an_empty_chroot(trial, actions, options):
    assert_right(trial(actions, options))


def test_in_a_chroot_that_has_only_proc(trial):
    prepared = in_own_mounts("mkdir proc && mount --bind /proc proc")
    assert_right(trial("thread leak chroot=. check", before=prepared))


@pytest.mark.parametrize("actions", ["namespace fork leak check", "leak namespace check fork"])
def test_in_a_process_namespace_that_has_no_proc_of_its_own(trial, actions):
    assert_right(trial(actions))


def test_threads_cannot_be_found_in_another_namespaces_proc(trial):
    assert_explained(trial("namespace fork thread leak"), "another process namespace")


def test_a_child_made_without_the_fork_handlers(trial):
    assert_right(trial("fork=bare thread leak check"))
    status, output, report = trial("thread fork=bare check")
    assert (status, output) == (0, "check -1\nok\n") and "among threads" in report


@pytest.mark.parametrize("options", WAYS)
@pytest.mark.parametrize("obstacle", ["drop", "drop=0"])
def test_after_dropping_privileges(trial, obstacle, options):
    assert_right(trial(f"thread leak {obstacle} check", options))


def test_no_free_descriptors(trial):
    outcome = trial("thread leak descriptors=20 check")
    assert_right(outcome)
    assert "patient.c:" in outcome.stderr
    assert_explained(trial("thread leak descriptors=20", "subprocesses=0"), "Too many open files")
    assert_explained(trial("thread leak descriptors=0"), "Too many open files")


@pytest.mark.parametrize("call", [
    "ptrace", "clone", "execve", "prctl", "socketpair", "close_range", "ioctl", "mincore",
    "pread64", "madvise", "getppid", "sched_getaffinity", "sched_yield", "readlinkat"])
def test_a_filter_fails_a_call(trial, call):
    assert_right(trial(f"list=1000 thread leak refuse={system_call(call)} check"))


@pytest.mark.parametrize("call", ["getdents64", "openat", "read"])
def test_a_filter_fails_a_call_that_is_needed(trial, call):
    assert_explained(trial(f"thread leak refuse={system_call(call)} check"), "not permitted")


@pytest.mark.parametrize("options", CALLS_AVOIDED)
def test_settings_for_filters_that_kill(trial, options):
    filters = " ".join(f"kill-on={system_call(call)}" for call in CALLS_AVOIDED[options].split())
    assert_right(trial(f"thread leak {filters} check", options))


def test_no_thread_is_started_for_a_closed_pipe_without_subprocesses(patient):
    result = subprocess.run([patient, "leak", f"kill-on={system_call('clone')}", "close-errors"],
                            env=checking("subprocesses=0"), capture_output=True, check=False)
    assert (result.returncode, result.stdout) == (23, b"ok\n")


@pytest.mark.skipif(KERNEL < (5, 16), reason="a core dump ends all that share the memory")
def test_a_filter_that_kills_the_task(trial):
    assert_right(trial(f"thread leak kill-on={system_call('ptrace')} check"))
    assert_explained(trial(f"leak kill-on={system_call('getppid')}"), "system call filter")


@pytest.mark.parametrize("options", [*WAYS, "listen=1", "profile=1:save=out"])
@pytest.mark.parametrize("user", ["", "drop"])
def test_calls_that_service_managers_kill_are_not_made(trial, user, options):
    filters = " ".join(f"kill-on={system_call(call)}" for call in KILLED_BY_SERVICE_MANAGERS)
    outcome = trial(f"{filters} {user} list=3000 fork thread leak check",
                    options.replace(":save=out", "") if user else options)
    assert_right(outcome)


@pytest.mark.parametrize("option", ["save", "log_path"])
@pytest.mark.parametrize("mounting, cause", [("ro", "Read-only"), ("size=4k", "No space")])
def test_a_disk_that_takes_nothing(trial, option, mounting, cause):
    disk = in_own_mounts(f"mkdir disk && mount -t tmpfs -o {mounting} none disk && "
                         "{ head -c 4096 /dev/zero >disk/filler; true; } 2>/dev/null")
    outcome = trial("leak", f"{option}=disk/out", disk)
    assert_explained(outcome, cause)
    assert leaked(outcome.stderr) == MARKER


@pytest.mark.parametrize("options", WAYS)
def test_a_snapshot_that_is_cut_short_spares_the_old_one(trial, tmp_path, options):
    (tmp_path / "out").write_text("old")
    assert_explained(trial("leak file-size=1500", f"save=out:symbolize=0:{options}"), "too large")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("options", WAYS)
@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/fd/1"])
def test_a_snapshot_goes_to_a_descriptor_of_the_program(trial, path, options):
    outcome = trial("thread leak", f"save={path}:{options}")
    assert outcome.status == 23 and json.loads(outcome.stdout.removeprefix("ok\n"))


@pytest.mark.parametrize("options", WAYS)
@pytest.mark.parametrize("obstacle, status", [("", 23), ("addresses=0", 24)])
def test_a_closed_pipe_for_the_report(patient, obstacle, status, options):
    reader, writer = os.pipe()
    os.close(reader)
    env = checking(options)
    result = subprocess.run([patient, "thread", "leak", *obstacle.split(), "check"], env=env,
                            stdout=subprocess.PIPE, stderr=writer, timeout=60, check=False)
    os.close(writer)
    assert result.returncode == status and result.stdout.endswith(b"ok\n")


@pytest.mark.parametrize("body, cause", [
    (None, "No such file"), ("kill -9 $$", "signal 9"), ("exit 5", "status 5"),
    ("exec sleep 1000", "in time"), ("sleep 1000", "in time"), ("echo nonsense", "because")])
def test_the_naming_command_fails(trial, tmp_path, body, cause):
    if body:
        script(tmp_path / "command", body)
    options = f"command=command:command_timeout_ms={200 if cause == 'in time' else 60000}"
    outcome = trial("thread leak check", options)
    assert_right(outcome)
    assert cause in outcome.stderr and " in leak " in outcome.stderr
    (tmp_path / "rules").write_text("leak:patient.c\n")
    assert_explained(trial("leak", f"{options}:suppressions=rules"), cause)


@pytest.mark.parametrize("replacement", ["", "other"])
def test_the_binary_is_deleted_or_replaced(patient, tmp_path, replacement):
    build("demo.c", tmp_path, name="other")
    outcome = attempt([shutil.copy(patient, tmp_path), "list=10", "thread", "leak",
                       f"replace={replacement}", "check"], tmp_path)
    assert_right(outcome)
    assert "demo.c" not in outcome.stderr


def start_checking(patient, folder, options):
    with open(folder / "output", "w", encoding="ascii") as output:
        process = subprocess.Popen(
            [patient, "list=200000", "thread", "leak", "check-for-ever"], cwd=folder,
            env=BASE_ENV | {"LEAKSCAN_OPTIONS": options}, stdout=output, stderr=subprocess.DEVNULL)
    wait_until(lambda: "check" in (folder / "output").read_text())
    return process


@pytest.mark.parametrize("options", ["", "mark_in_copy=0", "stop=signals:mark_in_copy=0"])
def test_the_program_is_killed_in_a_check(patient, tmp_path, options):
    chance = random.Random(SEED)
    for _ in range(50 if SOAK else 2):
        process = start_checking(patient, tmp_path, options)
        time.sleep(chance.uniform(0, 0.05))
        process.kill()
        assert process.wait(60) == -signal.SIGKILL
        wait_until(lambda: not processes_in(tmp_path))


@pytest.mark.parametrize("options", ["", "mark_in_copy=0", "stop=signals:mark_in_copy=0"])
def test_the_checking_processes_are_killed(patient, tmp_path, options):
    def answers():
        return (tmp_path / "output").read_text().split()[1::2]

    def kill_one():
        others = [pid for pid in processes_in(tmp_path) if pid != process.pid]
        try:
            os.kill(chance.choice(others), signal.SIGKILL)
        except (IndexError, ProcessLookupError):
            pass
        return answers().count("-1") >= (100 if SOAK else 5)

    chance = random.Random(SEED)
    process = start_checking(patient, tmp_path, f"symbolize=0:{options}")
    try:
        wait_until(kill_one)
        wait_until(lambda: answers()[-3:] == ["1"] * 3)
        assert set(answers()) == {"1", "-1"}
        threads = list(Path(f"/proc/{process.pid}/task").iterdir())
        wait_until(lambda: all("(sleeping)" in (thread / "status").read_text()
                               for thread in threads))
    finally:
        process.kill()
        process.wait()


@pytest.mark.parametrize("ending", ["_exit", "_Exit", "quick_exit", "pthread_exit"])
def test_an_ending_that_is_checked(trial, ending):
    outcome = trial(f"leak end={ending}")
    assert (outcome.status, leaked(outcome.stderr)) == (23, MARKER)


def test_exit_from_a_handler_that_interrupted_malloc(trial):
    for _ in range(500 if SOAK else 20):
        outcome = trial("leak end=handler", "symbolize=0")
        assert (outcome.status, leaked(outcome.stderr)) == (23, MARKER)


@pytest.mark.parametrize("ending", ["second-exit", "second-_exit"])
def test_a_second_exit_waits_for_the_verdict(trial, tmp_path, ending):
    script(tmp_path / "command", ": >command-started; exec sleep 0.5")
    # Without the signal, the other thread runs on while the report is made.
    outcome = trial(f"leak end={ending}", "command=command:stop=ptrace")
    assert (outcome.status, leaked(outcome.stderr)) == (23, MARKER)


@pytest.mark.parametrize("options", ["", "stop=signals"])
@pytest.mark.parametrize("ending", ["", "end=_exit", "end=quick_exit"])
def test_threads_do_not_outlive_the_exit(trial, tmp_path, ending, options):
    script(tmp_path / "command", ": >command-started; exec sleep 0.2")
    outcome = trial(f"leak end=second-abort {ending}", f"command=command:{options}")
    assert (outcome.status, leaked(outcome.stderr)) == (23, MARKER)


def test_a_thread_with_the_smallest_stack_does_not_outlive_the_exit(trial, tmp_path):
    script(tmp_path / "command", ": >command-started; exec sleep 0.2")
    outcome = trial("leak small-stacks end=second-abort", "command=command")
    assert (outcome.status, leaked(outcome.stderr)) == (23, MARKER)


@pytest.mark.parametrize("options", ["", "stop=signals"])
def test_a_program_that_is_started_during_a_check_is_not_stopped(trial, options):
    for _ in range(10):
        assert trial("exec-in-check=/bin/true", options).status == 0


def test_a_thread_with_no_room_for_a_signal_gets_none(trial):
    assert_right(trial("short-stack leak"))


def test_a_signal_during_the_last_check_comes_too_late(trial, tmp_path):
    script(tmp_path / "command", 'read -r _ _ _ program _ </proc/$PPID/stat; kill -ALRM "$program"')
    assert_right(trial("leak", "command=command"))


def test_a_thread_that_the_last_report_needs_runs_again(trial, tmp_path):
    script(tmp_path / "command", ": >command-started")
    assert_right(trial("leak own-pipe=9", "command=command:save=/dev/fd/9"))


def test_threads_that_exit_at_the_same_moment(trial):
    for _ in range(1000 if SOAK else 50):
        outcome = trial("leak print=ok exits", "symbolize=0")
        assert (outcome.status, outcome.stdout, leaked(outcome.stderr)) == (23, "ok\n", MARKER)


def test_aborting_for_leaks_keeps_buffered_output(trial):
    outcome = trial("leak print=buffered", "abort_on_error=1")
    assert outcome.status == -signal.SIGABRT and "buffered" in outcome.stdout


@pytest.mark.parametrize("ending, status", [
    ("abort", -signal.SIGABRT), ("segv", -signal.SIGSEGV), ("exec", 24)])
def test_an_ending_that_is_not_checked(patient, tmp_path, ending, status):
    outcome = leakscan("run", patient, "leak", f"end={ending}", cwd=tmp_path)
    assert outcome.status == status and "no check was made" in outcome.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="changes a file's owner")
def test_a_set_gid_program_ignores_the_environment(patient, tmp_path):
    def privileged(program, mode):
        copy = shutil.copy(program, tmp_path)
        os.chown(copy, 0, 65534)
        os.chmod(copy, mode)
        return copy

    if run([privileged("/usr/bin/id", 0o2755), "-g"]).stdout != "65534\n":
        pytest.skip("set-gid has no effect here")
    env = checking("save=out") | {"LSAN_OPTIONS": "log_path=out:help=1"}
    assert run([privileged(patient, 0o2755), "leak"], env, tmp_path) == (0, "ok\n", "")
    assert not list(tmp_path.glob("out*"))


@pytest.mark.skipif(os.geteuid() != 0, reason="changes the real user")
@pytest.mark.parametrize("real_user, obeyed", [(0, True), (65534, False)])
def test_a_program_that_runs_as_another_user_ignores_the_environment(patient, tmp_path, real_user,
                                                                     obeyed):
    """The real user differs from the effective one, as after starting a set-uid file."""
    outcome = run(["setpriv", f"--ruid={real_user}", patient, "leak"], checking("save=out"),
                  tmp_path)
    assert (outcome.status, outcome.stdout) == (23 if obeyed else 0, "ok\n")
    assert (tmp_path / "out").exists() == obeyed


@pytest.mark.parametrize("kind", ["soft", "hard"])
@pytest.mark.parametrize("options, first", [("save=out.%p", ""), ("log_path=out", ""),
                                            ("log_path=out", "check")])
def test_a_planted_link_is_not_followed(trial, tmp_path, options, first, kind):
    (tmp_path / "victim").write_text("precious")
    assert trial(f"leak {first} link={kind}", options).status == 23
    assert (tmp_path / "victim").read_text() == "precious"
    assert "patient.c" in next(tmp_path.glob("out.*")).read_text()


def test_reports_hold_nothing_of_the_programs_memory(trial, tmp_path):
    outcome = trial("secret", "save=out:profile=1:report_objects=1:verbosity=2")
    assert_right(outcome)
    for text in (outcome.stderr, (tmp_path / "out").read_text()):
        assert "secret-4711" not in text and b"secret-4".hex() not in text


@pytest.mark.parametrize("way", ["linked", "preloaded"])
@pytest.mark.parametrize("rival, flags, launcher", [
    ("AddressSanitizer", ["-fsanitize=address"], []), ("LeakSanitizer", ["-fsanitize=leak"], []),
    ("Valgrind", [], ["valgrind", "--quiet", "--leak-check=full"])])
def test_another_checker_has_the_process(tmp_path, rival, flags, launcher, way):
    program = build("run/subject.c", tmp_path, *flags, **({} if way == "linked" else {"link": []}))
    env = checking() | ({} if way == "linked" else {"LD_PRELOAD": RUNTIME})
    clean = run([*launcher, program, "echo", "alive"], env)
    assert clean == (0, "[alive]",
                     f"leakscan: standing aside, because {rival} is checking this process\n")
    assert re.search(r"48 byte", run([*launcher, program, "leak"], env).stderr)
