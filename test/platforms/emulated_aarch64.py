"""The scenarios on AArch64, under qemu-user. `./dev cross aarch64` builds for it and runs this."""
import pytest

from aarch64 import GCC, LIBRARIES, NEW_CPU, OLD_CPU, PROTECTED
from harness import BUILD, COMMAND, LIB, PROGRAMS, RUNTIME
from scenario import REPEAT, Variant, cases, check, name_of, scenarios
from unwinding import (EVERY_KIND, assert_has_the_noted_sites, assert_same_as_libunwind,
                       build_call_tree, walk_call_tree)

PROTECTED_RUNTIME = BUILD / "protected" / RUNTIME.relative_to(BUILD)
WHOLE_PAGES = (PROGRAMS / "whole_pages_aarch64.c",)

# docs/dev/platforms.md gives the reasons.
CANNOT_RUN = {"api_registered_file", "nonroot_recycled_huge_block", "process_daemon_pipe",
              "process_fork_without_handlers", "process_ptrace_denied", "thread_waits_after_setuid",
              "memory_hazards_after_setuid", "memory_holes_after_seteuid",
              "root_kernel_after_setuid", "root_kernel_without_descriptors",
              "root_unlinked_shared_memory", "thread_wake_up_after_setuid",
              "process_exec_after_closing_stderr", "process_unshare_after_closing_stderr",
              "root_generated_code", "root_io_uring_beside_shared_memory",
              "root_kernel_in_new_namespace"}
NEED_SMALL_PAGES = {"api_hole_in_copy", "exit_handler_order", "module_unloaded",
                    "nonroot_freed_block_without_break"}


def qemu(*options):
    return ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu",
            "-E", f"LD_LIBRARY_PATH={LIBRARIES}", *options)


def emulated(*options, lacks=(), **settings):
    return Variant(compilers=GCC, cpu="aarch64", launcher=qemu(*options),
                   command=(*qemu(*OLD_CPU), COMMAND),
                   lacks=("ptrace", "ptrace-for-waits", *lacks), **settings)


EVERYDAY = {
    "linked": emulated(*OLD_CPU),
    "protected": emulated(*NEW_CPU, "-E", f"LD_PRELOAD={PROTECTED_RUNTIME}", link=(),
                          flags=PROTECTED),
}
OTHERS = {
    "16k-pages": emulated(*OLD_CPU, "-p", "16384", flags=WHOLE_PAGES),
    "64k-pages": emulated(*NEW_CPU, "-p", "65536", flags=(*PROTECTED, *WHOLE_PAGES)),
    "no-frame-pointer": emulated(*NEW_CPU, flags=(*PROTECTED, "-fomit-frame-pointer")),
    "static": emulated(*OLD_CPU, link=(LIB / "libleakscan.a",), lacks=("shared-runtime",)),
    "libunwind": emulated(*OLD_CPU, env={"LEAKSCAN_OPTIONS": "unwinder=libunwind"},
                          lacks=("own-unwinder",)),
}
SOURCES = [source for source in scenarios("aarch64") if name_of(source) not in CANNOT_RUN]
CASES = [case for case in cases(SOURCES, EVERYDAY, OTHERS)
         if not any(case.id.endswith(f"pages-{name}") for name in NEED_SMALL_PAGES)]


@pytest.mark.parametrize("source, variant", CASES)
def test_scenario(source, variant, tmp_path):
    check(source, variant, tmp_path, REPEAT)


@pytest.mark.parametrize("name", ["linked", "protected", "no-frame-pointer", "64k-pages"])
def test_random_call_trees_have_the_sites_that_they_note(name, tmp_path):
    variant = (EVERYDAY | OTHERS)[name]
    program = build_call_tree(tmp_path, variant)
    # Here only its frame record leads out of a function that called code without tables.
    kinds = EVERY_KIND.replace("n", "") if name == "no-frame-pointer" else EVERY_KIND
    blocks = walk_call_tree(program, variant, 1, kinds, malloc_context_size=100)
    assert_has_the_noted_sites(program, blocks, 100)


def test_random_call_trees_agree_with_libunwind(tmp_path):
    variant = EVERYDAY["linked"]
    assert_same_as_libunwind(build_call_tree(tmp_path, variant), variant, 2, 30)
