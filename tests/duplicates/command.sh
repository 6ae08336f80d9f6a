#!/bin/bash
# The duplicates command: its groups, words and page, and entries whose files have changed.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"
# shellcheck source=tests/duplicates/corner.sh
source "$SOURCE_DIR/tests/duplicates/corner.sh"

# assert_member NAME WORDS SCALE
assert_member() {
    # shellcheck disable=SC2016
    assert_json '[(.groups, .relations, .scales) | add] | transpose[] | select(.[0] == $path) |
        (.[1] | join(" ")) == $words and (.[2] / $scale - 1 | fabs) < 1e-5' \
        --arg path "$WORK/parts/$1" --arg words "$2" --argjson scale "$3"
}

mkdir parts
odd=$'parts/odd <b>&\e[31m.off'
write_corner parts/a.off 'x, y, z'
cp parts/a.off parts/same.off
cp parts/a.off "$odd"
write_corner parts/converted.obj 'x, y, z'
cp parts/converted.obj parts/converted-again.obj
sed 's/$/\r/' parts/a.off >parts/crlf.off
write_corner parts/turned.off '0.6 * x - 0.8 * y, 0.8 * x + 0.6 * y, z'
write_corner parts/scaled.obj '25.4 * x, 25.4 * y, 25.4 * z'
write_corner parts/left.off '-x, y, z'
write_corner parts/left-turned.off 'y, x, z'
write_corner parts/longer.off '1.05 * x, y, z'
write_box parts/box.off 1 2 3
write_box parts/box-mirrored.off -1 2 3
sed -E 's/^4 (.) (.) (.) (.)$/4 \2 \3 \4 \1/' parts/box.off >parts/box-recut.off
run 0 index parts -o parts.index
before=$(cat parts.index parts/* | cksum)

run 0 duplicates parts.index --json --threads 1
assert_json '[.groups[] | length] == [8, 3, 2] and .entries == 14 and .skipped == 0'
assert_member a.off '' 1
assert_member same.off identical 1
assert_member converted.obj converted 1
assert_member converted-again.obj converted 1
assert_member crlf.off converted 1
assert_member turned.off turned 1
assert_member scaled.obj 'converted scaled' 25.4
assert_json '[.mirrors[][] | sub(".*/"; "")] == ["a.off", "left-turned.off"]'
alone=$(<"$OUT")
same_groups() {
    run 0 duplicates parts.index --json "$@"
    assert_equal "$(<"$OUT")" "$alone"
}
XDG_CACHE_HOME=$WORK/parts/a.off/unwritable same_groups --threads 5

# The cache is private and is used as it is. Files that are swapped, cut or changed in it are not believed.
records=("$XDG_CACHE_HOME"/shapeseek/*/*)
assert_equal "${#records[@]}" 11
assert_equal "$(find "$XDG_CACHE_HOME"/shapeseek/* -perm /077)" ''
inodes=$(stat -c %i "${records[@]}")
same_groups
assert_equal "$(stat -c %i "${records[@]}")" "$inodes"
for record in "${records[@]:1}"; do cp "${records[0]}" "$record"; done
same_groups
truncate -s 100 "${records[@]}"
same_groups
for record in "${records[@]}"; do
    printf '\x55%.0s' {1..400} | dd of="$record" bs=1 seek=16 conv=notrunc status=none
done
same_groups
SHAPESEEK_CACHE_MB=0 same_groups

run 0 duplicates parts.index --html page.html
assert_output "  $WORK/parts/scaled.obj  (converted, scaled by 25.4)"
assert_output "  $WORK/parts/left-turned.off  (mirror image)"
assert_output 'odd <b>&\x1b[31m.off  (identical)'
assert_output '14 shapes: 3 groups, with 10 further copies; 1 mirror image; 0 contained; 0 skipped'
assert_equal "$(grep -c 'data:image/png' page.html)" 15
assert grep -qF 'odd &#60;b&#62;&#38;\x1b[31m.off' page.html
expect_exit 1 grep -F '<b>' page.html
assert_equal "$(cat parts.index parts/* | cksum)" "$before"

refused 2 'the output is also an input' duplicates parts.index --html parts.index
refused 2 'not a page' duplicates parts.index --html parts/a.off
refused 1 'missing.index' duplicates missing.index

# A change that keeps the size and the time is seen, and a new time alone is none.
rm parts/a.off
touch -r parts/same.off stamp
sed -i 's/30/31/' parts/same.off
touch -r stamp parts/same.off
touch -d tomorrow parts/turned.off
echo 'not a mesh' >parts/left.off
run 3 duplicates parts.index --json
assert_message "skipped $WORK/parts/a.off: No such file"
assert_message "skipped $WORK/parts/same.off: changed since it was indexed"
assert_message "skipped $WORK/parts/left.off: "
assert_json '[.groups[] | length] == [3, 6] and .skipped == 3'

# Moving shows beside the offsets of a survey too. Scaling about the centre is no move.
rm parts/*
write_corner parts/a.off 'x + 500000, y + 5400000, z'
write_corner parts/near.off 'x + 500001, y + 5400000, z'
write_corner parts/home.off 'x, y, z'
write_box parts/box.off 2 4 6
awk 'NF == 3 && NR > 2 { $1 = 2 * $1 - 1; $2 = 2 * $2 - 2; $3 = 2 * $3 - 3 } 1' parts/box.off >parts/grown.off
run 0 index parts -o moved.index
run 0 duplicates moved.index --json
assert_member near.off moved 1
assert_member home.off moved 1
assert_member grown.off scaled 2

# Many copies stay one group, and lengths that rise by 0.02% a step do not.
mkdir many
for i in {100..199}; do
    write_corner "many/copy$i.off" "x + $i, y * 2, z"
    write_corner "many/step$i.off" "x * (1 + $i / 5000), y, z"
done
run 0 index many -o many.index
run 0 duplicates many.index --json --html many.html
assert_json '(.groups[0] | length) == 100 and all(.groups[1:][]; length < 10) and (.groups | length) > 10'
assert_equal "$(grep -c 'copy1..\.off' many.html) $(grep -c 'copy1..\.off.*image/png' many.html)" '100 24'

# A download beside its unpacked files, one of them large enough to be streamed.
if [[ -e $BUILD_DIR/.libs/zip.so ]]; then
    rm parts/*
    write_corner parts/a.off 'x, y, z'
    write_box parts/b.off 2 4 6 && seq -f '# %g' 200000 >>parts/b.off
    (cd parts && python3 -m zipfile -c pack.zip a.off b.off)
    run 0 index parts -o zipped.index
    run 0 duplicates zipped.index --json
    assert_member pack.zip/a.off identical 1
    assert_member pack.zip/b.off identical 1
fi
