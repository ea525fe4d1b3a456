"""How leakscan's costs grow with blocks, stacks and running time."""
from argparse import Namespace

from bench.checking import heap_check
from bench.measure import LEAKSCAN, PLAIN, Bench, Job, print_table

TURNS = {"blocks": 20_000_000, "threads": 100_000, "plugin": 20_000}


def growth(bench: Bench, options: Namespace) -> None:
    """a tenth of --blocks, all, and ten times as many (100 million need 12 GB)"""
    def row(blocks: int) -> list[str]:
        building = ["./bigheap", str(blocks)]
        plain, recorded, checked = bench.best(
            [Job(PLAIN, building), Job(LEAKSCAN, building), heap_check(LEAKSCAN, blocks)])
        return [f"{blocks:,}", f"{(recorded['cpu'] - plain['cpu']) * 1e9 / blocks:.0f} ns",
                f"{(recorded['peak_mb'] - plain['peak_mb']) * 2**20 / blocks:.1f} B",
                f"{checked['check_ms'] * 1e6 / blocks:.0f} ns",
                f"{checked['pause_ms'] * 1e6 / blocks:.1f} ns"]

    print_table("Cost of each block, over plain",
                ["Blocks", "Recording", "Memory", "Check", "Pause"],
                map(row, (options.blocks // 10, options.blocks, options.blocks * 10)))


def stacks(bench: Bench, _: Namespace) -> None:
    """the room that 72,000 distinct stacks of 55 frames take"""
    tool = LEAKSCAN.having(LEAKSCAN_OPTIONS="malloc_context_size=64")
    one, many = bench.best([Job(tool, ["./stacks", count, "55", "free"])
                            for count in ("1", "72000")])
    print_table("Storing stacks", ["Stacks of 55 frames", "Peak memory, over one stack"],
                [["72,000", f"{many['peak_mb'] - one['peak_mb']:.1f} MB"]])


def report(bench: Bench, _: Namespace) -> None:
    """an exit report of up to 100,000 distinct leak stacks"""
    def row(count: int) -> list[str]:
        cost, = bench.best([Job(LEAKSCAN.having(LEAKSCAN_REPORT="1"),
                                ["./stacks", str(count), "20", "leak"], 23,
                                f"leaked in {count} allocation(s)")])
        return [f"{count:,}", f"{cost['wall']:.2f} s", f"{cost['wall'] * 1e6 / count:.0f} µs",
                f"{cost['peak_mb']:.0f} MB"]

    print_table("Reporting leaks of 20 frames", ["Stacks", "Wall time", "Each", "Peak memory"],
                map(row, (1000, 10_000, 100_000)))


def forever(bench: Bench, _: Namespace) -> None:
    """memory of programs that allocate, start threads or load a plugin without end"""
    def row(kind: str, turns: int) -> list[str]:
        plain, ours = bench.best([Job(tool, ["./forever", kind, str(turns)])
                                  for tool in (PLAIN, LEAKSCAN)])
        return [f"{kind}, {turns:,} turns",
                *(f"{(ours[when] - plain[when]) / 1024:.1f} MB"
                  for when in ("early_kib", "late_kib"))]

    print_table("Resident memory, over plain", ["Program", "After a tenth", "At the end"],
                (row(*entry) for entry in TURNS.items()))
