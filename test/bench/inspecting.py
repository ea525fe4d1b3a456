"""What a look from outside costs, and how much it finds."""
import sys
import time
from argparse import Namespace

from bench.measure import PLAIN, Bench, Figures, Job, print_table, ratio
from harness import COMMAND, leaked, leakscan
from live import Running, running

LOST_LEAVES = 16


def look(bench: Bench, program: Running, command: list[str]) -> Figures:
    program.send("")
    program.read_line()
    figures = bench.once(Job(PLAIN, [str(COMMAND), *command, str(program.pid)], status=23))
    time.sleep(0.1)
    program.send("")
    return figures | {"pause_ms": float(program.read_line())}


def outside(bench: Bench, options: Namespace) -> None:
    """leakscan inspect of a large heap, beside a check from inside"""
    argv = (bench.folder / "bigheap", options.blocks, "wait")
    with (running(*argv, greets=False) as recorded,
          running(*argv, options=None, greets=False) as bare):
        for program in (recorded, bare):
            program.read_line()
        if leaked(leakscan("inspect", bare.pid).stdout)[1] != LOST_LEAVES:
            sys.exit("inspect missed the lost leaves")
        ways = [(recorded, ["check"]), (bare, ["inspect"]),
                (bare, ["inspect", "--save", "/dev/null"]), (bare, ["inspect", "--no-copy"])]
        rounds = [[look(bench, *way) for way in ways] for _ in range(bench.runs)]
        with open(f"/proc/{bare.pid}/statm", encoding="ascii") as sizes:
            heap_mb = int(sizes.read().split()[1]) / 256
    best = [{name: min(sample[name] for sample in samples) for name in samples[0]}
            for samples in zip(*rounds)]
    inside = best[0]["wall"]
    print_table(f"{options.blocks:,} blocks ({heap_mb:.0f} MB) from outside",
                ["", "Time", "Over check", "Pause", "Over check's time", "Command's memory",
                 "Over heap"],
                ([" ".join(way[1][:2]), f"{one['wall']:.2f} s", f"{ratio(one['wall'], inside):.1f}",
                  f"{one['pause_ms']:.0f} ms", f"{one['pause_ms'] / 1000 / inside:.2f}",
                  f"{one['peak_mb']:.0f} MB", f"{one['peak_mb'] / heap_mb:.2f}"]
                 for way, one in zip(ways, best)))


def found(bench: Bench, written: int, command: str) -> str:
    with running(bench.folder / "recycled", written, greets=False,
                 options="listen=1" if command == "check" else None) as program:
        program.read_line()
        return str(sum(leaked(leakscan(command, program.pid).stdout)[1::2]))


def stale(bench: Bench, _: Namespace) -> None:
    """how many of 1,000 lost blocks old words hide from leakscan inspect"""
    print_table("Of 1,000 lost blocks in a recycled heap",
                ["Written of each block", "check", "inspect"],
                ([label, found(bench, written, "check"), found(bench, written, "inspect")]
                 for label, written in (("all", 512), ("64 bytes", 64), ("16 bytes", 16))))
