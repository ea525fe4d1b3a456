#!/usr/bin/env bash
# prepare.sh FOLDER: puts there a compiler, and the command's libraries, for the oldest glibc.
set -euo pipefail
# shellcheck source=cmake/fetch.sh
source "$(dirname "$0")/../fetch.sh"

OLDEST_GLIBC=2.28
TOOLS=$(realpath --canonicalize-missing "${1:?usage: prepare.sh FOLDER}")
PLATFORM=$(conda_platform)

CONDA_OVERRIDE_GLIBC=$OLDEST_GLIBC from_conda_forge "$TOOLS" "sysroot_$PLATFORM=$OLDEST_GLIBC" \
    "gxx_impl_$PLATFORM=12" elfutils=0.194 liblzma-devel yajl=2.1 zlib zstd libunwind

# The specs that come with the compiler would make every binary look for libraries in this folder.
"$TOOLS/bin/$(uname -m)-conda-linux-gnu-gcc" -dumpspecs >"$TOOLS/plain.specs"

# conda-forge has no libiberty. Its demanglers, like xxHash, need nothing of a newer glibc.
cp --recursive --update /usr/include/{libiberty,xxhash.h} "$TOOLS/include"
cp --update "$(gcc -print-file-name=libiberty.a)" "$TOOLS/lib"
