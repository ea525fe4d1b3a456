"""check_on_signal: a check before a signal ends the program, which it still does."""
import signal

import pytest

from harness import RUNTIME, build, leaked, leakscan, run

ON = {"LEAKSCAN_OPTIONS": "check_on_signal=1"}


@pytest.fixture(scope="module", name="program")
def built(tmp_path_factory):
    return build("run/signalled.c", tmp_path_factory.mktemp("signalled"), "-Wl,-z,now", link=[])


def preloaded(program, number, how, env):
    return run(["env", "--default-signal", f"LD_PRELOAD={RUNTIME}", program, int(number), how], env)


@pytest.mark.parametrize("number, how", [
    (signal.SIGTERM, "default"), (signal.SIGINT, "default"), (signal.SIGHUP, "default"),
    (signal.SIGTERM, "raised-again"), (signal.SIGTERM, "among-threads"),
    (signal.SIGTERM, "old-registers")])
def test_the_leak_is_reported_and_the_signal_ends_the_program(program, number, how):
    outcome = preloaded(program, number, how, ON)
    assert (outcome.status, leaked(outcome.stderr)) == (-number, (48, 1, 0, 0)), outcome.stderr


@pytest.mark.parametrize("number, how, env, expected", [
    (signal.SIGTERM, "handled", ON, (15, "handled\n", "")),
    (signal.SIGTERM, "ignored", ON, (0, "", "")),
    (signal.SIGUSR1, "default", ON, (-signal.SIGUSR1, "", "")),
    (signal.SIGTERM, "default", {}, (-15, "", "")),
    (signal.SIGTERM, "default", ON | {"LEAKSCAN_REPORT": 0}, (-15, "", ""))])
def test_anything_else_is_as_it_is_alone(program, number, how, env, expected):
    assert preloaded(program, number, how, env) == expected


def test_a_server_that_a_suite_stops_is_checked(program):
    outcome = leakscan("suite", "sh", "-c", f"{program} 15 default; echo $?", env=ON)
    assert (outcome.status, outcome.stdout, leaked(outcome.stderr)[0]) == (23, "143\n", 48)
