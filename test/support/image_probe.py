"""Asks the section walker about a file, through its API and through the command."""
import re
from typing import NamedTuple

from harness import ROOT, leakscan, run
from images import SOURCES, output_of


def build_probe(folder):
    """Under sanitizers, which turn a read out of bounds into a failure."""
    probe = folder / "probe"
    output_of("cc", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-I{ROOT}",
              "-D_GNU_SOURCE", "-ffunction-sections", "-Wl,--gc-sections", SOURCES / "probe.c",
              *sorted((ROOT / "scanner" / "image").glob("*.c")), "-o", probe)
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
