#!/bin/bash
# Kills, a disk that fills, and a second writer. KILLS sets how many kills.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

python3 "$SOURCE_DIR/tests/index/kills.py" "$SHAPESEEK" "${KILLS:-5}"

mkdir few many
write_box few/a.off 1 2 3
write_box box.off 3 3 1
for copy in {1..400}; do
    cp box.off "many/$copy.off"
done
changes 0 '1 0 0 0 0' few

# The file may grow by so many kilobytes.
for room in 0 200; do
    limit=$(($(wc -c <index) / 1024 + room))
    (ulimit -f "$limit" && run 1 index many -o index)
    assert_message 'index: '
    finds_itself few/a.off
done
(ulimit -f "$limit" && run 1 index many -o index --rebuild)
(ulimit -f 1000 && run 1 index many -o new.index)
run 0 info index --json
kept=$(($(jq .entries "$OUT") - 1))
assert test $kept -gt 0
changes 0 "$((400 - kept)) 0 0 $kept 0" many
assert_equal "$(ls -A)" "$(printf '%s\n' box.off few index many)"

# This shell stands for the first writer. The second says that it waits, and searches go on.
exec 9>index-lock
flock 9
mkfifo "$SCRATCH/notes"
"$SHAPESEEK" index box.off -o index --json >"$SCRATCH/second" 2>"$SCRATCH/notes" 9>&- &
exec 8<"$SCRATCH/notes"
read -r note <&8
assert_equal "$note" 'shapeseek: index: another run is updating it; waiting for that to end'
finds_itself few/a.off
assert test ! -s "$SCRATCH/second"
exec 9>&-
wait $!
assert_equal "$(jq .added "$SCRATCH/second")" 1
assert test ! -e index-lock
