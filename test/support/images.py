"""Builds small ELF and Mach-O files."""
import functools
import subprocess
from pathlib import Path
from typing import Sequence

SOURCES = Path(__file__).resolve().parents[1] / "programs" / "image"


def output_of(*argv: object) -> str:
    return subprocess.run([str(word) for word in argv], check=True, stdout=subprocess.PIPE,
                          text=True).stdout


@functools.cache
def llvm(tool: str) -> str:
    """Debian keeps some of LLVM's tools beside clang, off the path."""
    return output_of("clang", f"-print-prog-name={tool}").strip()


def build_elf(path: Path, *flags: str, compiler: str = "cc") -> Path:
    output_of(compiler, "-O1", "-fPIC", "-shared", SOURCES / "data.c", "-o", path, *flags)
    return path


def build_macho(path: Path, cpu: str = "arm64", kind: Sequence[str] = ("-dylib",)) -> Path:
    """Leaves the object files beside it, as PATH.data.o and PATH.classes.o."""
    sources = {f"{path}.{source.stem}.o": source
               for source in (SOURCES / "data.c", SOURCES / "classes.m")}
    for target, source in sources.items():
        output_of("clang", "-target", f"{cpu}-apple-macos11", "-O1", "-g", "-fcommon", "-c",
                  '-DUSER_SECTION="__DATA,__mine"', source, "-o", target)
    output_of(llvm("ld64.lld"), "-arch", cpu, "-platform_version", "macos", "11.0", "11.0", *kind,
              "-undefined", "dynamic_lookup", *sources, "-o", path)
    return path


def build_fat(path: Path) -> Path:
    slices = [build_macho(Path(f"{path}.{cpu}"), cpu) for cpu in ("x86_64", "arm64")]
    output_of(llvm("llvm-lipo"), "-create", *slices, "-output", path)
    return path
