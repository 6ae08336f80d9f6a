#!/bin/bash
# A host program's locale changes nothing that the library reads, writes or says.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

mkdir locales
expect_exit 0 localedef -i de_DE -f ISO-8859-1 locales/de_DE
expect_exit 0 localedef -i tr_TR -f ISO-8859-9 locales/tr_TR

cat >preset.ini <<'END'
[POINTS]
COUNT = 32
NEIGHBOURS = 4
TRANSFORM = NO
WIDTHS = 8
OUTPUTS = 16
[VIEWS]
COUNT = 2
SIZE = 16
BACKBONE = SMALL
WIDTHS = 8 16
FRAMING = TIGHT
[PIXELS]
MEAN = 0.25 0.5 0.125
[AGGREGATE]
WIDTH = 16
HIDDEN = 16
[DESCRIPTOR]
WIDTH = 16
[TRAIN]
STAGES = JOINT
BATCH = 4
LEARNING_RATE = 1.5e-3
END
cp -r "$SOURCE_DIR/tests/shape/forms" forms
printf '0 0 0\n1 2 1.5e30\n' >forms/far.xyz

# run_in LOCALE MARK: keeps the files and the output of a run, made in the same place as the others.
run_in() {
    mkdir here
    expect_exit 0 env -C here LOCPATH="$WORK/locales" LC_ALL="$1" XDG_CACHE_HOME="$WORK/cache-$1" \
        "$BUILD_DIR/tests/library/in-locale" ../preset.ini ../forms/plain.off ../forms
    assert_equal "$(cat "$ERR")" "$2"
    rm here/index
    cp "$OUT" here/output
    mv here "$1"
}

run_in C '0.5 dotted'
assert_output 'learning_rate = 0.0015'
assert_output "'2,5' is not a number from 0 to 1.5"
run_in de_DE '0,5 dotted'
expect_exit 0 diff -r C de_DE
run_in tr_TR '0,5 dotless'
expect_exit 0 diff -r C tr_TR
