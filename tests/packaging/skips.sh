#!/bin/bash
# A test that could not run does not pass for one that did.
# shellcheck source=tests/import/common.sh
source "$SOURCE_DIR/tests/import/common.sh"

ended() { echo ":global-test-result: $2" >"$1.trs" && cat >"$1.log"; }
counts() { expect_exit "$1" "$SOURCE_DIR/scripts/count-tests" . "${@:3}" && assert_equal "$(tail -n 1 "$OUT")" "$2"; }

printf '%s\n' "HAVE_MPI_TRUE=''" "HAVE_MPI_FALSE='#'" >config.log
counts 1 '0 passed, 0 failed, 0 skipped'
ended whole PASS </dev/null
counts 0 '1 passed, 0 failed, 0 skipped'

ended absent SKIP </dev/null
ended unit PASS <<'END'
[  SKIPPED ] needs bf16
[  SKIPPED ] 1 test(s), listed below:
[  SKIPPED ] needs bf16
END
ended python PASS <<<"test_six (guards.Guards.test_six) ... skipped 'no IPv6'"
echo "HAVE_HDF5_TRUE='#'" >>config.log
counts 1 '3 passed, 4 failed, 0 skipped'
counts 1 '3 passed, 3 failed, 1 skipped' absent unit python
assert_output 'unit:needs bf16 was skipped'
counts 0 '3 passed, 0 failed, 4 skipped' absent 'unit:*bf16' python:test_six part:hdf5
ended broken FAIL </dev/null
counts 1 '3 passed, 1 failed, 4 skipped' '*'

# A missing tensor is not hashed as if it were there, even where two such hashes are compared.
export -f tensor
starter=$SOURCE_DIR/models/starter.safetensors
# shellcheck disable=SC2016
compare='test "$(tensor "$0" "$1")" = "$(tensor "$0" "$1")"'
expect_exit 0 bash -c "$compare" "$starter" descriptor.weight
expect_exit 143 bash -c "$compare" "$starter" no.such.weight
