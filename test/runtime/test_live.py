"""`leakscan check` and `leakscan watch`, and snapshots on a timer or a signal."""
import json
import os
import re
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import ALLOCATORS, BASE_ENV, CLEAN, COMMAND, LIB, build, leaked, leakscan, run, stacks
from live import PATIENCE, eventually, running

OTHER_USER = 4242
QUESTION = b"leakscan\x01\x02" + bytes(6)
MALFORMED, OTHER_VERSION, SNAPSHOT = 0, 1, 5
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs a second user")


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    return build("live/subject.c", tmp_path_factory.mktemp("live"), link=[])


def check(pid, *arguments):
    """The status, and the number of leaked blocks."""
    outcome = leakscan("check", pid, *arguments)
    assert outcome.stderr == ""
    return outcome.status, leaked(outcome.stdout)[1]


def check_as(user, pid):
    """Through a descriptor, since that user may not be able to reach the build folder."""
    with COMMAND.open("rb") as command:
        return subprocess.run([f"/proc/self/fd/{command.fileno()}", "check", str(pid)], user=user,
                              pass_fds=[command.fileno()], env=BASE_ENV, cwd="/", text=True,
                              capture_output=True, timeout=PATIENCE)


def numbered(folder):
    return sorted(int(path.name.split(".")[-2]) for path in folder.glob("*.json"))


@pytest.mark.parametrize("options", ["", "stop=signals", "mark_in_copy=0", "subprocesses=0",
                                     "command=/nonexistent", "symbolize=0", "profile=1"])
def test_the_report_goes_to_the_caller_with_lines(subject, options):
    with running(subject, options=f"listen=1:{options}") as program:
        assert leakscan("check", program.pid) == (0, CLEAN + "\n", "")
        outcome = leakscan("check", program.tell("leak", "keep"))
        assert (outcome.status, leaked(outcome.stdout)) == (23, (100, 1, 0, 0))
        assert re.search(r"#1 \w+ in lose \S+subject.c:\d+", outcome.stdout)
        assert (program.end(), program.stderr()) == (0, "")


def test_a_statically_linked_runtime_listens(tmp_path):
    linked = build("live/subject.c", tmp_path, link=[f"-L{LIB}", LIB / "libleakscan.a"])
    with running("env", "LEAKSCAN_OPTIONS=listen=1", linked, options=None) as program:
        assert check(program.tell("leak")) == (23, 1)


def test_the_id_of_leakscan_run_stands_for_its_program(subject):
    with running(COMMAND, "run", "--listen", "--", subject, options=None) as program:
        assert program.tell("leak") != program.process.pid
        assert check(program.process.pid) == check(program.pid) == (23, 1)
        # Those checks have left no copy of the address that would hide the leak from this one.
        assert (program.end(), leaked(program.stderr())) == (23, (100, 1, 0, 0))


def test_new_shows_each_leak_once(subject):
    with running(subject) as program:
        assert check(program.tell("leak", "leak"), "--new") == (23, 2)
        assert check(program.pid, "--new") == (0, 0)
        assert check(program.tell("leak")) == (23, 3)
        assert check(program.tell("leak"), "--new") == (23, 1)


def test_watching_saving_and_bad_arguments_do_not_use_up_new(subject, tmp_path):
    with running(subject, options="listen=1:snapshot_signal=USR2", cwd=tmp_path) as program:
        assert leakscan("watch", program.tell("leak"), "--count=1").status == 23
        os.kill(program.pid, signal.SIGUSR2)
        eventually(lambda: numbered(tmp_path))
        for flag in "--save", "-o":
            assert leakscan("check", program.pid, flag, tmp_path / "no" / "file").status == 2
        outcome = leakscan("check", program.pid, "--save=s", "-o", tmp_path / "s", cwd=tmp_path)
        assert outcome.status == 2 and "would overwrite the snapshot" in outcome.stderr
        assert check(program.pid, "--new") == (23, 1)


def test_the_caller_saves_and_chooses_the_view(subject, tmp_path):
    with running(subject) as program:
        program.tell("leak", "keep")
        outcome = leakscan("check", program.pid, "--save=s.json", "--view=holders", cwd=tmp_path)
        assert outcome.status == 23 and "global kept in subject\n  1000 byte(s)" in outcome.stdout
        assert leaked(leakscan("report", tmp_path / "s.json").stdout) == (100, 1, 0, 0)
        assert json.loads(leakscan("check", program.pid, "--save=-").stdout)["pid"] == program.pid
        assert leakscan("check", program.pid, "--function=keep").status == 23
        outcome = leakscan("check", program.pid, "--view=timeline")
        assert outcome.status == 2 and "profile=1" in outcome.stderr


def test_the_thread_is_no_part_of_the_heap(subject, tmp_path):
    def live_blocks(options):
        with running(subject, options=f"save={tmp_path}/s.json:{options}") as program:
            assert program.end() == 0
        snapshot = json.loads((tmp_path / "s.json").read_text())
        assert "ended threads" not in [area["name"] for area in snapshot["areas"]]
        return sorted(stack["live"] for stack in snapshot["stacks"] if "live" in stack)
    assert live_blocks("listen=1") == live_blocks("listen=0")


def test_suppressions_and_baselines_apply(subject, tmp_path):
    (tmp_path / "known.supp").write_text("leak:lose\n")
    with running(subject, options=f"listen=1:suppressions={tmp_path}/known.supp") as program:
        assert check(program.tell("leak")) == (0, 0)
    with running(subject) as program:
        assert check(program.tell("leak"), "--save", tmp_path / "old.json") == (23, 1)
    with running(subject, options=f"listen=1:baseline={tmp_path}/old.json") as program:
        assert check(program.tell("leak")) == (0, 0)


def test_an_incomplete_or_disabled_check_gives_24(subject):
    for options, cause in ("suppressions=/nonexistent", "cannot read"), ("detect_leaks=0", "off"):
        with running(subject, options=f"listen=1:{options}") as program:
            outcome = leakscan("check", program.pid)
            assert outcome.status == 24 and cause in outcome.stdout + outcome.stderr


@pytest.mark.parametrize("allocator", ["", *ALLOCATORS.values()])
def test_forked_workers_answer_for_themselves(subject, allocator):
    start = f'LD_PRELOAD="$LD_PRELOAD {allocator}" exec {subject}'
    with running("sh", "-c", start) as program:
        parent = program.tell("leak")
        worker = program.tell("fork", "leak")
        grandchild = program.tell("fork", "leak")
        # A worker judges what it inherited, as it does when its parent had one thread.
        assert [check(pid) for pid in (parent, worker, grandchild)] == [(23, 1), (23, 2), (23, 3)]


@pytest.mark.parametrize("order", ["daemon", "close", "exec", "sigwait",
                                   pytest.param("drop", marks=as_root),
                                   pytest.param("keepcaps", marks=as_root)])
def test_it_answers_after(subject, order):
    with running(subject) as program:
        assert check(program.pid) == (0, 0)
        assert check(program.tell(order, "leak")) == (23, 1)
        assert program.end() == 0


@pytest.mark.parametrize("order", ["keep", pytest.param("drop", marks=as_root)])
def test_waiting_threads_go_on_waiting(subject, order):
    with running(subject) as program:
        program.tell(order, "wait", "leak")
        assert [check(program.pid) for _ in range(3)] == [(23, 1)] * 3
        assert program.end() == 0


def test_the_program_sees_no_descriptor_and_the_thread_holds_none_of_its(subject):
    def files(folder):
        return {path.name: os.readlink(path) for path in (folder / "fd").iterdir()}
    with running(subject) as program:
        program.tell("fork")
        threads = program.threads()
        assert sorted(files(threads["subject"])) == ["0", "1", "2"]
        assert not set(files(threads["subject"]).values()) & {*files(threads["leakscan"]).values()}


@as_root
@pytest.mark.parametrize("order", ["drop", "keepcaps"])
def test_the_thread_gives_up_privileges_with_the_program(subject, order):
    def rights(task):
        return re.findall(r"^(?:Uid|Gid|Groups|CapPrm|CapEff):.*", (task / "status").read_text(),
                          re.M)
    with running(subject) as program:
        program.tell(order)
        threads = program.threads()
        assert str(OTHER_USER) in rights(threads["subject"])[0]
        eventually(lambda: rights(threads["leakscan"]) == rights(threads["subject"]))


@as_root
def test_only_the_own_user_and_root_may_ask(subject):
    with running(subject) as program:
        refusal = check_as(OTHER_USER, program.tell("leak"))
        assert (refusal.returncode, refusal.stdout) == (24, "")
        assert "only its own user or root" in refusal.stderr
        assert check_as(OTHER_USER, program.tell("drop")).returncode == 23
        assert "refused" in check_as(OTHER_USER + 1, program.pid).stderr
    with running(subject) as program:
        assert "refused" in check_as(OTHER_USER, program.tell("seteuid")).stderr


def test_a_listener_under_the_name_of_another_process_is_told_nothing(subject):
    with running(subject, options="") as program, socket.socket(socket.AF_UNIX) as impostor:
        impostor.bind(f"\0leakscan/{program.pid}/0")
        impostor.listen(100)
        outcome = leakscan("check", program.pid)
        assert outcome.status == 24 and "not listening" in outcome.stderr
        with impostor.accept()[0] as connection:
            assert connection.recv(100) == b""


def test_several_ask_at_once_and_a_new_leak_goes_to_one(subject):
    with running(subject) as program, ThreadPoolExecutor(8) as pool:
        program.tell("leak")
        results = pool.map(lambda _: check(program.pid, "--new"), range(8))
        assert sorted(results) == [(0, 0)] * 7 + [(23, 1)]


def test_a_caller_that_dies_during_the_check_does_no_harm(subject):
    with running(subject) as program:
        program.tell("widen", "leak")
        files = program.threads()["leakscan"] / "fd"
        idle = len(os.listdir(files))
        with program.connect() as connection:
            connection.sendall(QUESTION)
            # The connection and the snapshot's file are open, or else it has been answered.
            connection.setblocking(False)
            eventually(lambda: len(os.listdir(files)) == idle + 2 or has_answer(connection))
        caller = subprocess.Popen([COMMAND, "check", str(program.pid)], stdout=subprocess.DEVNULL)
        caller.kill()
        caller.wait()
        assert check(program.pid) == (23, 1)
        eventually(lambda: len(os.listdir(files)) == idle)
        assert (program.end(), program.stderr()) == (0, "")


def has_answer(connection):
    try:
        return connection.recv(1, socket.MSG_PEEK)
    except BlockingIOError:
        return False


def test_callers_that_never_speak_or_read_block_nothing(subject):
    with running(subject, options="listen=1:leak_check_at_exit=1") as program:
        idle = [program.connect() for _ in range(100)]
        idle[-1].sendall(QUESTION[:5])
        idle[-2].sendall(QUESTION)
        assert check(program.tell("leak")) == (23, 1)
        assert program.end() == 23
        for connection in idle:
            connection.close()


@pytest.mark.parametrize("question, kind", [
    (QUESTION, SNAPSHOT), (b"GET / HTTP/1.1\r\n\r\n", MALFORMED), (QUESTION[:12], MALFORMED),
    (QUESTION[:9] + b"\x05" + bytes(6), MALFORMED), (b"leakscan\x02" + bytes(30), OTHER_VERSION)])
def test_each_question_gets_a_plain_answer(subject, question, kind):
    with running(subject) as program, program.connect() as connection:
        connection.sendall(question)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(16) == b"leakscan\x01" + bytes([kind]) + bytes(6)
        assert check(program.pid) == (0, 0)


@pytest.mark.parametrize("options, words", [(None, "is not listening"),
                                            ("", "runs with leakscan, but is not listening")])
def test_a_process_that_does_not_listen_has_one_thread_and_is_left_alone(subject, options, words):
    with running(subject, options=options) as program:
        assert list(program.threads()) == ["subject"]
        for subcommand in "check", "watch":
            outcome = leakscan(subcommand, program.pid)
            assert (outcome.status, outcome.stdout) == (24, "")
            assert f"process {program.pid} {words}; start it with" in outcome.stderr
            assert "--listen" in outcome.stderr and "listen=1" in outcome.stderr
        assert (program.end(), program.stderr()) == (0, "")


def test_a_stopped_or_ended_process_gives_24(subject):
    with running(subject) as program:
        os.kill(program.tell("leak"), signal.SIGSTOP)
        os.waitid(os.P_PID, program.pid, os.WSTOPPED)
        outcome = leakscan("check", program.pid, "--new")
        assert outcome.status == 24 and "is stopped" in outcome.stderr
        assert "in time" in leakscan("check", program.pid, "--timeout=0.01").stderr
        os.kill(program.pid, signal.SIGCONT)
        assert check(program.pid, "--new") == (23, 1)
        program.end()
        outcome = leakscan("check", program.pid)
        assert outcome.status == 24 and "does not exist" in outcome.stderr


@pytest.mark.parametrize("order, status", [("exit", 0), ("pthread_exit", 0), ("raw_exit", 7)])
def test_the_thread_never_keeps_a_process_alive(subject, order, status):
    with running(subject, options="listen=1:snapshot_every=3600") as program:
        assert check(program.pid) == (0, 0)
        assert program.end(order) == status


def test_it_answers_after_the_first_thread_has_ended(subject):
    with running(subject) as program:
        program.tell("leak", "grow")
        program.send("pthread_exit")
        eventually(lambda: "State:\tZ" in open(f"/proc/{program.pid}/status").read())
        outcome = leakscan("check", program.pid)
        assert outcome.status == 23 and ["malloc", "lose", "start_thread"] in [
            names[:3] for names in stacks(outcome.stdout)]


@pytest.mark.parametrize("arguments", [
    ["check", "x"], ["check", "0"], ["check", "99999999999"], ["check", "PID", "--view=none"],
    ["check", "PID", "--timeout=0"], ["watch", "PID", "--every=-1"], ["watch", "PID", "--count=0"],
    ["watch", "PID", "--every=nan"], ["watch", "PID", "--top=1x"]])
def test_bad_arguments_give_2(arguments):
    outcome = leakscan(*(os.getpid() if word == "PID" else word for word in arguments))
    assert outcome.status == 2 and arguments[-1].split("=")[-1] in outcome.stderr


def test_watch_ranks_what_grows_whether_leaked_or_reachable(subject):
    with running(subject) as program:
        outcome = leakscan("watch", program.tell("widen", "grow"), "--every=0.2", "--count=3")
    last = outcome.stdout.split("Check 3, after ")[1]
    seconds = float(last.split()[0])
    rows = re.findall(r"^ +(\d+) +(\d+) +(\d+) +\d/2 +(\d+) +(\d+) +(\w+)", last, re.M)
    assert outcome.status == 23 and [row[-1] for row in rows] == ["keep", "lose"]
    for row, size in zip(rows, [1000, 100]):
        rate, growth, blocks, live, lost = map(int, row[:-1])
        assert growth == blocks * size and growth / (seconds + 0.1) - 1 < rate
        assert rate < growth / seconds + 1
        assert lost == 0 if size == 1000 else lost >= live - 2 * size


def test_watch_ends_with_the_process(subject):
    with running(subject) as program:
        with running(COMMAND, "watch", program.pid, "--every=0.05", options=None,
                     greets=False) as watch:
            eventually(lambda: b"No stack has grown" in watch.read_line())
            program.end()
            assert watch.process.wait(PATIENCE) == 0 and "has ended" in watch.stderr()


def test_a_timer_saves_and_keeps_the_last_few(subject, tmp_path):
    with running(subject, options="snapshot_every=1:snapshot_keep=2", cwd=tmp_path) as program:
        program.tell("leak")
        eventually(lambda: len(kept := numbered(tmp_path)) == 2 and kept[0] > 1)
        assert "not listening" in leakscan("check", program.pid).stderr
        assert (program.end(), program.stderr()) == (0, "")
    newest = max(tmp_path.glob(f"leakscan.{program.pid}.*.json"))
    assert leaked(leakscan("report", newest).stdout) == (100, 1, 0, 0)


@pytest.mark.parametrize("name", ["USR2", "SIGUSR2", int(signal.SIGUSR2)])
def test_a_signal_saves_also_in_a_daemon(subject, tmp_path, name):
    options = f"snapshot_signal={name}:snapshot_prefix=app-%p:snapshot_keep=1"
    with running(subject, options=options, cwd=tmp_path) as program:
        pid = program.tell("daemon", "close")
        for count in 1, 2:
            os.kill(program.tell("leak"), signal.SIGUSR2)
            eventually(lambda: numbered(tmp_path) == [count])
            report = leakscan("report", tmp_path / f"app-{pid}.{pid}.{count:06}.json")
            assert leaked(report.stdout)[1] == count


def test_a_snapshot_that_cannot_be_written_is_said_and_tried_again(subject, tmp_path):
    folder = tmp_path / "later"
    with running(subject, options=f"snapshot_signal=HUP:snapshot_prefix={folder}/s") as program:
        os.kill(program.pid, signal.SIGHUP)
        assert f"cannot write {folder}/s.{program.pid}" in eventually(program.stderr)
        folder.mkdir()
        os.kill(program.pid, signal.SIGHUP)
        assert eventually(lambda: numbered(folder)) == [1]


@pytest.mark.parametrize("name", ["USR3", "KILL", "SEGV", "0", "33", "999"])
def test_a_signal_that_cannot_be_used_gets_a_warning(subject, name):
    with running(subject, options=f"snapshot_signal={name}") as program:
        assert f"bad value '{name}' for snapshot_signal" in program.stderr()
        assert list(program.threads()) == ["subject"]


def test_a_growing_cache_is_named_by_a_diff_of_holders(tmp_path):
    def ask(count):
        for number in range(count):
            with socket.socket(socket.AF_UNIX) as client:
                client.connect(str(tmp_path / "socket"))
                client.sendall(b"key %d" % number)
                assert client.recv(100)
    with running(build("live/server.c", tmp_path, link=[]), "socket", cwd=tmp_path) as server:
        for name, requests in ("before.json", 10), ("after.json", 500):
            ask(requests)
            assert check(server.pid, "--save", tmp_path / name) == (0, 0)
    text = leakscan("diff", "before.json", "after.json", "--view=holders", cwd=tmp_path).stdout
    assert re.search(r"\n\nglobal cache in server\n  \+32000 byte\(s\) in \+500 block\(s\) would "
                     r".*\n.*through blocks from main .*\n.*linked, from remember ", text), text


def test_redis_under_load_fails_no_request_and_shows_a_planted_leak(tmp_path):
    module = build("live/redis_module.c", tmp_path, "-shared", "-fPIC", link=[], name="planted.so")

    def redis(*words):
        return run(["redis-cli", "-s", "socket", *words], cwd=tmp_path).stdout

    def requests():
        return int(redis("get", "counter:__rand_int__").strip() or 0)

    with running(shutil.which("redis-server"), "--port", 0, "--unixsocket", "socket", "--save", "",
                 "--logfile", "log", "--enable-module-command", "yes", cwd=tmp_path,
                 greets=False) as server:
        eventually(lambda: redis("ping") == "PONG\n")
        assert check(server.pid) == (0, 0)
        assert redis("module", "load", module) == "OK\n"
        with running("redis-benchmark", "-s", "socket", "-c", 20, "-n", 2000, "-l", "--csv", "-t",
                     "incr,set,get,lpush,lpop", options=None, greets=False, cwd=tmp_path) as load:
            before = eventually(requests)
            for _ in range(20):
                outcome = leakscan("check", server.pid, "--save", tmp_path / "s.json")
                assert (outcome.status, leaked(outcome.stdout)) == (23, (1234, 1, 0, 0))
                assert stacks(outcome.stdout)[0][:3] == ["malloc", "open_session",
                                                         "RedisModule_OnLoad"]
            # The benchmark ends at the first error or lost connection.
            assert load.process.poll() is None and load.stderr() == "" and requests() > before
        assert {"total_error_replies:0", "rejected_connections:0"} <= {*redis("info").split()}
    assert "jemalloc" in json.loads((tmp_path / "s.json").read_text())["allocator"]
