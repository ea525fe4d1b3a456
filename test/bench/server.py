"""What a real server's clients see."""
import contextlib
import csv
import os
import socket
import subprocess
import sys
import time
from argparse import Namespace
from pathlib import Path
from typing import Iterator

from bench.measure import (LEAKSCAN, PLAIN, SAMPLED, Bench, Figures, Job, Tool, print_table,
                           ratio)
from harness import BASE_ENV, COMMAND, run
from live import eventually

KEYS, REQUESTS = 1_000_000, 2_000_000


def free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


@contextlib.contextmanager
def redis(bench: Bench, tool: Tool, checks: bool) -> Iterator[str]:
    """Gives the port of a server that has all its keys, on glibc's malloc and not on jemalloc."""
    port = free_port()
    preloads = [tool.env.get("LD_PRELOAD", ""), "libc.so.6",
                *[f"{bench.folder}/check_on_request.so"] * checks]
    server = subprocess.Popen(
        ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", bench.folder,
         "--enable-debug-command", "yes"], cwd=bench.folder, stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL, env=BASE_ENV | tool.env | {"LD_PRELOAD": " ".join(preloads)})
    try:
        eventually(lambda: bool(run(["redis-cli", "-p", port, "ping"]).stdout == "PONG\n"))
        run(["redis-cli", "-p", port, "debug", "populate", KEYS, "old", 100])
        yield port
    finally:
        server.kill()
        server.wait()


def check_ms(requests: Path) -> float:
    start = time.perf_counter()
    requests.read_bytes()
    return (time.perf_counter() - start) * 1000


def under_load(bench: Bench, tool: Tool, checks: bool) -> Figures:
    with redis(bench, tool, checks) as port, subprocess.Popen(
            ["redis-benchmark", "-h", "127.0.0.1", "-p", port, "-t", "set", "-d", "100", "-P", "16",
             "-c", "8", "-r", "100000", "-n", str(REQUESTS), "--csv"],
            stdout=subprocess.PIPE, text=True, env=BASE_ENV) as load:
        time.sleep(0.5)
        figures = {"check_ms": check_ms(bench.folder / "requests")} if checks else {}
        rows = list(csv.DictReader(load.communicate()[0].splitlines()))
    if not rows:
        sys.exit(f"Redis did not answer under {tool.name}")
    return figures | {"seconds_each": 1 / float(rows[0]["rps"]),
                      "p99_ms": float(rows[0]["p99_latency_ms"]),
                      "worst_ms": float(rows[0]["max_latency_ms"])}


def best(bench: Bench, tools: list[Tool], checks: bool) -> list[Figures]:
    rounds = [[under_load(bench, tool, checks) for tool in tools] for _ in range(bench.runs)]
    return [{name: min(sample[name] for sample in samples) for name in samples[0]}
            for samples in zip(*rounds)]


def server(bench: Bench, _: Namespace) -> None:
    """Redis with a million keys under load, and a check in the middle of that load"""
    def cells(figures: Figures) -> list[str]:
        return [f"{1 / figures['seconds_each']:,.0f}", f"{figures['p99_ms']:.2f} ms",
                f"{figures['worst_ms']:.0f} ms"]

    os.mkfifo(bench.folder / "requests")
    header = ["", "Requests a second", "99th percentile", "Slowest"]
    tools = [PLAIN, SAMPLED, LEAKSCAN, bench.lsan]
    print_table("Redis under load", header, ([tool.name, *cells(figures)] for tool, figures
                                             in zip(tools, best(bench, tools, False))))
    print_table("The same with one check", [*header, "Check"],
                ([tool.name, *cells(figures), f"{figures['check_ms']:.0f} ms"]
                 for tool, figures in zip(tools[1:], best(bench, tools[1:], True))))


def forks(bench: Bench, _: Namespace) -> None:
    """a server that forks for each request"""
    tools = [PLAIN, LEAKSCAN, Tool("listen=1", LEAKSCAN.env | {"LEAKSCAN_OPTIONS": "listen=1"}),
             Tool("run --listen", launcher=(str(COMMAND), "run", "--listen", "--")), bench.lsan]
    times = [cost["fork_us"] for cost in bench.best([Job(tool, ["./forks", "200"])
                                                     for tool in tools])]
    print_table("From fork to the child's end; the last two check each child",
                ["", "Each", "Over plain"],
                ([tool.name, f"{each / 1000:.2f} ms", f"{ratio(each, times[0]):.1f}"]
                 for tool, each in zip(tools, times)))
