"""What the runs of `leakscan explain` cost."""
from argparse import Namespace
from typing import Iterator

from bench.measure import Bench, Job, Tool, print_table, ratio
from bench.recording import chosen
from harness import COMMAND


def explain(bench: Bench, options: Namespace) -> None:
    """each run of `leakscan explain` on a planted leak, over `leakscan run`"""
    def job(argv: list[str], must_print: str, *words: str) -> Job:
        planting = ("env", f"LD_PRELOAD={bench.folder}/plant.so")
        return Job(Tool(words[0], launcher=(*planting, str(COMMAND), *words, "--")), argv, 23,
                   must_print)

    def rows() -> Iterator[list[str]]:
        for name, argv in chosen(options).items():
            # With a filter that nothing passes, explain ends after its first run.
            recorded, first, both = bench.best([
                job(argv, "plant_leak", "run"),
                job(argv, "matches no frame", "explain", "--function", "no_such_function"),
                job(argv, "lose_leak", "explain", "--function", "plant_leak")])
            yield [name, f"{recorded['wall']:.2f} s",
                   f"{ratio(first['wall'], recorded['wall']):.2f}",
                   f"{ratio(both['wall'] - first['wall'], recorded['wall']):.2f}",
                   f"{ratio(both['peak_mb'], recorded['peak_mb']):.2f}"]

    print_table("Explaining: time and peak memory, over a recorded run with its check",
                ["Workload", "recorded", "first run", "following run", "memory"], rows())
