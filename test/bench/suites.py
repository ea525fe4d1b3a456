"""What `leakscan suite` adds to a project's build steps."""
import random
import shutil
import subprocess
from argparse import Namespace

from bench.measure import PLAIN, WORKLOADS, Bench, Job, Tool, print_table, ratio
from harness import BASE_ENV, COMMAND

TESTS, WORDS_PER_TEST, PROCESSES = 100, 20_000, 10_000


def prepare_project(bench: Bench) -> str:
    """Gives the names of its tests. Every tenth leaks."""
    folder = shutil.copytree(WORKLOADS / "project", bench.folder / "project")
    chance = random.Random(1)
    for number in range(TESTS):
        words = [f"w{chance.randrange(5000)}" for _ in range(WORDS_PER_TEST)]
        (folder / f"{number}.txt").write_text(" ".join(words + ["leak"] * (number % 10 == 0)))
    subprocess.run("autoreconf -i && ./configure && make words_test", shell=True, cwd=folder,
                   env=BASE_ENV, check=True, capture_output=True)
    return " ".join(f"{number}.txt" for number in range(TESTS))


def suite(bench: Bench, _: Namespace) -> None:
    """./configure, make check and many tiny processes, under `leakscan suite`"""
    tests = prepare_project(bench)
    steps = [("`./configure`", "./configure", "process(es) were checked"),
             (f"`make check`, {TESTS} tests", f"make -j2 check TESTS='{tests}'",
              "10 of them leaked"),
             (f"{PROCESSES:,} programs that do nothing",
              f"seq {PROCESSES} | xargs -P2 -n1 ../tiny", f"{PROCESSES} process(es) were checked")]
    ours = Tool("leakscan", launcher=(str(COMMAND), "suite", "--options=exitcode=0", "--"))
    # Without these options the system's tools would fail, or write into what configure reads.
    theirs = bench.lsan.having(LSAN_OPTIONS=f"exitcode=0:log_path={bench.folder}/lsan")
    rows = []
    for label, script, proof in steps:
        argv = ["sh", "-c", f"cd project && {script}"]
        plain, *others = bench.best([Job(PLAIN, argv), Job(ours, argv, must_print=proof),
                                     Job(theirs, argv)])
        rows.append([label, f"{plain['wall']:.2f} s",
                     *(f"{ratio(figures[what], plain[what]):.2f}"
                       for figures in others for what in ("wall", "cpu")),
                     f"{others[0]['peak_mb']:.0f} MB"])
    print_table("A project under `leakscan suite`",
                ["", "Alone", "leakscan: time", "CPU", "LeakSanitizer: time", "CPU",
                 "Largest process under leakscan"], rows)
