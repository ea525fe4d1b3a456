"""The scenarios on a real AArch64 kernel, under qemu-system. `./dev boot` prepares and runs this.

The machine has no disk and no network. It gets its files in its initial memory, at the paths that
they have here, and prints an archive of the outcomes on its console.
"""
import base64
import io
import os
import shlex
import shutil
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from aarch64 import GCC, LIBRARIES, NEW_CPU, PROTECTED
from harness import BUILD, COMMAND, RUNTIME, Outcome
from scenario import Variant, applies, compile_scenario, judge, name_of, scenarios

GUEST = BUILD / "guest"
KERNEL = os.environ.get("LEAKSCAN_KERNEL") or max(GUEST.glob("boot/vmlinuz-*"))
BUILT = Variant(compilers=GCC, cpu="aarch64", flags=PROTECTED)
BY_SIGNAL = Variant(lacks=("ptrace", "ptrace-for-waits"))
# Yama's ptrace_scope, the user, the options, and what a scenario can count on.
SETTINGS = {"root": (0, "root", "", Variant()),
            "signals": (0, "root", "stop=signals", BY_SIGNAL),
            "yama-1": (1, "nobody", "", Variant()),
            "yama-2": (2, "nobody", "", BY_SIGNAL)}
# docs/platforms.md gives the reason.
SOURCES = [source for source in scenarios("aarch64")
           if name_of(source) != "thread_waits_after_setuid"]
CASES = [pytest.param(name, source, id=f"{name}-{name_of(source)}")
         for name, (*_, variant) in SETTINGS.items()
         for source in SOURCES if applies(source, variant)]

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t devtmpfs dev /dev
mkdir -m 1777 /dev/shm /work-folder /outcomes
chmod 1777 /tmp
cd /work-folder
one() {{
    echo "$2" >/proc/sys/kernel/yama/ptrace_scope
    LEAKSCAN_REPORT=1 LEAKSCAN_OPTIONS=$4 timeout -s KILL 120 su -m "$3" -c "exec $5" \\
        </dev/null >"/outcomes/$1.stdout" 2>"/outcomes/$1.stderr"
    echo $? >"/outcomes/$1.status"
    rm -rf ./*
}}
{jobs}
echo OUTCOMES
tar -cz -C /outcomes . | base64
echo OUTCOMES
poweroff -f
"""


def lay_out(root, files, jobs):
    for folder in ("bin", "dev", "etc", "lib", "proc", "tmp"):
        (root / folder).mkdir(parents=True)
    for library in (*Path("/usr/aarch64-linux-gnu/lib").glob("*.so.?"), *LIBRARIES.glob("*.so.*")):
        if library.exists():
            shutil.copy(library, root / "lib")
    shutil.copy(next(GUEST.glob("**/bin/busybox")), root / "bin")
    for path in files:
        copy = root / path.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    (root / "etc/passwd").write_text("root::0:0::/:/bin/sh\nnobody::65534:65534::/:/bin/sh\n")
    (root / "init").write_text(INIT.format(jobs="\n".join(jobs)))
    (root / "init").chmod(0o755)


def boot(root):
    """Returns the files of /outcomes, by name."""
    subprocess.run("find . | cpio --quiet -o -H newc -R 0:0 >../initrd", shell=True, cwd=root,
                   check=True)
    console = subprocess.run(
        ["qemu-system-aarch64", "-M", "virt", *NEW_CPU, "-smp", "2", "-m", "6G", "-nic", "none",
         "-nographic", "-no-reboot", "-kernel", KERNEL, "-initrd", root.parent / "initrd",
         "-append", "console=ttyAMA0 loglevel=1 panic=-1"],
        stdin=subprocess.DEVNULL, capture_output=True, timeout=3600, check=True).stdout
    assert console.count(b"OUTCOMES\r") == 2, console.decode(errors="replace")
    with tarfile.open(fileobj=io.BytesIO(base64.b64decode(console.split(b"OUTCOMES\r")[1]))) as tar:
        return {Path(member.name).name: tar.extractfile(member).read().decode(errors="replace")
                for member in tar if member.isfile()}


@pytest.fixture(scope="module")
def outcomes(request, tmp_path_factory):
    """One boot runs all the cases that were chosen."""
    chosen = {item.callspec.id: item.callspec.params for item in request.session.items}
    folders = {source: tmp_path_factory.mktemp(source.stem)
               for source in {case["source"] for case in chosen.values()}}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        commands = dict(zip(folders, pool.map(
            lambda source: compile_scenario(source, BUILT, folders[source]), folders)))
    jobs = [shlex.join(map(str, ["one", name, *SETTINGS[case["setting"]][:3],
                                 shlex.join(map(str, commands[case["source"]]))]))
            for name, case in chosen.items()]
    root = tmp_path_factory.mktemp("machine") / "root"
    lay_out(root, [COMMAND, RUNTIME, *(path for folder in folders.values()
                                       for path in folder.iterdir())], jobs)
    found = boot(root)
    return {name: Outcome(int(found[f"{name}.status"]), found[f"{name}.stdout"],
                          found[f"{name}.stderr"]) for name in chosen}


@pytest.mark.parametrize("setting, source", CASES)
def test_scenario(setting, source, outcomes):
    judge(source, SETTINGS[setting][3], outcomes[f"{setting}-{name_of(source)}"])
