# shellcheck shell=bash
# How ./dev and its scripts get what they need. Only install_packages changes the system.

MICROMAMBA_RELEASES=${MICROMAMBA_RELEASES:-https://github.com/mamba-org/micromamba-releases/releases/download}
MICROMAMBA_VERSION=2.9.0-0

# conda-forge's name for Linux on this processor.
conda_platform() {
    uname -m | sed 's/^x86_64$/64/; s/^/linux-/'
}

micromamba_sha256() {
    case $(conda_platform) in
    linux-64) echo 366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3 ;;
    linux-aarch64) echo 9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7 ;;
    esac
}

# Asks dpkg for the package itself: LLVM's libunwind-14-dev "provides" libunwind-dev but lacks
# what we use.
is_installed() {
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "dev: this is not Debian; assuming that you have the like of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "dev: installing ${missing[*]}" >&2
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "dev: no sudo here; as root, run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --no-install-recommends "${missing[@]}"
}

# Debian has no micromamba, so one that is not on the PATH comes from its makers.
need_micromamba() {
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/leakscan/micromamba-$MICROMAMBA_VERSION
    PATH=$PATH:$folder
    ! command -v micromamba >/dev/null || return 0
    command -v curl >/dev/null || install_packages curl ca-certificates
    local url
    url=$MICROMAMBA_RELEASES/$MICROMAMBA_VERSION/micromamba-$(conda_platform)
    echo "dev: getting $url" >&2
    if ! curl --fail --location --silent --show-error --create-dirs --output "$folder/part" "$url" ||
        ! sha256sum --check --quiet <<<"$(micromamba_sha256)  $folder/part" >&2; then
        rm -f "$folder/part"
        echo "dev: could not get micromamba. Put it on the PATH, and run this again." >&2
        exit 1
    fi
    chmod +x "$folder/part"
    mv "$folder/part" "$folder/micromamba"
}

# from_conda_forge FOLDER ARGUMENT...: does nothing if it was last given the same arguments.
from_conda_forge() {
    [[ $(cat "$1/packages" 2>/dev/null) != "$*" ]] || return 0
    need_micromamba
    rm -rf "$1"
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@" >&2
    echo "$*" >"$1/packages"
}

# own_apt FOLDER TYPE RELEASE ARCHITECTURE: makes APT hold options for apt with lists of its own, of
# the system's Debian mirror. That needs no root. TYPE is deb or deb-src, and the RELEASE "own" is
# the system's.
own_apt() {
    local folder=$1 format="$2 \$(REPO_URI) \$(RELEASE) main" only=()
    if [[ $3 != own ]]; then
        format="$2 \$(REPO_URI) $3 main"
        only=('Label: Debian') # Not the mirror of security updates.
    fi
    rm -rf "$folder"
    mkdir -p "$folder"/{lists/partial,sources}
    apt-get indextargets --format "$format" 'Created-By: Packages' 'Origin: Debian' "${only[@]}" |
        sort -u >"$folder/sources/debian.list"
    if [[ ! -s $folder/sources/debian.list ]]; then
        echo "dev: apt knows no Debian mirror; run apt-get update" >&2
        exit 1
    fi
    APT=(--quiet=2 -o "APT::Architectures::=$4" -o "APT::Sandbox::User=$(id -un)"
        -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$folder/sources"
        -o "Dir::State::Lists=$folder/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$folder")
    apt-get "${APT[@]}" update
}

# unpack_debian FOLDER RELEASE ARCHITECTURE PACKAGE...: without what those packages depend on.
unpack_debian() {
    local root=$1 work=$1.apt package packages=("${@:4}")
    [[ $(cat "$root/packages" 2>/dev/null) != "${*:2}" ]] || return 0
    rm -rf "$root"
    own_apt "$work" deb "$2" "$3"
    for package in "${packages[@]/%/:$3}"; do
        # This one only names the current kernel.
        [[ $package != linux-image-* ]] ||
            package=$(apt-cache "${APT[@]}" depends "$package" | awk '/Depends/ { print $2 }')
        (cd "$work" && apt-get "${APT[@]}" download "$package")
    done
    for package in "$work"/*.deb; do
        dpkg --extract "$package" "$root"
    done
    # Debian 12 keeps some in /lib, and links to them by absolute paths.
    [[ ! -d $root/lib ]] || cp --archive --link "$root/lib" "$root/usr"
    local link
    find "$root" -type l -lname '/*' | while read -r link; do
        ln -sfn "$root$(readlink "$link")" "$link"
    done
    rm -r "$work"
    echo "${*:2}" >"$root/packages"
}
