"""Builds a program of test/stories, has it explained, and judges the story of its largest leak.

A story prints "ok", and states the rest in comments:

    CODE // <- KIND[|KIND]             such an event has this line in its stack. Unless the kind is
                                       "last used", that event comes first.
    // event: KIND[|KIND] [in NAME]    such an event has this function in its stack
    // never: KIND                     there is no such event
    // packages: NAME...               for pkg-config

NAME.plugin.c is built as a module and given to it as an argument.
"""
import json
import platform
import re
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, build, leakscan
from scenario import INCLUDES, words

FOLDER = ROOT / "test" / "stories"
LOSSES = {"overwritten", "holder freed", "out of scope"}
needs_watchpoints = pytest.mark.skipif(platform.machine() != "x86_64",
                                       reason="watchpoints are used on x86-64 only")


def stories():
    return sorted(path for path in FOLDER.rglob("*") if path.suffixes in ([".c"], [".cpp"]))


def compile_story(source, folder, *flags, compiler=None):
    """Returns the command line that runs it."""
    source = FOLDER / source
    packages = words(source, "packages")
    libraries = subprocess.check_output(["pkg-config", "--cflags", "--libs", *packages],
                                        text=True).split() if packages else []
    argv = [build(source, folder, *INCLUDES, *flags, link=[*libraries, "-ldl"], compiler=compiler)]
    plugin = source.with_suffix(".plugin.c")
    if plugin.exists():
        argv.append(build(plugin, folder, *flags, "-shared", "-fPIC", link=[], name="plugin.so"))
    return argv


def explain(argv, folder, *flags, **settings):
    """The outcome, and the direct leaks from the largest down."""
    report = Path(folder) / "story.json"
    outcome = leakscan("explain", "--format", "json", "-o", report, *flags, "--", *argv,
                       cwd=folder, **settings)
    leaks = json.loads(report.read_text())["leaks"]
    return outcome, [leak for leak in leaks if leak["kind"] == "direct"]


def functions(event):
    return [frame.get("function", "").split("(")[0] for frame in event["frames"]]


def kinds(leak):
    return [event["kind"] for event in leak.get("events", [])]


def judge(source, leak):
    text, events = source.read_text(), leak["events"]
    told = [(event["kind"], event.get("reason"),
             [(frame.get("function"), frame.get("line")) for frame in event["frames"]])
            for event in events]
    wanted = re.findall(r"^// event: (.*?)(?: in (\w+))?$", text, re.M)
    marked = [(number, line.split("// <- ")[1]) for number, line in enumerate(text.split("\n"), 1)
              if "// <- " in line]
    assert wanted or marked
    is_unexplained = wanted == [("unexplained", "")]
    assert sum(kind in LOSSES for kind in kinds(leak)) == (not is_unexplained), told
    assert ("unexplained" in kinds(leak)) == is_unexplained, told
    assert " ".join(words(source, "never")) not in kinds(leak), told
    for kind, function in wanted:
        assert any(event["kind"] in kind.split("|") and function in ["", *functions(event)]
                   for event in events), told
    for number, kind in marked:
        assert any(event["kind"] in kind.split("|") and frame.get("line") == number
                   and frame["file"].endswith(source.name)
                   for event in (events if kind == "last used" else events[:1])
                   for frame in event["frames"]), told
