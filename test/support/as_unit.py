"""as_unit.py UNIT-FILE PROGRAM ARG...: becomes the program, under the system call filters that
systemd would give that unit. Its mounts, users and limits are left out."""
import errno
import mmap
import os
import socket
import subprocess
import sys
from pathlib import Path

import seccomp

# What RestrictNamespaces forbids: the CLONE_NEW flags.
NAMESPACES = [0x80, 0x20000, 0x2000000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000]


def settings(unit: Path, key: str) -> list[str]:
    lines = (line.partition("=") for line in unit.read_text().splitlines())
    return [value.strip() for name, _, value in lines if name.strip() == key]


def expand(name: str) -> set[str]:
    if not name.startswith("@"):
        return {name}
    listing = subprocess.check_output(["systemd-analyze", "syscall-filter", name], text=True)
    members = [line.strip() for line in listing.splitlines()[1:] if "#" not in line and line]
    return set().union(*map(expand, members))


def allowed_calls(unit: Path) -> set[str]:
    allowed = expand("@default")
    for value in settings(unit, "SystemCallFilter"):
        named = set().union(*map(expand, value.lstrip("~").split()))
        allowed = allowed - named if value.startswith("~") else allowed | named
    return allowed


def refusals(unit: Path) -> seccomp.SyscallFilter:
    def refuse_bits(call: str, argument: int, bits: int) -> None:
        rules.add_rule(seccomp.ERRNO(errno.EPERM), call,
                       seccomp.Arg(argument, seccomp.MASKED_EQ, bits, bits))

    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    if settings(unit, "MemoryDenyWriteExecute") == ["true"]:
        refuse_bits("mmap", 2, mmap.PROT_EXEC | mmap.PROT_WRITE)
        refuse_bits("mprotect", 2, mmap.PROT_EXEC)
        refuse_bits("pkey_mprotect", 2, mmap.PROT_EXEC)
    if settings(unit, "RestrictNamespaces") == ["true"]:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
        rules.add_rule(seccomp.ERRNO(errno.EPERM), "setns")
        for flag in NAMESPACES:
            refuse_bits("clone", 0, flag)
            refuse_bits("unshare", 0, flag)
    for value in settings(unit, "RestrictAddressFamilies"):
        for family in set(range(64)) - {getattr(socket, name) for name in value.split()}:
            rules.add_rule(seccomp.ERRNO(errno.EAFNOSUPPORT), "socket",
                           seccomp.Arg(0, seccomp.EQ, family))
    return rules


def main() -> None:
    unit = Path(sys.argv[1])
    calls = allowed_calls(unit) if settings(unit, "SystemCallFilter") else set()
    refusals(unit).load()
    if calls:
        rules = seccomp.SyscallFilter(seccomp.KILL_PROCESS)
        for call in calls:
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) >= 0:
                rules.add_rule(seccomp.ALLOW, call)
        rules.load()
    os.execvp(sys.argv[2], sys.argv[2:])


if __name__ == "__main__":
    main()
