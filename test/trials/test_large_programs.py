"""Large unmodified programs behave as they do alone. The long form also asks Valgrind."""
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from harness import COMMAND, leaked, run
from servers import NGINX, use_nginx, use_redis
from trials import SOAK, processes_in, wait_until

PYTHON = """
import concurrent.futures, ctypes, decimal, json, os, sqlite3, subprocess
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    print(sum(pool.map(lambda n: len(json.dumps(list(range(n)))), range(300))))
print(sqlite3.connect(":memory:").execute("select 6 * 7").fetchall(), flush=True)
print(subprocess.run(["echo", "child"], capture_output=True).stdout)
"""
PERL = """
use threads;
my @sums = map { threads->create(sub { my %h = map { $_ => 1 } 1 .. 5000; scalar keys %h }) } 1, 2;
print $_->join, "\\n" for @sums;
"""
NODE = """
const { Worker } = require("worker_threads");
require("zlib").gzip("x".repeat(100000), (_, packed) => {
    const worker = new Worker("require('worker_threads').parentPort.postMessage(7)", {eval: true});
    worker.on("message", (number) => console.log(packed.length > 0, number));
});
"""
JAVA = """
public class Sum {
    public static void main(String[] words) {
        System.out.println(java.util.stream.IntStream.range(0, 100000).parallel()
            .mapToObj(Integer::toString).mapToInt(String::length).sum());
    }
}
"""
RUST = """
fn main() {
    let workers: Vec<_> = (1..5).map(|n| std::thread::spawn(move || {
        (0..n * 1000).map(|i| (i, i.to_string())).collect::<std::collections::HashMap<_, _>>()
    })).collect();
    println!("{}", workers.into_iter().map(|w| w.join().unwrap().len()).sum::<usize>());
    let lost = vec![1u8; 77];
    unsafe { std::ptr::read_volatile(&lost.as_ptr()) };
    std::mem::forget(lost);
}
"""
FILES = {
    "work.py": PYTHON, "work.pl": PERL, "work.js": NODE, "Sum.java": JAVA, "work.rs": RUST,
    "one.c": '#include <stdio.h>\nint two(void);\nint main(void) { printf("%d\\n", two()); }\n',
    "two.c": "int two(void) { return 2; }\n",
    "Makefile": "run: both\n\t./both\nboth: one.o two.o\n\tcc -o $@ $^\n"}
COMMIT = "git init -q && git add . && git -c user.name=n -c user.email=n@example.com commit -qm m"
# The command, and what prepares for it.
PROGRAMS = {
    "python": ("python3 -B work.py", ""),
    "perl": ("perl work.pl", ""),
    "git": ("git grep --threads=4 -n two", COMMIT),
    "gcc": ("gcc -O2 -S -o - one.c", ""),
    "gdb": ("gdb -nx -batch -ex 'break two' -ex run -ex bt -ex kill ./both",
            "cc -g one.c two.c -o both"),
    "node": ("node work.js", ""),
    "java": ("java -XX:-UsePerfData Sum", "javac Sum.java"),
    "rust": ("./work", "rustc -g -O work.rs"),
    "glib": ("gio info -a standard::size one.c", ""),
    "make": ("make -s -B -j2", "")}
# docs/dev/trials.md says why Valgrind's totals differ for these.
EXPLAINED = {"gdb", "java", "make", "nginx"}


class Known(NamedTuple):
    """Leaked blocks on Debian 12, and a pattern that each direct record has on any system."""
    fewest: int = 0
    most: int = 0
    stack: str = "(?!)"


# The other programs have none. A range is for timing, paths and stale words.
KNOWN = {
    "gcc": Known(14, 14, r"gcc-\d+\+|cc1\+"),
    "gdb": Known(1170, 1190, r"#1 \w+ in xmalloc .*\n.*/gdb\+"),
    "java": Known(7, 26, r" in (JLI_|WatcherThread::|CompileBroker::init_compiler_runtime)"),
    "rust": Known(1, 1, r"leak of 77 byte"),
    "make": Known(470, 478, r"(gcc-\d+|cc1|-as|collect2|-ld\.bfd)\+"),
}
RELEASE = Path("/etc/debian_version")
IS_DEBIAN_12 = RELEASE.exists() and RELEASE.read_text().startswith("12.")


def need(command):
    if command and not command.startswith("./") and not shutil.which(command.split()[0]):
        pytest.skip(f"{command.split()[0]} is not installed")


def leakscan_total(report):
    found = leaked(report)
    return found[0] + found[2], found[1] + found[3]


def valgrind_total(folder, kinds):
    report = "".join(log.read_text() for log in folder.glob("valgrind.*")).replace(",", "")
    rows = re.findall(rf"(?:{kinds}) lost: (\d+) bytes in (\d+) blocks", report)
    return tuple(sum(int(row[column]) for row in rows) for column in (0, 1))


def assert_leaks_what_is_known(name, report):
    known = KNOWN.get(name, Known())
    records = re.findall(r"^Direct leak of .*\n(?: .*\n)*", report, re.M)
    assert not [record for record in records if not re.search(known.stack, record)]
    assert known.fewest <= leakscan_total(report)[1] <= known.most or not IS_DEBIAN_12, report


def compare(name, folder, work):
    """`work` runs the program behind a launcher, and gives its outcome."""
    alone = work([])
    checked = work([COMMAND, "run", "--"])
    wait_until(lambda: not processes_in(folder))
    found = leakscan_total(checked.stderr)
    assert alone.status == 0 and alone.stdout and checked.stdout == alone.stdout, checked.stderr
    assert checked.status == (23 if any(found) else 0), checked.stderr
    assert "SUMMARY: leakscan" in checked.stderr and "incomplete" not in checked.stderr
    assert_leaks_what_is_known(name, checked.stderr)
    if SOAK:
        (folder / "leakscan.log").write_text(checked.stderr)
        # Its clean-up of the C library clears `environ`, which makes leaks of what that held.
        work(["valgrind", "--leak-check=full", "--trace-children=yes", "--undef-value-errors=no",
              "--run-libc-freeres=no", f"--log-file={folder}/valgrind.%p"])
        lost = valgrind_total(folder, "definitely|indirectly")
        print(f"{name}: leakscan {found}, Valgrind {lost}, "
              f"possibly {valgrind_total(folder, 'possibly')}")
        assert found == lost or name in EXPLAINED


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name, tmp_path):
    def work(launcher):
        outcome = run([*launcher, *shlex.split(command)], {"HOME": tmp_path}, tmp_path, 900)
        return outcome._replace(stdout=re.sub(r"process \d+", "process", outcome.stdout))

    command, preparation = PROGRAMS[name]
    need(command)
    need(preparation)
    for file, text in FILES.items():
        (tmp_path / file).write_text(text)
    subprocess.run(preparation, shell=True, cwd=tmp_path, check=True)
    compare(name, tmp_path, work)


def test_nginx(tmp_path):
    need(NGINX)
    compare("nginx", tmp_path, lambda launcher: use_nginx(launcher, tmp_path))


def test_redis(tmp_path):
    need("redis-server")
    compare("redis", tmp_path, lambda launcher: use_redis(launcher, tmp_path))
