"""What a check costs."""
import os
import sys
import time
from argparse import Namespace

from bench.measure import LEAKSCAN, PLAIN, Bench, Figures, Job, Tool, print_table, ratio
from harness import BASE_ENV

STARTS_PER_RUN = 40


def heap_check(tool: Tool, blocks: int, *how: str) -> Job:
    return Job(tool.having(LSAN_OPTIONS="leak_check_at_exit=0"),
               ["./bigheap", str(blocks), *(how or ["check"])])


def print_checks(title: str, first: tuple[str, Figures], second: tuple[str, Figures]) -> None:
    print_table(title, ["", first[0], second[0], "Ratio"],
                ([label, f"{first[1][what]:.1f} ms", f"{second[1][what]:.1f} ms",
                  f"{ratio(second[1][what], first[1][what]):.1f}"]
                 for label, what in (("Check", "check_ms"), ("Longest pause", "pause_ms"))))


def check(bench: Bench, options: Namespace) -> None:
    """one check of a large heap, and the longest pause of another thread"""
    ours, theirs = bench.best([heap_check(tool, options.blocks) for tool in (LEAKSCAN, bench.lsan)])
    print_checks(f"Checking {options.blocks:,} blocks",
                 (LEAKSCAN.name, ours), (bench.lsan.name, theirs))


def variants(bench: Bench, options: Namespace) -> None:
    """that check beside 2 GiB of shared memory, and without tagged pointers"""
    jobs = {"As above": heap_check(LEAKSCAN, options.blocks),
            "2 GiB shared": heap_check(LEAKSCAN, options.blocks, "check", "2048"),
            "use_tags=0": heap_check(LEAKSCAN.having(LEAKSCAN_OPTIONS="use_tags=0"),
                                     options.blocks)}
    print_table("Variants of that check", ["", "Check", "Longest pause"],
                ([name, f"{cost['check_ms']:.0f} ms", f"{cost['pause_ms']:.1f} ms"]
                 for name, cost in zip(jobs, bench.best(list(jobs.values())))))


def holders(bench: Bench, options: Namespace) -> None:
    """a check that finds holders and saves a snapshot, beside a plain one"""
    plain, saved = bench.best([heap_check(LEAKSCAN, options.blocks, how)
                               for how in ("check", "save")])
    size = (bench.folder / "bigheap.json").stat().st_size
    print_checks(f"Holders of {options.blocks:,} blocks (a snapshot of {size / 1024:.0f} KB)",
                 ("plain check", plain), ("leakscan_save", saved))


def start_to_exit_ms(program: str, tool: Tool) -> float:
    quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(program, [program], BASE_ENV | tool.env,
                                          file_actions=quiet), 0)
    if status != 0:
        sys.exit(f"a clean program failed under {tool.name}")
    return (time.perf_counter() - start) * 1000


def startup(bench: Bench, _: Namespace) -> None:
    """start to exit of a tiny clean program, with the check"""
    tools = [PLAIN, LEAKSCAN.having(LEAKSCAN_REPORT="1"), bench.lsan]
    rounds = [[start_to_exit_ms(str(bench.folder / "tiny"), tool) for tool in tools]
              for _ in range(bench.runs * STARTS_PER_RUN)]
    print_table("Start to exit of a tiny program", ["", *(tool.name for tool in tools)],
                [["Wall time", *(f"{min(samples):.2f} ms" for samples in zip(*rounds))]])
