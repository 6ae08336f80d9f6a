# shellcheck shell=bash disable=SC2034
# `python` is the command that runs the Python which the package was built for.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

# A sanitizer's runtime must come first in a process, and Python leaves memory behind.
python=(env ASAN_OPTIONS=detect_leaks=0 PYTHONDONTWRITEBYTECODE=1
    LD_PRELOAD="$(ldd "$BUILD_DIR/.libs/libshapeseek.so" | awk '/libasan|libstdc/ { print $3 }' | sort | xargs)"
    "$(cd "$BUILD_DIR" && ./config.status -q --file=- <<<'@PYTHON@')")
