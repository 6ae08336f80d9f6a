#!/bin/bash
# A signal ends a run in good order.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

run 0 generate shapes -n 24
mkfifo epochs
"$SHAPESEEK" train compact shapes -o model --epochs 100000 --json >epochs 2>"$ERR" &
training=$!
{
    read -r _
    kill -TERM "$training"
    cat >"$OUT"
} <epochs
code=0
wait "$training" || code=$?
assert_equal "$code" 1
assert_message interrupted
assert test -s model.checkpoint -a ! -e model

run 0 train compact shapes -o model --steps 1 --restart
assert test -s model -a ! -e model.checkpoint
