"""What recording costs, without a check."""
from argparse import Namespace
from dataclasses import replace
from statistics import geometric_mean
from typing import Iterator

from bench.measure import (LEAKSCAN, ON_REQUEST, PLAIN, SAMPLED, WORKLOADS, Bench, Job, Tool,
                           ask_compiler, print_table, ratio)

PROGRAMS = {
    "churn": ["./churn", "1", "4000000"],
    "churn-2-threads": ["./churn", "2", "2000000"],
    "big-heap": ["./bigheap", "1500000"],
    "python": ["python3", f"{WORKLOADS}/objects.py"],
    "lua": ["lua5.4", f"{WORKLOADS}/trees.lua"],
    "perl": ["perl", f"{WORKLOADS}/hashes.pl"],
    "jq": ["jq", "-n", "-f", f"{WORKLOADS}/records.jq"],
    "sqlite": ["sqlite3", "-init", f"{WORKLOADS}/rows.sql", ":memory:", ".quit"],
    # The compiler proper: heaptrack and Valgrind would not follow the driver into it.
    "c++": [ask_compiler("-print-prog-name=cc1plus"), "-quiet", "-fsyntax-only", "-D_GNU_SOURCE",
            "-imultiarch", ask_compiler("-print-multiarch"), "-o", "/dev/null",
            f"{WORKLOADS}/templates.cc"],
}
CONTENDED = {
    "64 threads": ["./churn", "64", "62500"],
    "freed by another thread": ["./handoff", "4000000"],
}


def compare(bench: Bench, title: str, tools: list[Tool], programs: dict[str, list[str]]) -> None:
    def cells(pairs: list[list[float]]) -> list[str]:
        return [f"{time:.2f}, {memory:.2f}" for time, memory in pairs]

    def rows() -> Iterator[list[str]]:
        table = []
        for name, argv in programs.items():
            plain, *others = bench.best([Job(tool, argv) for tool in (PLAIN, *tools)])
            table.append([[ratio(other[what], plain[what]) for what in ("cpu", "peak_mb")]
                          for other in others])
            yield [name, f"{plain['cpu']:.2f} s, {plain['peak_mb']:.0f} MB", *cells(table[-1])]
        yield ["**geometric mean**", "",
               *cells([[geometric_mean(values) for values in zip(*column)]
                       for column in zip(*table)])]

    print_table(f"{title}: CPU time and peak memory, over plain",
                ["Workload", "plain", *(tool.name for tool in tools)], rows())


def checkers(bench: Bench, options: Namespace) -> list[Tool]:
    return [LEAKSCAN, bench.lsan.having(LSAN_OPTIONS="detect_leaks=0"),
            *(ON_REQUEST[name] for name in options.also)]


def chosen(options: Namespace) -> dict[str, list[str]]:
    return {name: PROGRAMS[name] for name in options.workloads}


def recording(bench: Bench, options: Namespace) -> None:
    """time and memory of nine workloads"""
    compare(bench, "Recording", [SAMPLED, *checkers(bench, options)], chosen(options))


def contention(bench: Bench, options: Namespace) -> None:
    """the same for 64 threads, and for blocks that another thread frees"""
    compare(bench, "Contention", checkers(bench, options), CONTENDED)


def profile(bench: Bench, options: Namespace) -> None:
    """profile=1, with an exact peak and without; add --also heaptrack for a peer"""
    profiling = [replace(LEAKSCAN.having(LEAKSCAN_OPTIONS=text), name=text)
                 for text in ("profile=1", "profile=1:exact_peak=0")]
    compare(bench, "Profiling", [*profiling, *(ON_REQUEST[name] for name in options.also)],
            chosen(options))


def calls(bench: Bench, _: Namespace) -> None:
    """the hooks for mappings, threads and pools, each with its counterpart"""
    plain, ours = bench.best([Job(tool, ["./calls"]) for tool in (PLAIN, LEAKSCAN)])
    print_table("A pair of calls", ["", PLAIN.name, LEAKSCAN.name],
                ([label, f"{plain[name]:.0f} ns", f"{ours[name]:.0f} ns"] for label, name in (
                    ("malloc, free", "block_ns"), ("a pool's object", "object_ns"),
                    ("mmap, a write, munmap", "mapping_ns"),
                    ("pthread_create, join", "thread_ns"))))
