#!/bin/bash
# Release 0.1.0 made the files in released/: with each preset a model, its descriptors, and a checkpoint at step
# 10 of the same run.
# shellcheck source=tests/engine/tiny.sh
source "$SOURCE_DIR/tests/engine/tiny.sh"

# assert_close A.npy B.npy LIMIT. Kernels round differently from one CPU to the next.
assert_close() {
    assert cmp -n 128 "$1" "$2"
    assert_equal "$(for file in "$1" "$2"; do od -An -v -tf4 -j128 "$file" | jq -s .; done |
        jq -s "transpose | map(.[0] - .[1] | fabs) | max | . < $3 or error(tostring)")" true
}

# check KIND CHECKSUM INPUTS TRAINING...
check() {
    local -a inputs
    read -ra inputs <<<"$3"
    run 0 info "$RELEASED/$1.model" --json
    assert_json ".checksum == \"$2\""
    run 0 embed "${inputs[@]}" -m "$RELEASED/$1.model" -o "$1.npy" "${exactly[@]}"
    assert_close "$1.npy" "$RELEASED/$1.npy" 1e-5

    cp "$RELEASED/$1.checkpoint" resumed.checkpoint
    chmod u+w resumed.checkpoint
    refused 1 'differs in its seed' "${@:4}" -o resumed --seed 9
    refused 1 'differs in loss.smoothing' "${@:4}" -o resumed --set loss.smoothing=0.1
    run 0 "${@:4}" -o resumed --set train.courier=yes
    assert_message 'at step 10 of 24'
    run 0 embed "${inputs[@]}" -m resumed -o resumed.npy "${exactly[@]}"
    assert_close resumed.npy "$RELEASED/$1.npy" 2e-3
}
check shapes c31265c4d49221eac2a485d0621b69d5 "$(echo boxes/*/1.off)" "${on_shapes[@]}"
check photos e34d4c6ccfd35c517e1b32a2b9a9f786 "$(echo {boxes,pictures}/*/1.*)" "${on_photos[@]}"

# How a run suits its machines leaves no trace in the model. Its recipe is recorded.
run 0 "${on_shapes[@]}" -o plain --steps 2
run 0 "${on_shapes[@]}" -o suited --steps 2 --set train.wire=bf16 --set train.courier=yes --set train.checkpoint_seconds=7
assert cmp plain suited
run 0 info plain --json
jq -r .settings "$OUT" >recorded.ini
run 0 train recorded.ini boxes "${exactly[@]}" -o again --steps 2
assert cmp plain again
