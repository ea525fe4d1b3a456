#!/usr/bin/env bash
# prepare.sh FOLDER: puts there what building for macOS on Debian needs. What is done is not redone.
#   zig/  the compiler, with Apple's headers and the list of libSystem's symbols
#   CPU/  a cc for that processor, and the command's libraries
set -euo pipefail
# shellcheck source=cmake/fetch.sh
source "$(dirname "$0")/../fetch.sh"

ZIG=zig=0.15.2
OLDEST_MACOS=12.0

mkdir -p "${1:?usage: prepare.sh FOLDER}"
cd "$1"
TOOLS=$PWD

# conda-forge has no yajl for macOS.
fetch_yajl() {
    own_apt "$TOOLS/apt" deb-src own "$(dpkg --print-architecture)"
    (cd apt && apt-get "${APT[@]}" source yajl)
    mv apt/yajl-*/ yajl
    rm -rf apt
}

write_compiler() {
    cat >"$1/cc" <<END
#!/bin/sh
exec "$TOOLS/zig/bin/zig" cc -target $1-macos.$OLDEST_MACOS -fno-sanitize=undefined \\
    -idirafter "$TOOLS/zig/lib/zig/libunwind/include" "\$@"
END
    chmod +x "$1/cc"
}

prepare_cpu() {
    local cpu=$1 platform=$2 source
    rm -rf "$cpu"
    mkdir -p "$cpu"/{include/yajl,lib}
    write_compiler "$cpu"
    # Only the archive, so that the command needs nothing but the system.
    CONDA_OVERRIDE_OSX=$OLDEST_MACOS from_conda_forge "$TOOLS/$cpu/zlib" --platform "$platform" zlib
    cp "$cpu"/zlib/include/{zlib,zconf}.h /usr/include/xxhash.h yajl/src/api/*.h "$cpu/include"
    cp "$cpu/zlib/lib/libz.a" "$cpu/lib"
    mv "$cpu"/include/yajl_*.h "$cpu/include/yajl"
    for source in yajl yajl_alloc yajl_buf yajl_encode yajl_lex yajl_parser; do
        "$cpu/cc" -O2 -w -I"$cpu/include" -c "yajl/src/$source.c" -o "$cpu/$source.o"
    done
    llvm-ar rcs "$cpu/lib/libyajl_s.a" "$cpu"/*.o
}

from_conda_forge "$TOOLS/zig" "$ZIG"
[[ -d yajl ]] || fetch_yajl
[[ -e aarch64/lib/libyajl_s.a ]] || prepare_cpu aarch64 osx-arm64
[[ -e x86_64/lib/libyajl_s.a ]] || prepare_cpu x86_64 osx-64
