"""leakscan_check_new() in a teardown blames the test that leaked, and no other."""
import re

from harness import LINK, build, leaked, run


def test_only_the_leaking_test_fails(tmp_path):
    outcome = run([build("teardown.cpp", tmp_path, link=[*LINK, "-lgtest_main", "-lgtest"])])
    verdicts = re.findall(r"^\[ +(OK|FAILED) +\] LeakChecked\.(\w+) \(", outcome.stdout, re.M)
    assert verdicts == [("OK", "Before"), ("FAILED", "Leaks"), ("OK", "After")]
    assert (outcome.status, leaked(outcome.stderr)) == (1, (100, 1, 0, 0))
    assert "LeakChecked_Leaks_Test::TestBody" in outcome.stderr
