# shellcheck shell=bash
# What the set-up scripts share. They run from the top of the source tree.
set -euo pipefail
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/.."

# install_packages [NAME]...: installs, with apt, whichever of these and of the build's packages are missing.
install_packages() {
    local name missing=() as_root=()
    set -- gcc make autoconf automake libtool pkg-config libc6-dev libdnnl-dev libiniparser-dev \
        libjansson-dev libpng-dev libsqlite3-dev libxxhash-dev libjpeg-dev libexif-dev libwebp-dev \
        libcurl4-openssl-dev nettle-dev libhdf5-dev libopenmpi-dev openmpi-bin libarchive-dev \
        libassimp-dev libmicrohttpd-dev libexpat1-dev liblzf-dev "$@"
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not a Debian system. Going on, in the hope that it has: $*" >&2
        return
    fi
    for name in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$name" 2>/dev/null | head -n 1) == installed ]] ||
            missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -q
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -qy --no-install-recommends "${missing[@]}"
}

# build FOLDER [CONFIGURE_OPTION]...: builds out of the tree, with FOLDER/installed as the prefix.
build() {
    local folder=$PWD/$1
    [[ -x configure ]] || autoreconf -i
    mkdir -p "$folder"
    (cd "$folder" && "$OLDPWD/configure" --quiet --prefix="$folder/installed" "${@:2}")
    make -C "$folder" -s -j"$(nproc)" V=0
}
