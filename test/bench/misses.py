"""How many leaks the old words in blocks that sampling does not clear can hide."""
from argparse import Namespace

from bench.measure import LEAKSCAN, SAMPLED, Bench, Job, print_table

HEAPS = {"Blocks of up to 1,000 bytes, of which 16 are written": ("1000", "16"),
         "Up to 4,000 bytes, written in full": ("4000", "4008"),
         "Up to 4,000 bytes, of which 16 are written": ("4000", "16")}


def misses(bench: Bench, _: Namespace) -> None:
    """the leaks that sampling finds, of 1,000 in a churned heap"""
    rows = [[name, *(f"{bench.once(Job(tool, ['./hidden', *sizes]))['found']:.0f}"
                     for tool in (LEAKSCAN, SAMPLED))] for name, sizes in HEAPS.items()]
    print_table("Leaks found", ["Heap", LEAKSCAN.name, SAMPLED.name], rows)
