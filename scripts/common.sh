# shellcheck shell=bash disable=SC2034
# What the set-up scripts share. They run from the top of the source tree.
set -euo pipefail
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/.."

build_tools=(gcc g++ make autoconf automake libtool pkg-config ccache openmpi-bin)
libraries=(libc6-dev libarchive-dev libassimp-dev libcurl4-openssl-dev libdnnl-dev libdraco-dev libexif-dev
    libexpat1-dev libhdf5-dev libheif-dev libiniparser-dev libjansson-dev libjpeg-dev liblzf-dev libmeshoptimizer-dev
    libmicrohttpd-dev libopenmpi-dev libpng-dev libsqlite3-dev libunarr-dev libwebp-dev libxxhash-dev nettle-dev
    libicu-dev libsentencepiece-dev libutf8proc-dev zlib1g-dev)
libraries+=(python3-cffi python3-dev python3-numpy)
test_packages=(libcmocka-dev libocct-data-exchange-dev chromium git groff-base jq libarchive-tools locales
    python3 python3-pil python3-pytest qemu-user zsh)
[[ $(uname -m) == aarch64 ]] || test_packages+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
lint_packages=(clang-14 clang-format-14 clang-tidy-14 git libc6-dev-arm64-cross libcmocka-dev
    libocct-data-exchange-dev libomp-14-dev python3-venv shellcheck)

# install_packages [NAME]...: installs, with apt, whichever of these and of the build's packages are missing.
install_packages() {
    local name present missing=() as_root=()
    set -- "${build_tools[@]}" "${libraries[@]}" "$@"
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not a Debian system. Going on, in the hope that it has: $*" >&2
        return
    fi
    present=$(dpkg-query -W -f ' ${Package}:${db:Status-Status} ')
    for name in "$@"; do
        [[ $present == *" $name:installed "* ]] || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -q
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -qy \
        --no-install-recommends "${missing[@]}"
}

# build FOLDER [CONFIGURE_OPTION]...: builds out of the tree, with FOLDER/installed as the prefix.
build() {
    local folder=$PWD/$1 settings=(--quiet --prefix="$PWD/$1/installed" "${@:2}") shell
    if command -v ccache >/dev/null; then
        export CCACHE_BASEDIR=$PWD CCACHE_DEPEND=1 # a miss then runs the preprocessor only once
        settings+=(CC="ccache ${CC:-gcc}" CXX="ccache ${CXX:-g++}")
    fi
    # Libtool runs on this shell, and so does the script that starts the program in a build folder.
    shell=$(command -v dash || command -v bash)
    [[ -x configure ]] || autoreconf -i
    mkdir -p "$folder"
    if [[ ! -f $folder/settings || $(<"$folder/settings") != "${settings[*]}" ]]; then
        [[ ! -f $folder/Makefile ]] || make -C "$folder" -s clean >/dev/null
        (cd "$folder" && CONFIG_SHELL=$shell "$shell" "$(realpath --relative-to=. "$OLDPWD")/configure" "${settings[@]}")
        echo "${settings[*]}" >"$folder/settings"
    fi
    make_in "$1"
}

# make_in FOLDER [ARGUMENT]...
make_in() {
    make -C "$1" -s --no-print-directory -j"$(nproc)" V=0 LIBTOOL="$(realpath --relative-to="$1" scripts/libtool)" "${@:2}"
}

# make_variable FOLDER NAME: prints its words, one a line.
make_variable() { make -C "$1" -s --no-print-directory --eval "show: ; @printf '%s\\n' \$($2)" show; }
