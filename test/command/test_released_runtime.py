"""A server goes on running the first release's runtime, which asks the upgraded command."""
import json
import struct
import subprocess

from harness import BASE_ENV, COMMAND, build, leakscan

HEAD = b"leakscan 0.1.0 wire 2\0R"
NO_INDEX = 0xffffffff


def text(words):
    return str(words).encode() + b"\0"


def vector(*items):
    return struct.pack("=I", len(items)) + b"".join(items)


def report(modules, frames, stacks=vector(), program="", processes=0):
    """The members in that release's order, with no problems and the seven last lists empty."""
    figures = struct.pack("=4q2I4?", 0, 0, 0, processes, *[0] * 6)
    description = text(program) + text("") * 3 + figures
    return HEAD + description + vector() + modules + frames + stacks + vector() * 7


def module(path, build_id="", slide=0, unloaded=False):
    return text(path) + text(build_id) + struct.pack("=Q?", int(str(slide), 0), unloaded)


def frame(offset, module=NO_INDEX, hook=False, symbols=()):
    return struct.pack("=IQ?", module, int(offset, 0), hook) + vector(*(
        b"".join(text(symbol.get(key, "")) for key in ("function", "linkage", "file")) +
        struct.pack("=I", symbol.get("line", 0)) for symbol in symbols))


def stack(members):
    totals = "live direct indirect held cycle suppressed allocated freed released peak short_lived"
    return (vector(*(struct.pack("=I", index) for index in members["frames"])) +
            struct.pack("=?", members.get("cut", False)) +
            b"".join(struct.pack("=2q", *members.get(key, (0, 0))) for key in totals.split()))


def ask(question, *words):
    return subprocess.run([COMMAND, *words], input=question, capture_output=True, env=BASE_ENV,
                          check=True).stdout.lstrip(b".")


def test_its_frames_are_named(tmp_path):
    program = build("run/subject.c", tmp_path, link=[])
    leakscan("run", "--save", tmp_path / "saved", program, "leak")
    saved = json.loads((tmp_path / "saved").read_text())
    (named,) = [each for each in saved["frames"]
                if any(symbol["function"] == "leak_here" for symbol in each.get("symbols", []))]
    modules = vector(module(**saved["modules"][named["module"]]))
    answer = ask(report(modules, vector(frame(named["offset"], 0))), "internal-name")
    assert answer == report(modules, vector(frame(named["offset"], 0, symbols=named["symbols"])))


def test_it_is_sent_the_baseline_to_match(tmp_path):
    path = tmp_path / "known"
    leakscan("run", "--save", path, build("run/subject.c", tmp_path, link=[]), "leak")
    known = json.loads(path.read_text())
    assert ask(b"", "internal-baseline", "--", path) == report(
        vector(*(module(**each) for each in known["modules"])),
        vector(*(frame(**each) for each in known["frames"])),
        vector(*map(stack, known["stacks"])), known["program"], known["processes"])
