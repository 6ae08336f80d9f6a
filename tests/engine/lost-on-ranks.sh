#!/bin/bash
# Whichever rank misses a file, all go on without it, and it is named once.
# shellcheck source=tests/cluster/common.sh
source "$SOURCE_DIR/tests/cluster/common.sh"
# shellcheck source=tests/engine/losing.sh
source "$SOURCE_DIR/tests/engine/losing.sh"

launcher=("${launch[@]}" -n 2)

# on_two_ranks ARGUMENT...
on_two_ranks() {
    local change='rm boxes/rod/[12].off; write_box boxes/cube/3.off 1 1 1' command=("$@" --threads 1 --epochs 6)
    meanwhile "$change" 3 "${command[@]}"
    assert_all_lost
    interrupted "${command[@]}"
    eval "$change"
    ranks 2 3 "${command[@]}" -o model
    assert_message resuming
    assert_all_lost
}
assert_all_lost() {
    assert_lost boxes/rod/1.off 'no longer be read'
    assert_lost boxes/rod/2.off 'no longer be read'
    assert_lost boxes/cube/3.off 'has changed'
    assert_json '.step == .steps'
    restore_files
}
on_two_ranks "${on_shapes[@]}"
on_two_ranks "${on_photos[@]}"
