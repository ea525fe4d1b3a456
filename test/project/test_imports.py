"""The step of the build that keeps malloc and stdio out of the runtime."""
import pytest

from harness import ROOT, RUNTIME, build, run


def check(library):
    return run(["cmake", "-DNM=nm", f"-DLIBRARY={library}", "-P",
                ROOT / "runtime/link/linux/check_imports.cmake"])


def test_the_runtime_imports_only_what_is_allowed():
    assert check(RUNTIME) == (0, "", "")


@pytest.mark.parametrize("name", ["malloc", "fprintf", "__fprintf_chk", "stdout_of_mine"])
def test_a_stray_call_is_named(tmp_path, name):
    source = tmp_path / "stray.c"
    source.write_text(f"void {name}(void);\nvoid stray(void) {{ {name}(); }}\n")
    outcome = check(build(source, tmp_path, "-shared", "-fPIC", "-fno-builtin", link=[]))
    assert outcome.status != 0 and f"must not import {name}." in outcome.stderr
