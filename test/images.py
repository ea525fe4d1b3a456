"""Builds small ELF and Mach-O files, and asks the section walker about them."""
import functools
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from harness import PROGRAMS, ROOT, leakscan, run

SOURCES = PROGRAMS / "image"


def output_of(*argv):
    return subprocess.run([str(word) for word in argv], check=True, stdout=subprocess.PIPE,
                          text=True).stdout


@functools.cache
def llvm(tool):
    """Debian keeps some of LLVM's tools beside clang, off the path."""
    return output_of("clang", f"-print-prog-name={tool}").strip()


def build_elf(path, *flags, compiler="cc"):
    output_of(compiler, "-O1", "-fPIC", "-shared", '-DUSER_SECTION="mine"', SOURCES / "data.c",
              "-o", path, *flags)
    return path


def build_macho(path, cpu="arm64", kind=("-dylib",)):
    """Leaves the object files beside it, as PATH.data.o and PATH.classes.o."""
    sources = {f"{path}.{source.stem}.o": source
               for source in (SOURCES / "data.c", SOURCES / "classes.m")}
    for target, source in sources.items():
        output_of("clang", "-target", f"{cpu}-apple-macos11", "-O1", "-g", "-fcommon", "-c",
                  '-DUSER_SECTION="__DATA,__mine"', source, "-o", target)
    output_of(llvm("ld64.lld"), "-arch", cpu, "-platform_version", "macos", "11.0", "11.0", *kind,
              "-undefined", "dynamic_lookup", *sources, "-o", path)
    return path


def build_fat(path):
    slices = [build_macho(Path(f"{path}.{cpu}"), cpu) for cpu in ("x86_64", "arm64")]
    output_of(llvm("llvm-lipo"), "-create", *slices, "-output", path)
    return path


def build_probe(folder):
    """Under sanitizers, which turn a read out of bounds into a failure."""
    probe = folder / "probe"
    output_of("cc", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-I{ROOT}",
              SOURCES / "probe.c", *sorted((ROOT / "scanner" / "image").glob("*.c")), "-o", probe)
    return probe


def ask(probe, *arguments):
    outcome = run([probe, *arguments], env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert outcome.status == 0, outcome.stderr
    return outcome.stdout


class Section(NamedTuple):
    segment: str
    name: str
    address: int
    size: int
    scan: bool
    zero_fill: bool
    thread_local: bool


class Description:
    """The probe's answer. Addresses lack the slide."""

    def __init__(self, probe, mode, *paths):
        text = ask(probe, mode, *paths)
        self.build_id = re.search(r"^id (\w*)", text, re.M)[1]
        layout = re.search(r"^layout (.*)", text, re.M)[1]
        self.start, self.end, self.tls_size, self.unwind_header = map(int, layout.split())
        rows = re.findall(r"^section (\S*),(\S*) (.*)", text, re.M)
        self.sections = [Section(segment, name, *map(int, numbers.split()))
                         for segment, name, numbers in rows]
        rows = re.findall(r"^symbol (\w) (\d+) (\d+) (.*)", text, re.M)
        self.symbols = {name: (kind, int(address), int(size)) for kind, address, size, name in rows}
        self.same_build = text.endswith("same 1\n")

    def scans(self, address):
        return any(row.scan and 0 <= address - row.address < row.size for row in self.sections)

    def scans_variable(self, name):
        return self.scans(self.symbols[name][1])


def decisions(path, *flags):
    """What `leakscan sections` says: the names scanned and the names skipped."""
    outcome = leakscan("sections", *flags, path)
    assert (outcome.status, outcome.stderr) == (0, "")
    return [set(re.findall(rf"^(\S+) +\d+  {verdict}  \S", outcome.stdout, re.M))
            for verdict in ("scan", "skip")]
