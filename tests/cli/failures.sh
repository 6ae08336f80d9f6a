#!/bin/bash
# Bad input and outputs that cannot be written.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

write_model model
mkdir shapes
write_box shapes/good.off 1 2 3
head -n 5 shapes/good.off >shapes/cut.off
touch shapes/empty.stl
echo 'notes' >shapes/readme.md

refused 1 missing.off info missing.off
refused 1 cut.off info shapes/cut.off
refused 1 good.off eval shapes/good.off shapes
refused 1 missing embed missing -o rows.npy -m model

# A bulk run names each bad file and goes on, even when it is told to be quiet.
run 3 embed shapes -o rows.npy -m model --quiet
assert_message cut.off
assert_message empty.stl
assert_equal "$(wc -l <"$ERR")" 2
assert_equal "$(cat rows.txt)" "$WORK/shapes/good.off"
run 3 index shapes -o index -m model --json
assert_json '.added == 1 and .skipped == 2'
run 3 search index shapes/cut.off shapes/good.off --json
assert_equal "$(jq -r .query "$OUT")" "$WORK/shapes/good.off"
refused 1 cut.off search index shapes/cut.off
run 1 search index shapes/cut.off shapes/empty.stl --html page.html
assert test ! -e page.html

# The output is checked before the input is looked at.
for output in nowhere/out.npy folder.npy; do
    mkdir -p folder.npy
    refused 1 "$output" train compact missing -o "$output"
    refused 1 "$output" index missing -o "$output" -m model
    refused 1 "$output" embed missing -o "$output" -m model
    refused 1 "$output" quantize model missing -o "$output"
    refused 1 "$output" render missing -o "$output"
    refused 1 "$output" search index missing --html "$output"
done

before=$(cksum model index shapes/good.off rows.npy rows.txt)
ln -s model alias
refused 2 'also an input' quantize model shapes -o alias
refused 2 'also an input' train compact shapes --from model -o ./model
refused 2 'also an input' index shapes -m model -o model
refused 2 'also an input' render shapes/good.off -o shapes/good.off
refused 2 'also an input' search index shapes/good.off --html index
refused 2 'also an input' embed rows.txt -o rows.npy -m model

# A write that fails half way leaves the old file, and no new one.
with_little_room() (ulimit -f 1 && "$SHAPESEEK" "$@")
expect_exit 1 with_little_room embed shapes/good.off -o rows.npy -m model
assert_message rows.npy
expect_exit 1 with_little_room index shapes -o new.index -m model
assert_message new.index
assert_equal "$(cksum model index shapes/good.off rows.npy rows.txt)" "$before"
assert_equal "$(find . -name 'new.index*' -o -name '*.tmp')" ''

into_full_disk() { "$SHAPESEEK" "$@" >/dev/full; }
expect_exit 1 into_full_disk info shapes/good.off --json
assert_message 'standard output'
expect_exit 1 into_full_disk --help

# A pipe whose reader has left is a failure too, but the page is still written.
mkfifo pipe
# shellcheck disable=SC2094
into_closed_pipe() (exec 3<>pipe >pipe 3<&- && "$SHAPESEEK" "$@")
expect_exit 1 into_closed_pipe search index shapes/good.off --html page.html
assert_message 'standard output'
assert test -s page.html
