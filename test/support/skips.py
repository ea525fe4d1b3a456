"""A pytest plugin. With LEAKSCAN_STRICT=1, as in .ci/run, a skip that is not listed here fails."""
import os
from fnmatch import fnmatchcase

import pytest

# The message of a skip, as a shell pattern, and why no machine for CI can be asked to avoid it.
ALLOWED = {
    "`./dev sarif` runs this": "it needs the schema, and is a later step of .ci/run",
    "* exit_cancelled_in_flush needs": "from glibc 2.38 on, it would hang without leakscan too",
    "* exit_while_reading_stream needs": "likewise",
    "* root_io_uring_completion needs": "containers and hardened kernels turn io_uring off",
    "this machine's kernel writes cores elsewhere": "that setting is the whole machine's",
}


def is_allowed(message):
    return any(fnmatchcase(message.removeprefix("Skipped: "), pattern) for pattern in ALLOWED)


def refuse_skip(report):
    if os.environ.get("LEAKSCAN_STRICT") != "1" or not report.skipped:
        return
    message = getattr(report, "wasxfail", None)
    if message is None:
        message = report.longrepr[2]
    if not is_allowed(message):
        report.outcome = "failed"
        report.longrepr = f"not on the list in test/support/skips.py: {message}"
        # pytest counts no failure that has this.
        vars(report).pop("wasxfail", None)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    refuse_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    refuse_skip((yield).get_result())
