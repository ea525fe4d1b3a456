"""How many leaks the old words in blocks that sampling does not clear can hide."""
import re
from argparse import Namespace

from bench.measure import LEAKSCAN, SAMPLED, Bench, Job, print_table
from harness import leaked, run
from scenario import Variant, compile_scenario, scenarios, words

HEAPS = {"Blocks of up to 1,000 bytes, of which 16 are written": ("1000", "16"),
         "Up to 4,000 bytes, written in full": ("4000", "4008"),
         "Up to 4,000 bytes, of which 16 are written": ("4000", "16")}


def in_scenarios(bench: Bench) -> list[str]:
    """Each counts alike, however many blocks it loses. Those that check several times are left out."""
    variant = Variant(env={"LEAKSCAN_REPORT": "1", "LEAKSCAN_OPTIONS": "sample=65536:symbolize=0"})
    total = complete = 0
    for source in scenarios():
        expected = sum(map(int, re.findall(r"/(\d+)", " ".join(words(source, "expect")))))
        if not expected or "api" in words(source, "needs"):
            continue
        outcome = run(compile_scenario(source, variant, bench.folder), variant.env, bench.folder)
        if outcome.stdout == "ok\n":
            total += 1
            complete += sum(leaked(outcome.stderr)[1::2]) == expected
    return [f"The {total} leaking scenarios: those with every leak found", "", str(complete)]


def misses(bench: Bench, _: Namespace) -> None:
    """the leaks that sampling finds, of 1,000 in a churned heap and in the scenarios"""
    rows = [[name, *(f"{bench.once(Job(tool, ['./hidden', *sizes]))['found']:.0f}"
                     for tool in (LEAKSCAN, SAMPLED))] for name, sizes in HEAPS.items()]
    print_table("Leaks found", ["Heap", LEAKSCAN.name, SAMPLED.name], [*rows, in_scenarios(bench)])
