"""Programs that each lose a block in one known way."""
import random

import pytest

from harness import ALLOCATORS
from seeds import MATRIX
from stories import FOLDER, compile_story, explain, judge, needs_watchpoints, stories

LEVELS = ["-O0", "-O2"]


def cases():
    """Each story at one level that the commit draws, or at both."""
    for source in stories():
        drawn = [random.Random(f"{MATRIX} {source.name}").choice(LEVELS)]
        for level in LEVELS if MATRIX == "all" else drawn:
            yield pytest.param(source, level, id=f"{source.stem}{level}")


@needs_watchpoints
@pytest.mark.parametrize("source, level", cases())
def test_story(source, level, tmp_path):
    outcome, leaks = explain(compile_story(source, tmp_path, level), tmp_path)
    assert (outcome.status, outcome.stdout) == (23, "ok\n"), outcome.stderr
    judge(source, leaks[0])


@needs_watchpoints
def test_a_register_that_clang_pushes_for_alignment_holds_nothing(tmp_path):
    source = FOLDER / "finding" / "among_racing_threads.c"
    judge(source, explain(compile_story(source, tmp_path, compiler="clang"), tmp_path)[1][0])


@needs_watchpoints
@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_another_allocators_caches_hold_nothing(allocator, tmp_path):
    source = FOLDER / "holders" / "list_freed_without_payload.c"
    _, leaks = explain(compile_story(source, tmp_path), tmp_path,
                       env={"LD_PRELOAD": ALLOCATORS[allocator]})
    judge(source, leaks[0])
