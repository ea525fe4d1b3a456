"""The rules about where code lives."""
import re

import pytest

from harness import ROOT

LAYERS = ["include", "scanner", "command", "runtime"]
SOURCES = sorted(path.relative_to(ROOT) for folder in [*LAYERS, "test"]
                 for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".cpp"))
# Headers whose folder, one for each platform, is on the include path.
CHOSEN_BY_CMAKE = {"include": [], "scanner": ["cpu.h"], "report": [],
                   "runtime": ["cpu.h", "hook_support.h", "leakscan.h"]}
PLATFORM_NAME = re.compile(r"(^|[/_])(linux|darwin|x86_64|aarch64)[/_.]")
PLATFORM_TEST = re.compile(
    r"^[ \t]*#[ \t]*(?:el)?if.*\b_*(?:APPLE|MACH|ELF|GLIBC|linux|unix|x86_64|amd64|i386|aarch64"
    r"|arm64|arm|ARM_\w+|AVX\w*|SSE\w*|WIN32|TARGET_OS_\w+)_*\b.*", re.M)


def wrong_includes(layer, text):
    """Quoted includes that are not written from the root, or that reach a higher layer."""
    allowed = LAYERS[:LAYERS.index(layer) + 1]
    names = re.findall(r'^\s*#\s*include\s*"(.*)"', text, re.M)
    return [name for name in names if name not in CHOSEN_BY_CMAKE[layer]
            and (name.split("/")[0] not in allowed or ".." in name)]


@pytest.mark.parametrize("layer", LAYERS)
def test_includes_go_one_way(layer):
    found = {str(path): wrong_includes(layer, (ROOT / path).read_text())
             for path in SOURCES if path.parts[0] == layer}
    assert not {path: names for path, names in found.items() if names}


def test_platforms_are_chosen_by_file_and_not_by_ifdef():
    assert not [(str(path), line) for path in SOURCES if not PLATFORM_NAME.search(str(path))
                for line in PLATFORM_TEST.findall((ROOT / path).read_text())]


def test_the_rules_catch_what_breaks_them():
    text = '#include "scanner/model/model.h"\n#include "scanner/base/map.h"\n#include "map.h"\n'
    assert wrong_includes("scanner", text) == ["scanner/model/model.h", "map.h"]
    assert PLATFORM_TEST.search("#if defined(__aarch64__)")
    assert not PLATFORM_TEST.search("#ifndef LS_OS_LINUX_H")
