#!/bin/bash
# Wrong usage exits 2 with one line that names the mistake.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

write_box box.off 1 2 3
run 0 --version
assert_output 'shapeseek '
run 0 --json --threads 1 info --quiet box.off --up=x
assert_json '.triangles == 12'
cp box.off ./--help.off
run 0 info --json -- --help.off
assert_json '.triangles == 12'

refused 2 'name a command'
refused 2 "unknown command 'find'" find box.off
refused 2 "unknown option '--colour'" info box.off --colour
refused 2 "unknown option '-Z'" info box.off -Z
refused 2 'info takes no --epochs' info box.off --epochs 1
refused 2 '--json takes no value' info box.off --json=yes
refused 2 '--threads needs a value' info box.off --threads
refused 2 "unexpected argument 'more'" info box.off more
refused 2 'an argument is missing' search only.index
refused 2 '-o is missing' render box.off
refused 2 '--output needs a value' render box.off -o ''
refused 2 "auto|f32|bf16|int8, not 'f3'" info box.off --precision f3
for count in 0 -1 1.5 2x 99999999999999999999; do
    refused 2 "not '$count'" info box.off --threads "$count"
done
refused 2 'must end in .npy' embed box.off -o rows.bin -m model
refused 2 '--thumbnail or -m' render box.off -o box.png --thumbnail -m model

run 0 generate shapes -n 24
refused 2 train.speed train compact shapes -o model --set train.speed=2
refused 2 train.optimizer train compact shapes -o model --set train.optimizer=guess
write_model model
refused 2 'views' embed box.off -o rows.npy -m model --keep-views 99
assert_equal "$(LC_ALL=C ls -A)" "$(printf '%s\n' --help.off box.off model shapes)"
