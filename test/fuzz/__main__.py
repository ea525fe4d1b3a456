"""Builds the fuzz targets, gives them seeds and runs each for a while."""
import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

from images import build_elf, build_fat

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = ROOT / "build-fuzz"


def elf_seeds(folder: Path) -> list[Path]:
    small = ["-nostdlib", "-Wl,-z,noseparate-code"]
    variants = [small, [*small, "-m32"], [*small, "-s", "-Wl,--hash-style=sysv"], ["-c"]]
    seeds = [build_elf(folder / f"elf{number}", *flags) for number, flags in enumerate(variants)]
    without_sections = bytearray(seeds[0].read_bytes())
    without_sections[40:48] = bytes(8)
    (folder / "bare").write_bytes(without_sections)
    return [*seeds, folder / "bare"]


def macho_seeds(folder: Path) -> list[Path]:
    build_fat(folder / "fat")
    return sorted(folder.glob("fat*"))


def cfi_seeds(folder: Path) -> list[Path]:
    program, tables = folder / "program", folder / "tables"
    subprocess.run(["clang", "-O2", "-shared", "-fPIC", f"-I{ROOT}", "-o", program,
                    ROOT / "test/programs/unwinding/call_tree.c"], check=True)
    subprocess.run(["llvm-objcopy", "-Obinary", "--only-section=.eh_frame_hdr",
                    "--only-section=.eh_frame", program, tables], check=True)
    return [tables]


def core_seeds(folder: Path) -> list[Path]:
    """The core of a program that has hardly any heap or stack."""
    program = BUILD / "dumped"
    subprocess.run(["clang", "-O1", "-o", program, HERE / "dumped.c"], check=True)
    subprocess.run(["gdb", "-nx", "-batch", "-ex", "set startup-with-shell off", "-ex", "run",
                    "-ex", "gcore core", program], cwd=folder,
                   env={"MALLOC_TOP_PAD_": "0", "PATH": "/usr/bin"}, capture_output=True,
                   check=True)
    return [folder / "core"]


def written(contents: bytes) -> Callable[[Path], list[Path]]:
    def write(folder: Path) -> list[Path]:
        (folder / "seed").write_bytes(contents)
        return [folder / "seed"]
    return write


SEEDS: dict[str, Callable[[Path], list[Path]]] = {
    "elf": elf_seeds,
    "live": written(b"leakscan\x01\x02" + bytes(6)),
    "macho": macho_seeds,
    "snapshot": lambda _: [HERE / "seed.json"],
    "core": core_seeds,
    "heap": written(bytes(9)),
    "suppressions": lambda _: [HERE / "seed.supp"],
    "cfi": cfi_seeds,
    "expression": written(bytes([0x71, 8, 0x06, 0x33, 0x24, 0x22])),
    "options": written(b"exitcode=7:save='a b',color=never use_tls=0 handle_segv=1"),
}


def fuzz(name: str, seconds: int) -> bool:
    """The corpus stays in the build folder, so each run goes on from the last."""
    corpus = BUILD / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for seed in SEEDS[name](Path(folder)):
            shutil.copy(seed, corpus)
    log = BUILD / f"{name}.log"
    with log.open("w") as output:
        status = subprocess.call([BUILD / "bin" / f"{name}_fuzz", f"-max_total_time={seconds}",
                                  "-timeout=10", f"-artifact_prefix={BUILD}/{name}-", corpus],
                                 stderr=output)
    lines = log.read_text(errors="replace").splitlines()
    print(f"{name}: {lines[-1]}" + (f"\n{name}: FAILED; see {log}" if status else ""), flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("seconds", type=int, help="how long to run each target")
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(SEEDS)}; all by default")
    arguments = parser.parse_args()
    names = arguments.targets or list(SEEDS)
    if arguments.seconds < 1 or not set(names) <= set(SEEDS):
        parser.error(f"expected at least 1 second, and targets among {', '.join(SEEDS)}")
    subprocess.run(["cmake", "-S", ROOT, "-B", BUILD, "-G", "Ninja", "--log-level=WARNING",
                    "-DCMAKE_C_COMPILER=clang", "-DLEAKSCAN_FUZZ=ON"], check=True)
    subprocess.run(["cmake", "--build", BUILD, "--target", *(f"{name}_fuzz" for name in names)],
                   check=True)
    passed = [fuzz(name, arguments.seconds) for name in names]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
