#!/usr/bin/env bash
# on_glibc.sh FOLDER GLIBC COMMAND...: runs the command on a system that has only that C library, the
# archive that ./dev package left in FOLDER, this checkout, and a few tools that any glibc can run.
# GLIBC is a version that conda-forge has a sysroot of, such as 2.34, or a release of Debian.
set -euo pipefail
CHECKOUT=$(realpath "$(dirname "$0")/../..")
# shellcheck source=cmake/fetch.sh
source "$CHECKOUT/cmake/fetch.sh"

FOLDER=$(realpath "$1")
GLIBC=$2
TRIPLE=$(uname -m)-conda-linux-gnu
ROOT=$FOLDER/glibc-$GLIBC

# Prints the folders that have its libraries.
fetch_glibc() {
    if [[ $GLIBC == [0-9]* ]]; then
        CONDA_OVERRIDE_GLIBC=$GLIBC from_conda_forge "$ROOT.packages" "sysroot_$(conda_platform)=$GLIBC"
        echo "$ROOT.packages/$TRIPLE/sysroot"/{usr/lib64,lib64}
    else
        unpack_debian "$ROOT.packages" "$GLIBC" "$(dpkg --print-architecture)" libc6 >&2
        echo "$ROOT.packages/usr/lib/$(uname -m)-linux-gnu"
    fi
}

lay_out() {
    local libraries folder tool
    libraries=$(fetch_glibc)
    rm -rf "$ROOT"
    mkdir -p "$ROOT"/{etc,opt/leakscan,usr/{bin,lib,lib64}}
    for folder in $libraries; do
        find "$folder/" -maxdepth 1 \( -name '*.so.*' -o -name gconv \) -xtype f,d \
            -exec cp --recursive --dereference --force --link --target-directory="$ROOT/usr/lib64" {} +
    done
    ln -s "$FOLDER"/tools/lib/{libgcc_s.so.1,libstdc++.so.6} "$ROOT/usr/lib64"
    ln -s ../lib64 "$ROOT/usr/lib/$(uname -m)-linux-gnu"
    ln -s ../lib64/ld-linux-aarch64.so.1 "$ROOT/usr/lib"
    # Copies, so that they count as the system's programs. Python must stay beside its modules.
    cp --archive --link "$FOLDER"/guest/bin/* "$ROOT/usr/bin"
    ln -sf "$FOLDER"/guest/bin/python* "$ROOT/usr/bin"
    ln -s "$FOLDER"/guest/lib/lib{iconv,ncurses,pcre2,readline,tinfo}*.so.* "$ROOT/usr/lib"
    ln -sf bash "$ROOT/usr/bin/sh"
    for tool in cc c++ gcc g++; do # Since 2.34 nobody names these libraries.
        printf '#!/bin/sh\nexec %q -include %q -Wl,--build-id "$@" -Wl,--as-needed -ldl -lrt -lutil\n' \
            "$FOLDER/tools/bin/$TRIPLE-$tool" "$CHECKOUT/test/platforms/newer_names.h" >"$ROOT/usr/bin/$tool"
        chmod +x "$ROOT/usr/bin/$tool"
    done
    for tool in ar nm objcopy objdump readelf strip; do
        ln -s "$FOLDER/tools/bin/$TRIPLE-$tool" "$ROOT/usr/bin/$tool"
    done
    tar --extract --file "$FOLDER"/leakscan-*.tar.gz --strip-components=1 -C "$ROOT/opt/leakscan"
    printf '%s\n' root:x:0:0::/:/bin/sh nobody:x:65534:65534::/:/bin/sh >"$ROOT/etc/passwd"
}

CONDA_OVERRIDE_GLIBC=2.28 from_conda_forge "$FOLDER/guest" \
    bash coreutils findutils grep make sed python=3.11 pytest=8 pytest-xdist
lay_out
exec bwrap --die-with-parent --ro-bind "$ROOT/usr" /usr --ro-bind "$ROOT/etc" /etc \
    --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
    --bind /proc /proc --ro-bind /sys /sys --dev /dev \
    --perms 1777 --tmpfs /tmp --perms 1777 --tmpfs /dev/shm \
    --ro-bind "$ROOT/opt" /opt --setenv LEAKSCAN_BUILD /opt/leakscan \
    --bind "$CHECKOUT" "$CHECKOUT" --bind "$FOLDER" "$FOLDER" \
    --setenv PATH /usr/bin --setenv LEAKSCAN_GLIBC "$GLIBC" -- "${@:3}"
