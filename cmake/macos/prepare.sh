#!/usr/bin/env bash
# prepare.sh FOLDER: puts there what building for macOS on Debian needs. What is done is not redone.
#   zig/  the compiler, with Apple's headers and the list of libSystem's symbols
#   CPU/  a cc for that processor, and the command's libraries
set -euo pipefail

ZIG=zig=0.15.2
OLDEST_MACOS=12.0

mkdir -p "${1:?usage: prepare.sh FOLDER}"
cd "$1"
TOOLS=$PWD

from_conda_forge() {
    if ! command -v micromamba >/dev/null; then
        echo "prepare.sh: zig and zlib for macOS come from conda-forge, which needs micromamba." \
            "Install it, put it on the PATH, and run this again." >&2
        exit 1
    fi
    CONDA_OVERRIDE_OSX=$OLDEST_MACOS micromamba create --yes --override-channels \
        --channel conda-forge --prefix "$TOOLS/$1" "${@:2}"
}

# conda-forge has no yajl for macOS. This asks the system's own Debian mirror for the source, with
# lists of its own, so that it needs no root and changes nothing.
fetch_yajl() {
    rm -rf apt yajl
    mkdir -p apt/lists/partial apt/sources
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' \
        'Created-By: Packages' 'Origin: Debian' | sort -u >apt/sources/debian.list
    if [[ ! -s apt/sources/debian.list ]]; then
        echo "prepare.sh: apt knows no Debian mirror to get yajl from; run apt-get update" >&2
        exit 1
    fi
    local apt=(apt-get --quiet=2 -o Dir::Etc::SourceList=/dev/null -o "Dir::Cache=$TOOLS/apt"
        -o "Dir::Etc::SourceParts=$TOOLS/apt/sources" -o "Dir::State::Lists=$TOOLS/apt/lists")
    (cd apt && "${apt[@]}" update && "${apt[@]}" source yajl)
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
    from_conda_forge "$cpu/zlib" --platform "$platform" zlib
    cp "$cpu"/zlib/include/{zlib,zconf}.h /usr/include/xxhash.h yajl/src/api/*.h "$cpu/include"
    cp "$cpu/zlib/lib/libz.a" "$cpu/lib"
    mv "$cpu"/include/yajl_*.h "$cpu/include/yajl"
    for source in yajl yajl_alloc yajl_buf yajl_encode yajl_lex yajl_parser; do
        "$cpu/cc" -O2 -w -I"$cpu/include" -c "yajl/src/$source.c" -o "$cpu/$source.o"
    done
    llvm-ar rcs "$cpu/lib/libyajl_s.a" "$cpu"/*.o
}

[[ -x zig/bin/zig ]] || from_conda_forge zig "$ZIG"
[[ -d yajl ]] || fetch_yajl
[[ -e aarch64/lib/libyajl_s.a ]] || prepare_cpu aarch64 osx-arm64
[[ -e x86_64/lib/libyajl_s.a ]] || prepare_cpu x86_64 osx-64
