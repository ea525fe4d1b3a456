"""The rules about where code lives."""
import graphlib
import re
from pathlib import PurePath

import pytest

from harness import ROOT

MAY_INCLUDE = {"include": {"include"}, "scanner": {"scanner"}, "command": {"scanner", "command"},
               "runtime": {"include", "scanner", "runtime"}}
SOURCES = sorted(path.relative_to(ROOT) for folder in [*MAY_INCLUDE, "test"]
                 for path in (ROOT / folder).rglob("*")
                 if path.suffix in (".c", ".h", ".cpp") and "node_modules" not in path.parts)
PRODUCT = {path: (ROOT / path).read_text() for path in SOURCES if path.parts[0] in MAY_INCLUDE}
# Headers whose folder is on the include path.
CHOSEN_BY_CMAKE = {"cpu.h": "scanner/cpu/x86_64", "hook_support.h": "runtime/host/linux",
                   "leakscan.h": "include"}
PLATFORM_NAME = re.compile(r"(^|[/_])(linux|darwin|glibc|x86_64|aarch64)[/_.]")
PLATFORM_TEST = re.compile(
    r"^[ \t]*#[ \t]*(?:el)?if.*\b_*(?:APPLE|MACH|ELF|GLIBC|linux|unix|x86_64|amd64|i386|aarch64"
    r"|arm64|arm|ARM_\w+|AVX\w*|SSE\w*|WIN32|TARGET_OS_\w+)_*\b.*", re.M)


def included_folders(text):
    return {PurePath(CHOSEN_BY_CMAKE.get(name, PurePath(name).parent))
            for name in re.findall(r'^\s*#\s*include\s*"(.*)"', text, re.M)}


def wrong_includes(files):
    """Includes that are not written from the root, or that reach into the wrong part."""
    return sorted((str(path), str(folder)) for path, text in files.items()
                  for folder in included_folders(text)
                  if not folder.parts or ".." in folder.parts
                  or folder.parts[0] not in MAY_INCLUDE[path.parts[0]])


def order_folders(files):
    """Raises CycleError, with the folders of a cycle, if there is one."""
    sorter = graphlib.TopologicalSorter()
    for path, text in files.items():
        folder = PurePath(path.parent)
        sorter.add(folder, *included_folders(text) - {folder})
    return list(sorter.static_order())


def test_runtime_and_command_meet_only_in_the_scanner():
    assert not wrong_includes(PRODUCT)


def test_no_folders_include_each_other():
    order = order_folders(PRODUCT)
    assert order.index(PurePath("scanner/base")) < order.index(PurePath("runtime/record"))


def test_no_source_lies_loose():
    assert not [path for path in PRODUCT if len(path.parts) == 2 and path.parts[0] != "include"]
    assert [path.name for path in (ROOT / "test").glob("*.py")] == ["conftest.py"]


def test_what_tests_share_is_in_support():
    assert not [path.name for path in (ROOT / "test").glob("*/*.py")
                if re.search(r"^(from|import) test_", path.read_text(), re.M)]


def test_platforms_are_chosen_by_file_and_not_by_ifdef():
    assert not [(str(path), line) for path in SOURCES if not PLATFORM_NAME.search(str(path))
                for line in PLATFORM_TEST.findall((ROOT / path).read_text())]


def test_the_rules_catch_what_breaks_them():
    text = '#include "command/base/must.h"\n#include "scanner/base/map.h"\n#include "map.h"\n'
    assert [folder for _, folder in wrong_includes({PurePath("runtime/a/a.c"): text})] == [
        ".", "command/base"]
    with pytest.raises(graphlib.CycleError):
        order_folders({PurePath("x/a/a.c"): '#include "x/b/b.h"',
                       PurePath("x/b/b.c"): '#include "x/a/a.h"'})
    assert PLATFORM_TEST.search("#if defined(__aarch64__)")
    assert not PLATFORM_TEST.search("#ifndef LS_OS_LINUX_H")
