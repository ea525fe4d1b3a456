"""Every scenario, linked and preloaded, and a matrix of other ways to build and run them.

LEAKSCAN_MATRIX=all runs the whole matrix, and names with commas between them those variants.
Any other word seeds a sample of it, as the commit does by default.
LEAKSCAN_REPEAT runs each program that many times, since some are races.
"""
import pytest

from harness import ALLOCATORS, COMMAND, LIB, LINK, PROGRAMS, RUNTIME
from scenario import REPEAT, Variant, cases, check, scenarios

NO_PTRACE = ("ptrace", "ptrace-for-waits")
GDB = ("gdb", "-nx", "-batch-silent", "-return-child-result",
       "-ex", "handle all nostop noprint pass", "-ex", "run", "--args")


def preloaded(*libraries, **settings):
    return Variant(link=(), env={"LD_PRELOAD": ":".join(map(str, libraries))}, **settings)


def allocator_variants(name, library):
    keep = ("-Wl,--push-state,--no-as-needed", f"-l:{library}", "-Wl,--pop-state")
    after = {"lacks": ("glibc-malloc",)}
    first = {"lacks": ("glibc-malloc", "hooks"), "hooked": False}
    return {f"{name}-linked-after": Variant(link=(*LINK, *keep), **after),
            f"{name}-linked-first": Variant(link=(*keep, *LINK), **first),
            f"{name}-preloaded-after": preloaded(RUNTIME, library, **after),
            f"{name}-preloaded-first": preloaded(library, RUNTIME, **first)}


EVERYDAY = {"linked": Variant(), "preloaded": preloaded(RUNTIME)}
OTHERS = {
    "static": Variant(link=(f"-L{LIB}", "-l:libleakscan.a"), env={"PATH": COMMAND.parent},
                      lacks=("shared-runtime",)),
    "clang": Variant(compilers=("clang", "clang++")),
    "O0": Variant(flags=("-O0",)),
    "lto": Variant(flags=("-flto",)),
    "no-pie": Variant(flags=("-fno-pie", "-no-pie")),
    **{linker: Variant(flags=(f"-fuse-ld={linker}", "-Wl,--gc-sections"))
       for linker in ("bfd", "gold", "lld")},
    "gdb": Variant(launcher=GDB, lacks=(*NO_PTRACE, "no-gdb")),
    "strace": Variant(launcher=("strace", "-f", "-o", "/dev/null"), lacks=NO_PTRACE),
    "signals": Variant(env={"LEAKSCAN_OPTIONS": "stop=signals"}, lacks=NO_PTRACE),
    "sampled": Variant(env={"LEAKSCAN_OPTIONS": "sample=65536"}, samples=True),
    "libunwind": Variant(env={"LEAKSCAN_OPTIONS": "unwinder=libunwind"},
                         lacks=("own-unwinder",)),
}
for allocator in ALLOCATORS.items():
    OTHERS |= allocator_variants(*allocator)


@pytest.mark.parametrize("source, variant", cases(scenarios(), EVERYDAY, OTHERS))
def test_scenario(source, variant, tmp_path):
    check(source, variant, tmp_path, REPEAT)


@pytest.mark.parametrize("name", ["nonroot/thread_heap.c", "nonroot/freed_block.c"])
def test_heaps_for_huge_pages_are_no_roots(name, tmp_path):
    """They are smaller than usual, and lie at the usual alignment one time in eight."""
    tuned = Variant(env={"GLIBC_TUNABLES": "glibc.malloc.hugetlb=2",
                         "LEAKSCAN_OPTIONS": "symbolize=0"})
    check(PROGRAMS.parent / "scenarios" / name, tuned, tmp_path, repeat=5)
