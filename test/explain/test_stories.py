"""Programs that each lose a block in one known way."""
import pytest

from stories import compile_story, explain, judge, stories


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("source", stories(), ids=lambda path: path.stem)
def test_story(source, level, tmp_path):
    outcome, leaks = explain(compile_story(source, tmp_path, level), tmp_path)
    assert (outcome.status, outcome.stdout) == (23, "ok\n"), outcome.stderr
    judge(source, leaks[0])
