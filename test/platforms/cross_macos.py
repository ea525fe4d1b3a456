"""Inspects what the macOS cross build made, since nothing here can run it.

`./dev cross macos` runs this once for each processor, with LEAKSCAN_BUILD at its folder.
"""
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, COMMAND, LIB, ROOT

RUNTIME = LIB / "libleakscan.dylib"
CPU = BUILD.name
SYSTEM = "/usr/lib/libSystem.B.dylib"
ALLOCATORS = ["malloc", "calloc", "realloc", "valloc", "free"]
ALWAYS = {*ALLOCATORS, "aligned_alloc", "posix_memalign", "reallocf", "reallocarray$DARWIN_EXTSN",
          *(f"malloc_zone_{name}" for name in [*ALLOCATORS, "memalign"]),
          "malloc_zone_batch_malloc", "malloc_zone_batch_free", "malloc_destroy_zone",
          "reallocarrayf$DARWIN_EXTSN", "execve", "posix_spawn", "sigaction", "signal",
          "exit", "_exit", "__exit", "close", "close$NOCANCEL", "dup2", "sigaltstack"}
SINCE_MACOS_14 = {
    *(f"malloc_type_{name}" for name in [*ALLOCATORS, "aligned_alloc", "posix_memalign"]),
    *(f"malloc_type_zone_{name}" for name in [*ALLOCATORS, "memalign"]),
    "malloc_zone_malloc_with_options_np", "malloc_type_zone_malloc_with_options_np",
    "malloc_type_zone_malloc_with_options_internal"}
NEWER_THAN_THE_SDK = {"malloc_zone_malloc_with_options", "malloc_type_zone_malloc_with_options"}
ALIGNED, NOTHROW = "St11align_val_t", "RKSt9nothrow_t"
FORMS = ["", NOTHROW, ALIGNED, ALIGNED + NOTHROW]
SIZED = ["m", "m" + ALIGNED]
OPERATORS = {*(stem + form for stem in ["_Znwm", "_Znam"] for form in FORMS),
             *(stem + form for stem in ["_ZdlPv", "_ZdaPv"] for form in FORMS + SIZED)}
PROGRAM_HOOKS = {"__lsan_default_options", "__lsan_default_suppressions", "__lsan_is_turned_off"}


def llvm(tool, *arguments):
    """Debian puts only some of LLVM's tools on the PATH."""
    folder = Path(shutil.which("llvm-nm")).resolve().parent
    return subprocess.check_output([folder / f"llvm-{tool}", *arguments], text=True)


def imports(file):
    """Each undefined symbol, without its underscore: whether it is weak, and where it is sought."""
    lines = llvm("nm", "-m", "--undefined-only", file).splitlines()
    rows = [re.search(r"(weak )?external _?(\S+) ?\(?([^)]*)", line) for line in lines]
    return {row[2]: (bool(row[1]), row[3]) for row in rows}


def interposed():
    """The name of the function that takes each replaced symbol's place."""
    section = re.search(r"__interpose\s+segname __DATA\s+addr (\w+)\s+size (\w+)\s+offset (\d+)",
                        llvm("otool", "-l", RUNTIME))
    start, size, offset = (int(number, 0) for number in section.groups())
    contents = RUNTIME.read_bytes()[offset:offset + size]
    fixups = llvm("objdump", "--macho", "--bind", "--rebase", RUNTIME)
    bound = {int(address, 16): name for address, name
             in re.findall(r"__interpose +(\w+) +pointer +0 \S+ +_(\S+)", fixups)}
    rebased = {int(at, 16) for at in re.findall(r"__interpose +(\w+) +pointer$", fixups, re.M)}
    functions = {int(address, 16): name for address, name
                 in re.findall(r"^(\w+) t _(\S+)", llvm("nm", RUNTIME), re.M)}
    assert rebased == set(range(start, start + size, 16))
    return {bound[start + at + 8]: functions[int.from_bytes(contents[at:at + 8], "little")]
            for at in range(0, size, 16)}


@pytest.mark.parametrize("file", [RUNTIME, COMMAND], ids=["runtime", "command"])
def test_is_for_the_processor_and_needs_only_libsystem(file):
    assert {"aarch64": "ARM64", "x86_64": "X86_64"}[CPU] in llvm("otool", "-hv", file).split()
    commands = llvm("otool", "-l", file)
    assert re.findall(r"LC_LOAD\w*_DYLIB\s+cmdsize \d+\s+name (\S+)", commands) == [SYSTEM]
    assert re.search(r"minos 12\.0\b", commands)
    assert "LC_UUID" in commands
    assert "LC_CODE_SIGNATURE" in commands or CPU == "x86_64"


def test_install_name():
    assert llvm("otool", "-D", RUNTIME).split()[-1] == "@rpath/libleakscan.dylib"


def test_each_hook_is_paired_with_its_own_function():
    pairs = interposed()
    assert set(pairs) == ALWAYS | SINCE_MACOS_14 | NEWER_THAN_THE_SDK | OPERATORS
    odd = {"reallocarray$DARWIN_EXTSN": "reallocarray",
           "reallocarrayf$DARWIN_EXTSN": "reallocarrayf",
           "close$NOCANCEL": "close_without_cancelling"}
    assert pairs == {name: "hook_" + odd.get(name, name) for name in pairs}


def test_only_weak_references_are_left_to_the_program():
    outside = {name: weak for name, (weak, source) in imports(RUNTIME).items()
               if source != "from libSystem"}
    assert outside == dict.fromkeys(OPERATORS | PROGRAM_HOOKS | NEWER_THAN_THE_SDK, True)
    assert {source for _, source in imports(COMMAND).values()} == {"from libSystem"}


def test_loads_where_the_typed_calls_are_missing():
    found = imports(RUNTIME)
    assert all(found[name][0] for name in SINCE_MACOS_14)
    assert not any(found[name][0] for name in ALWAYS)


def test_exports_only_the_api():
    exported = set(re.findall(r" _(\S+)", llvm("objdump", "--macho", "--exports-trie", RUNTIME)))
    headers = "".join(path.read_text() for path in (ROOT / "include").rglob("*.h"))
    api = set(re.findall(r"(leakscan_\w+)\(", headers))
    source = (ROOT / "runtime" / "hooks" / "api.c").read_text()
    lsan = set(re.findall(r"LS_EXPORT \w+ (__lsan_\w+)", source))
    common = {name for name in exported if name.startswith("__sanitizer_")}
    assert "__sanitizer_set_death_callback" in common
    assert exported - {"_mh_dylib_header", "__dso_handle"} == api | lsan | common


def test_the_runtime_starts_itself_and_has_no_thread_locals():
    """A thread-local variable would call malloc from inside its hook."""
    sections = re.findall(r"sectname (\S+)", llvm("otool", "-l", RUNTIME))
    assert "__mod_init_func" in sections or "__init_offsets" in sections
    assert not [name for name in sections if name.startswith("__thread")]


def test_the_runtime_has_no_cancellation_point():
    calls = {"open", "read", "write", "poll", "usleep", "waitpid", "fcntl", "accept", "sendmsg"}
    assert {name + "$NOCANCEL" for name in calls} <= set(imports(RUNTIME))
    assert not calls & set(imports(RUNTIME))


def test_the_command_inserts_the_runtime():
    assert b"DYLD_INSERT_LIBRARIES\0" in COMMAND.read_bytes()
    assert RUNTIME.name.encode() + b"\0" in COMMAND.read_bytes()
