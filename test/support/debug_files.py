"""Binaries, their debug files, and snapshots that hold nothing but addresses in them."""
import json
import re
import subprocess

from harness import PROGRAMS, build, leakscan

C_SOURCE = "naming/inlined.c"
INLINED = ["innermost", "middle", "outer"]


def tool(*argv, **settings):
    return subprocess.run(argv, check=True, capture_output=True, text=True, **settings).stdout


def build_id(binary):
    return "".join(re.findall(r"Build ID: (\w+)", tool("readelf", "-n", binary)))


def calls(binary, callee=""):
    """An address inside each call instruction."""
    listing = tool("objdump", "-d", "--no-show-raw-insn", "-j", ".text", binary)
    found = re.findall(rf"^ *(\w+):\s+(?:call|bl)\s.*{callee}", listing, re.M)
    return [int(address, 16) + 1 for address in found]


def snapshot(folder, module, identity, frames):
    """One leak for each frame, in order of size."""
    path = folder / "snapshot.json"
    path.write_text(json.dumps({
        "format": "leakscan-snapshot", "version": 1,
        "modules": [{"path": str(module), "build_id": identity}],
        "frames": [{"module": 0, **frame} for frame in frames],
        "stacks": [{"frames": [at], "direct": [len(frames) - at, 1]} for at in range(len(frames))],
    }))
    return path


def addresses_only(folder, binary, addresses):
    return snapshot(folder, binary, build_id(binary), [{"offset": hex(at)} for at in addresses])


def places(saved, *options, **settings):
    """For each record, what its frame lines say after the address."""
    outcome = leakscan("report", saved, *options, **settings)
    assert (outcome.status, outcome.stderr) == (0, "")
    texts = outcome.stdout.split("\n\n")
    records = (re.findall(r"#\d+ 0x\w+ (?:in)? (.*)", text) for text in texts)
    return [record for record in records if record]


def expected_inlining():
    source = PROGRAMS / C_SOURCE
    lines = list(enumerate(source.read_text().splitlines(), 1))
    return [[f"{name} {source}:{number}" for name in INLINED for number, text in lines
             if f"line of {name}" in text]]


def malloc_snapshot(folder, *flags, **settings):
    binary = build(C_SOURCE, folder, *flags, link=[], **settings)
    return binary, addresses_only(folder, binary, calls(binary, "<malloc"))


def split_debug_file(binary, debug_file, link=False):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", binary, debug_file)
    tool("objcopy", "--strip-all", *([f"--add-gnu-debuglink={debug_file}"] * link), binary)


def shared_by_dwz(folder, *options):
    """A binary whose names dwz has moved to a file that it shares with a twin."""
    # Without many types in common, dwz finds no gain and changes nothing.
    flags = ["-fno-eliminate-unused-debug-types", "--include=signal.h", "--include=netdb.h"]
    binary, saved = malloc_snapshot(folder, *flags)
    twin = build(C_SOURCE, folder, *flags, "-no-pie", link=[], name="twin")
    tool("dwz", *options, "--multifile", "common.debug", binary, twin, cwd=folder)
    return binary, saved, folder / "common.debug"
