"""What test/support adds to pytest: the list of skips, and the matrix's seed."""
import sys

import pytest

from harness import ROOT, run

SKIP = "import pytest\ndef test_it():\n    pytest.skip(%r)\n"


def run_pytest(folder, text, **env):
    (folder / "test_it.py").write_text(text)
    return run([sys.executable, "-m", "pytest", "-q", "-p", "skips", "-p", "seeds"],
               {"PYTHONPATH": ROOT / "test" / "support", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1} | env,
               folder)


@pytest.mark.parametrize("text", [
    SKIP % "no luck",
    "import pytest\n@pytest.mark.skipif(True, reason='no luck')\ndef test_it(): pass\n",
    "import pytest\n@pytest.mark.xfail(reason='no luck')\ndef test_it(): assert False\n",
    "import pytest\npytest.skip('no luck', allow_module_level=True)\n",
], ids=["call", "mark", "xfail", "module"])
def test_an_unlisted_skip_fails_in_ci(tmp_path, text):
    outcome = run_pytest(tmp_path, text, LEAKSCAN_STRICT=1)
    assert outcome.status in (1, 2) and "not on the list" in outcome.stdout, outcome.stdout


@pytest.mark.parametrize("reason, strict", [("no luck", 0), ("`./dev sarif` runs this", 1)])
def test_other_skips_pass(tmp_path, reason, strict):
    outcome = run_pytest(tmp_path, SKIP % reason, LEAKSCAN_STRICT=strict)
    assert outcome.status == 0 and "1 skipped" in outcome.stdout, outcome.stdout


def test_the_seed_is_the_commit_and_is_printed(tmp_path):
    text = "import pytest\n@pytest.mark.parametrize('n', [1])\ndef test_scenario(n): pass\n"
    head = run(["git", "rev-parse", "--short=8", "HEAD:"], cwd=ROOT).stdout or "1\n"
    assert f"LEAKSCAN_MATRIX={head}" in run_pytest(tmp_path, text).stdout
    assert "LEAKSCAN_MATRIX=7\n" in run_pytest(tmp_path, text, LEAKSCAN_MATRIX=7).stdout
