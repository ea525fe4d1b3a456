"""Unmodified programs behave as they do alone, and leak what Valgrind's Memcheck says they do."""
import re
import shlex

import pytest

from harness import CLEAN, COMMAND, RUNTIME, leaked, run

# Bytes and blocks that Valgrind 3.19 calls definitely or indirectly lost on Debian 12.
PROGRAMS = {
    "sort --parallel=1 words.txt": (24, 1),
    "tr a b": (128, 4),
    "date -u -d @0": (128, 1),
    "ls": (0, 0),
    "sed -E s/a+/X/ words.txt": (0, 0),
    "jq .a numbers.json": (0, 0),
    "lua5.4 -e print(1)": (0, 0),
    "git --version": (0, 0),
    "sqlite3 :memory: 'select 1'": (0, 0),
    "bash --norc -c 'echo hi'": (0, 0),
    "python3 -B -c 'import json, decimal'": (0, 0),
    "redis-server --version": (0, 0),
}
WAYS = {"preloaded": ([], {"LD_PRELOAD": RUNTIME, "LEAKSCAN_REPORT": 1}),
        "run": ([COMMAND, "run", "--"], {})}


@pytest.fixture
def inputs(tmp_path):
    (tmp_path / "words.txt").write_text("pear 3\napple 1\nfig 2\n")
    (tmp_path / "numbers.json").write_text('{"a": [1, 2, 3]}\n')
    return tmp_path


def valgrind_totals(argv, folder):
    report = run(["valgrind", "--leak-check=full", *argv], cwd=folder).stderr.replace(",", "")
    rows = re.findall(r"(?:definitely|indirectly) lost: (\d+) bytes in (\d+) blocks", report)
    return tuple(sum(int(row[column]) for row in rows) for column in (0, 1))


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("command", PROGRAMS)
def test_program(command, way, inputs):
    argv = shlex.split(command)
    launcher, env = WAYS[way]
    alone = run(argv, cwd=inputs)
    checked = run([*launcher, *argv], env, inputs)
    assert (alone.status, checked.stdout) == (0, alone.stdout)
    found = leaked(checked.stderr)
    totals = (found[0] + found[2], found[1] + found[3])
    # Valgrind is slow, so it is asked again only if another version of the program may differ.
    assert totals == PROGRAMS[command] or totals == valgrind_totals(argv, inputs), checked.stderr
    assert checked.status == (23 if any(totals) else 0), checked.stderr
    assert any(totals) or CLEAN in checked.stderr
