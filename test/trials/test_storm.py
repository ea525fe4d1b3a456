"""Checks among busy threads give the exact answer, and the program does not notice them."""
import re

import pytest

from trials import SEED, SOAK, attempt, build_trial

PLANTED = "SUMMARY: leakscan: 7028 byte(s) leaked in 7 allocation(s)."
STOPS = ["ptrace", "signals"]
WAYS = [f"stop={stop}:mark_in_copy={copy}" for stop in STOPS for copy in (1, 0)]
LIMIT = 3600 if SOAK else 300


@pytest.fixture(scope="module", name="storm")
def built_storm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("storm")
    program = build_trial("storm.cpp", folder)
    plugin = build_trial("storm_plugin.c", folder, "-shared", "-fPIC", link=[])

    def storm(options, checks, checkers=1, idle=0, ending="wait", seed=SEED):
        outcome = attempt([program, seed, checks, checkers, idle, ending, plugin], folder,
                          f"symbolize=0:{options}", limit=LIMIT)
        assert (outcome.status, outcome.stdout) == (23, "ok\n"), outcome.stderr[-4000:]
        summaries = re.findall(r"^SUMMARY.*\n", outcome.stderr, re.M)
        assert set(summaries) == {PLANTED + "\n"}
        assert ending == "race" or len(summaries) == checks + 1
    return storm


@pytest.mark.parametrize("options", WAYS)
def test_checks_in_a_row(storm, options):
    storm(options, 10000 if SOAK else 100)


@pytest.mark.parametrize("options", [*WAYS, "subprocesses=0", "profile=1", "unwinder=libunwind"])
def test_several_threads_check_at_once(storm, options):
    storm(options, 1000 if SOAK else 40, checkers=4)


@pytest.mark.parametrize("options", WAYS)
def test_a_check_races_exit(storm, options):
    for seed in range(SEED, SEED + (100 if SOAK else 4)):
        storm(options, 0, checkers=2, ending="race", seed=seed)


@pytest.mark.parametrize("stop", STOPS)
def test_two_thousand_threads(storm, stop):
    storm(f"stop={stop}", 50 if SOAK else 1, idle=2000)


@pytest.mark.parametrize("stop", STOPS)
def test_waits_neither_fail_nor_end_early_nor_starve(stop, tmp_path):
    outcome = attempt([build_trial("waits.c", tmp_path)], tmp_path, f"stop={stop}")
    assert (outcome.status, outcome.stdout) == (23, "ok\n")
