"""A pytest plugin that says which sample of the scenario matrix a run drew.

The commit's tree is the seed, so each change tries other cells and a failure can still be repeated.
"""
import os
import subprocess
from pathlib import Path


def commit():
    """Or 1, without git or outside a repository."""
    found = subprocess.run("git rev-parse --short=8 HEAD:", shell=True, cwd=Path(__file__).parent,
                           capture_output=True, text=True, check=False)
    return found.stdout.strip() or "1"


# Workers inherit it, and so agree even if a commit is made while they start.
MATRIX = os.environ.setdefault("LEAKSCAN_MATRIX", commit())


def pytest_terminal_summary(terminalreporter):
    if any("::test_scenario[" in report.nodeid for outcome in ("passed", "failed")
           for report in terminalreporter.getreports(outcome)):
        terminalreporter.write_line(f"To draw these scenarios again: LEAKSCAN_MATRIX={MATRIX}")
