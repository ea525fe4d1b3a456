"""The cross compiler, its libraries and the emulated processors."""
from harness import BUILD

LIBRARIES = BUILD / "root/usr/lib/aarch64-linux-gnu"
GCC = ("aarch64-linux-gnu-gcc", "aarch64-linux-gnu-g++")
PROTECTED = ("-mbranch-protection=standard",)
OLD_CPU = ("-cpu", "cortex-a72")
# Pointer authentication, by an algorithm that is quick to emulate, and scalable vectors.
NEW_CPU = ("-cpu", "max,pauth-impdef=on")
