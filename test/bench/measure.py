"""The tools that are compared, and what one run under a tool costs."""
import re
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Iterable, Sequence

from harness import BASE_ENV, RUNTIME, build, run

WORKLOADS = Path(__file__).resolve().parent / "workloads"
TIME_LIMIT = 3600

# "cpu" and "wall" in seconds, "peak_mb", and every NAME=NUMBER that the workload printed.
Figures = dict[str, float]


@dataclass(frozen=True)
class Tool:
    name: str
    env: dict[str, str] = field(default_factory=dict)
    launcher: tuple[str, ...] = ()

    def having(self, **env: str) -> "Tool":
        return replace(self, env=self.env | env)


PLAIN = Tool("plain")
LEAKSCAN = Tool("leakscan", {"LD_PRELOAD": str(RUNTIME)})
SAMPLED = Tool("sample=65536", LEAKSCAN.env | {"LEAKSCAN_OPTIONS": "sample=65536"})
ON_REQUEST = {"heaptrack": Tool("heaptrack", launcher=("heaptrack", "-o", "heaptrack.out")),
              "valgrind": Tool("Valgrind", launcher=("valgrind", "-q", "--leak-check=no"))}


@dataclass(frozen=True)
class Job:
    tool: Tool
    argv: Sequence[str]
    status: int = 0
    must_print: str = ""  # On standard error: proof that the work was done.


def ask_compiler(question: str) -> str:
    return subprocess.check_output(["c++", question], text=True, env=BASE_ENV).strip()


class Bench:
    """A scratch folder with the workloads built in it."""

    def __init__(self, folder: Path, runs: int) -> None:
        self.folder, self.runs = folder, runs
        for source in WORKLOADS.glob("*.c"):
            if source.stem in ("check_on_request", "early_malloc", "plant"):
                build(source, folder, "-D_GNU_SOURCE", "-shared", "-fPIC", link=[],
                      name=f"{source.stem}.so")
            else:
                build(source, folder, "-D_GNU_SOURCE", link=[])
        library = ask_compiler("-print-file-name=liblsan.so")
        self.lsan = Tool("LeakSanitizer", {"LD_PRELOAD": f"{library}:{folder}/early_malloc.so"})

    def once(self, job: Job) -> Figures:
        # GNU time, since a child of this process would inherit its peak size.
        settings = [f"{key}={value}" for key, value in job.tool.env.items()]
        status, stdout, stderr = run(
            ["time", "-f", "\n%U %S %e %M", "env", "PYTHONMALLOC=malloc", *settings,
             *job.tool.launcher, *job.argv], cwd=self.folder, limit=TIME_LIMIT)
        if status != job.status or job.must_print not in stderr:
            sys.exit(f"{' '.join(job.argv)} went wrong under {job.tool.name}, with status "
                     f"{status}:\n{stderr[-2000:]}")
        user, system, wall, peak_kib = map(float, stderr.splitlines()[-1].split())
        printed = {name: float(value) for name, value in re.findall(r"(\w+)=([\d.]+)", stdout)}
        return {"cpu": user + system, "wall": wall, "peak_mb": peak_kib / 1024} | printed

    def best(self, jobs: Sequence[Job]) -> list[Figures]:
        """Runs alternate and the least of each figure counts: noise only ever adds."""
        rounds = [[self.once(job) for job in jobs] for _ in range(self.runs)]
        return [{name: min(sample[name] for sample in samples) for name in samples[0]}
                for samples in zip(*rounds)]


def ratio(figure: float, base: float) -> float:
    """Times come in hundredths of a second, so a very short one reads as zero."""
    return max(figure, 0.01) / max(base, 0.01)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
