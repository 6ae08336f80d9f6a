#!/bin/bash
# The shared library exports the header's functions and nothing else, and has no means to print, to exit or to
# change its host's state.
# shellcheck source=tests/library/common.sh
source "$SOURCE_DIR/tests/library/common.sh"

library=$BUILD_DIR/.libs/libshapeseek.so
prototypes | sed -E 's/^[^(]*(ssk_[a-z_]+)\(.*/\1@@SHAPESEEK_1/' | sort >declared
nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' | sort >exported
assert grep -q ssk_version declared
expect_exit 0 diff declared exported

forbidden=(
    stdout stderr '(__)?v?printf(_chk)?' puts putchar perror 'v?(err|warn)x?' error '(__)?v?syslog(_chk)?'
    exit _exit _Exit quick_exit abort __assert_fail raise
    setlocale signal sigaction sigprocmask fesetenv fesetround chdir umask setenv putenv srand fork
    strcasecmp strncasecmp strtod strtof atof strcoll tolower toupper __ctype_tolower_loc __ctype_toupper_loc
)
nm -D --undefined-only "$library" | awk '{ sub(/@.*/, "", $2); print $2 }' >imported
assert grep -qx uselocale imported
expect_exit 1 grep -xEf <(printf '%s\n' "${forbidden[@]}") imported
