"""Builds a program of test/scenarios in one of many ways, runs it and judges the report.

A scenario prints "ok" and states the rest in comment lines at its top:

    // expect: direct=BYTES/BLOCKS indirect=BYTES/BLOCKS    summed over all its processes
    // frames: NAME...    one stack holds these functions in this order; may be repeated
    // status: N          if not 23 for leaks and 0 for none
    // flags: FLAG...     for the compiler
    // needs: WORD...     api               it calls leakscan, so it is always linked with it
                          glibc-malloc      it does not work on other allocators, even alone
                          no-gdb            it exits while starting threads, which can crash gdb 13
                          own-unwinder      it holds the loader's lock, which libunwind waits for
                          shared-runtime    it defines malloc, as the static archive does
                          clearing          sampling misses leaks, for it clears no long block
                          hooks             it tests a verdict of leakscan's itself
                          ptrace            a thread takes no signal, so status 24 is right too
                                            where threads are stopped by signals
                          ptrace-for-waits  it waits in calls that any signal cuts short

NAME.*plugin.c are built as modules and given to it as arguments; NAME.library.c is linked in.
"""
import os
import platform
import random
import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from harness import CLEAN, LINK, ROOT, build, leaked, run, stacks
from seeds import MATRIX

REPEAT = int(os.environ.get("LEAKSCAN_REPEAT", "1"))
SAMPLE_SIZE = 6
CPUS = {"x86_64", "aarch64"}
FOLDER = ROOT / "test" / "scenarios"
# For other test programs that use the scenarios' routines.
INCLUDES = [f"-I{FOLDER}", f"-I{FOLDER / platform.machine()}"]
CANNOT_RUN_HERE = 77


@dataclass(frozen=True)
class Variant:
    """One way to build and run every scenario."""
    compilers: tuple = ("cc", "c++")
    cpu: str = platform.machine()
    flags: tuple = ()
    link: tuple = tuple(LINK)
    env: dict = field(default_factory=dict)
    launcher: tuple = ()
    lacks: tuple = ()  # Words of the "needs" line.
    hooked: bool = True  # False where another allocator comes before leakscan.
    samples: bool = False  # Sizes are then usable ones, stacks are few, and leaks can be hidden.
    command: tuple = ()  # Names the frames from a snapshot, where the runtime cannot start it.


def scenarios(cpu=platform.machine()):
    return sorted(path for path in FOLDER.rglob("*") if path.suffixes in ([".c"], [".cpp"])
                  and path.parent.name not in CPUS - {cpu})


def name_of(source):
    """SUBJECT_NAME. The scenarios in a processor's folder have their subject in the file's name."""
    subject = source.parent.name
    return source.stem if subject in CPUS | {FOLDER.name} else f"{subject}_{source.stem}"


def directives(source, key):
    return [line.split() for line in re.findall(rf"^// {key}:(.*)", source.read_text(), re.M)]


def words(source, key):
    return [word for line in directives(source, key) for word in line]


def applies(source, variant):
    return not (set(words(source, "needs")) - {"ptrace"}) & set(variant.lacks)


def cases(sources, everyday, others):
    """Every source in the everyday variants, and a sample in each of the others; or else every
    source in the variants that MATRIX names."""
    variants = everyday | others
    named = {name: variants[name] for name in MATRIX.split(",") if name in variants}
    for name, variant in (named or variants).items():
        chosen = [source for source in sources if applies(source, variant)]
        if name in others and MATRIX != "all" and not named:
            chosen = random.Random(f"{MATRIX} {name}").sample(chosen, SAMPLE_SIZE)
        for source in chosen:
            yield pytest.param(source, variant, id=f"{name}-{name_of(source)}")


def compile_scenario(source, variant, folder):
    """Returns the command line that runs it."""
    def compile_one(path, *flags, **settings):
        return build(path, folder, f"-I{FOLDER}", f"-I{FOLDER / variant.cpu}", *flags,
                     compiler=variant.compilers[path.suffix == ".cpp"], **settings)

    def modules(pattern):
        return [compile_one(path, "-shared", "-fPIC", link=[], name=f"{path.stem}.so")
                for path in sorted(source.parent.glob(f"{source.stem}.{pattern}"))]

    link = variant.link or (LINK if "api" in words(source, "needs") else [])
    program = compile_one(source, *variant.flags, *words(source, "flags"),
                          link=[*link, *modules("library.c")])
    return [program, *modules("*plugin.c*")]


def assert_gave_up(outcome, status):
    assert outcome.status == status, outcome.stderr
    assert "leakscan" in outcome.stderr and CLEAN not in outcome.stderr


def judge(source, variant, outcome, snapshot=None):
    if outcome.status == CANNOT_RUN_HERE:
        pytest.skip(f"this machine refuses what {name_of(source)} needs")
    expected = tuple(map(int, re.findall(r"\d+", " ".join(words(source, "expect")))))
    stated = [int(word) for word in words(source, "status")]
    assert outcome.stdout == "ok\n", outcome.stderr
    may_give_up = "ptrace" in variant.lacks and "ptrace" in words(source, "needs")
    if not variant.hooked or (may_give_up and outcome.status == 24):
        assert_gave_up(outcome, sum(stated) or 24)
        return
    if variant.samples:
        missed = sum(expected[1::2]) - sum(leaked(outcome.stderr)[1::2])
        assert missed == 0 or (missed > 0 and "clearing" in words(source, "needs")), outcome.stderr
        assert outcome.status in (0, 23, *stated) or "cannot walk this" in outcome.stderr
        return
    assert leaked(outcome.stderr) == expected, outcome.stderr
    assert outcome.status == (stated[0] if stated else 23 if any(expected) else 0), outcome.stderr
    assert outcome.status != 0 or CLEAN in outcome.stderr
    report = outcome.stderr
    if snapshot:
        report = "\n".join(run([*variant.command, "report", path]).stdout
                           for path in snapshot.parent.glob(f"{snapshot.name}*"))
    for frames in directives(source, "frames"):
        assert any(all(name in rest for name in frames)
                   for rest in map(iter, stacks(report))), report


def check(source, variant, folder, repeat=1):
    argv = [*variant.launcher, *compile_scenario(source, variant, Path(folder))]
    env = {"LEAKSCAN_REPORT": 1} | variant.env
    snapshot = Path(folder) / "saved.json" if variant.command and words(source, "frames") else None
    if snapshot:
        env["LEAKSCAN_OPTIONS"] = f"{env.get('LEAKSCAN_OPTIONS', '')} save={snapshot}"
    for _ in range(repeat):
        judge(source, variant, run(argv, env, folder), snapshot)
