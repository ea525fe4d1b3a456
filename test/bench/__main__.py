"""Prints Markdown tables. Runs alternate between the tools, and the best of each counts."""
import argparse
import os
import platform
import re
import tempfile
from pathlib import Path

from bench import checking, explaining, inspecting, misses, recording, scaling, server, suites
from bench.measure import ON_REQUEST, Bench

PARTS = {part.__name__: part for part in (
    recording.recording, recording.contention, checking.check, checking.startup, scaling.stacks,
    scaling.report, scaling.forever, checking.holders, recording.profile, scaling.growth,
    misses.misses, server.server, server.forks, suites.suite, explaining.explain, recording.calls,
    inspecting.outside, inspecting.stale, checking.variants)}
USUAL = ["recording", "check", "startup", "stacks"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__, formatter_class=argparse.RawTextHelpFormatter,
        epilog="parts:\n" + "\n".join(f"  {name:12}{part.__doc__}" for name, part in PARTS.items()))
    parser.add_argument("parts", nargs="*", metavar="PART", default=USUAL,
                        help=f"or 'all'; by default: {' '.join(USUAL)}")
    parser.add_argument("--runs", type=int, default=5, help="runs of each measurement (5)")
    parser.add_argument("--blocks", type=int, default=10_000_000,
                        help="size of the large heap (10 million)")
    parser.add_argument("--also", action="append", choices=ON_REQUEST, default=[],
                        help="add a slow tool to recording, contention and profile")
    parser.add_argument("--workloads", nargs="+", choices=recording.PROGRAMS, metavar="NAME",
                        default=list(recording.PROGRAMS), help=", ".join(recording.PROGRAMS))
    options = parser.parse_args()
    if options.parts == ["all"]:
        options.parts = list(PARTS)
    for unknown in set(options.parts) - set(PARTS):
        parser.error(f"no part is named {unknown}")
    if options.runs < 1 or options.blocks < 1000:
        parser.error("--runs must be at least 1 and --blocks at least 1000")
    return options


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    return (f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"{' '.join(platform.libc_ver())}")


def main() -> None:
    options = parse_arguments()
    print(f"{describe_machine()}; best of {options.runs} alternating runs.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.runs)
        for name in options.parts:
            PARTS[name](bench, options)


main()
