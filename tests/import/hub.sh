#!/bin/bash
# Downloads from a stand-in for the hub on the loopback interface.
# shellcheck source=tests/import/common.sh
source "$SOURCE_DIR/tests/import/common.sh"

checkpoint vit served/good/vit
checkpoint timm-vit served/good/shards --shards
mkdir served/good/{pickled,empty,bare}
touch served/good/pickled/pytorch_model.bin
checkpoint dinov2 served/good/bare
rm served/good/bare/*.json
cp -r served/good/{vit,bert}
edit served/good/bert/config.json '.model_type = "bert"'
for owner in busy hiccups private stalls cuts corrupts pads shortens odd-commit odd-hash huge to-file to-other-host loops; do
    ln -s good served/$owner
done

coproc SERVER { exec python3 "$SOURCE_DIR/tests/import/server.py" served log; }
server=$SERVER_PID
trap 'kill $server 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT
read -r HF_ENDPOINT <&"${SERVER[0]}"
export HF_ENDPOINT=$HF_ENDPOINT/
unset HF_HUB_OFFLINE
cache=$XDG_CACHE_HOME/huggingface/hub commit=$(printf 'a%.0s' {1..40})
requests() { grep -c "$1" log || true; }

# The cache has the hub's own layout, and a second import downloads nothing.
run 0 import good/vit -o first
assert_equal "$(metadata first | jq -r .source)" good/vit
repository=$cache/models--good--vit hash=$(sha256sum <served/good/vit/model.safetensors | cut -c-64)
assert_equal "$(cat "$repository/refs/main")" "$commit"
assert_equal "$(readlink "$repository/snapshots/$commit/model.safetensors")" "../../blobs/$hash"
assert diff -r "$repository/snapshots/$commit" served/good/vit
: >log
run 0 import good/vit -o again
assert_equal "$(requests GET)" 0
assert cmp first again
refused 2 'not a Shapeseek model' import good/vit -o "$repository/blobs/$hash"

# A damaged blob is fetched again.
printf x | dd of="$repository/blobs/$hash" bs=1 seek=99999 conv=notrunc status=none
run 0 import good/vit -o again
assert cmp first again

for name in good/shards good/bare renamed/vit good/vit@refs/pr/1 "good/vit@$commit"; do
    run 0 import "$name" -o model
    : >log
    HF_HUB_OFFLINE=true run 0 import "$name" -o again
    assert cmp model again
    assert test ! -s log
done
assert_equal "$(cat "$repository/refs/refs/pr/1")" "${commit//a/b}"
HF_HOME=$PWD/home HF_HUB_ETAG_TIMEOUT=1e99 HF_HUB_DOWNLOAD_TIMEOUT=99999999999999999999 run 0 import good/vit -o model
HF_HOME=$PWD/home HF_HUB_CACHE=elsewhere run 0 import good/vit -o model
assert test -d home/hub/models--good--vit -a -d elsewhere/models--good--vit

# A file that was never fetched does not pass for one that the repository lacks.
rm "home/hub/models--good--vit/snapshots/$commit/preprocessor_config.json"
HF_HOME=$PWD/home HF_HUB_OFFLINE=1 not_imported 'lacks its preprocessor_config.json' good/vit
HF_HUB_OFFLINE=1 not_imported 'HF_HUB_OFFLINE is set' good/other

# The token goes to the hub, and to no other port or host.
not_imported 'if it is private, set HF_TOKEN' private/vit
: >log
HF_TOKEN=secret run 0 import private/vit -o model
printf 'secret\r\n' >"$cache/../token"
run 0 import to-other-host/vit -o model
assert_equal "$(requests '^hub .* None$') $(requests '^storage .* None$') $(requests '^storage')" '0 2 2'
HF_HUB_DISABLE_IMPLICIT_TOKEN=1 not_imported 'set HF_TOKEN' private/vit
CODE=2 HF_TOKEN=$'secret\nHost: x' not_imported 'a token is one word' private/vit
assert test "$(grep -c secret "$ERR")" = 0
rm "$cache/../token"

# A stale token is left out where none is needed.
HF_TOKEN=stale run 0 import good/vit -o again
HF_TOKEN=stale HF_HUB_CACHE=fresh run 0 import good/vit -o model
assert cmp first again
assert cmp first model
HF_TOKEN=stale not_imported 'check the token' private/vit

# A busy hub, or its storage, is asked again.
for owner in busy hiccups; do
    run 0 import $owner/vit -o model
    assert diff -r "$cache/models--$owner--vit/snapshots/$commit" served/good/vit
done

# Where the file system has no links, Python keeps the files themselves in the snapshot, and so do we.
echo '#include <errno.h>
int symlink(const char *a, const char *b) { errno = EPERM; return -1; }' | cc -shared -fPIC -xc - -o no-links.so
without_links() {
    : >log
    LD_PRELOAD=$PWD/no-links.so ASAN_OPTIONS=verify_asan_link_order=0 HF_HUB_CACHE=flat run 0 import "$1" -o again
}
snapshots=flat/models--good--vit/snapshots
mkdir -p $snapshots
cp -r served/good/vit "$snapshots/$commit"
without_links good/vit
assert_equal "$(requests GET)" 0
assert cmp first again
mkdir $snapshots/../blobs
cp served/good/vit/model.safetensors "$snapshots/../blobs/$hash"
without_links good/vit@refs/pr/1
assert_equal "$(requests 'GET.*safetensors') $(ls $snapshots/../blobs) $(find flat -type l)" "0 $hash "
assert diff -r "$snapshots/$commit" served/good/vit
assert diff -r "$snapshots/${commit//a/b}" served/good/vit

while read -r name message; do
    not_imported "$message" "$name"
done <<'END'
models/typo no such file or folder, and no such repository on the hub
404/vit no such file or folder
403/vit denies access
429/vit HTTP 429
500/vit HTTP 500
gated/vit accept its terms
good/vit@v9 no revision v9
good/vit@../x No such file
good/pickled a pickle
good/empty has no model.safetensors
good/bert model_type is 'bert'
cuts/vit fetching model.safetensors from the hub failed
corrupts/vit size and hash
shortens/vit size and hash
pads/vit more of model.safetensors than it announced
odd-commit/vit cannot be verified
odd-hash/vit cannot be verified
huge/vit larger than the limit
to-file/vit protocol that is not allowed
loops/vit too many times
END
assert_equal "$(requests ' /429/') $(requests ' /500/')" '1 5'
assert_equal "$(requests 'GET /good/bert/.*safetensors')" 0
CODE=2 HF_HUB_DOWNLOAD_TIMEOUT=soon not_imported HF_HUB_DOWNLOAD_TIMEOUT good/vit
CODE=2 HF_ENDPOINT=file://$PWD/served not_imported 'must start with https://' good/vit

stall() {
    : >log
    HF_HUB_DOWNLOAD_TIMEOUT=600 "$SHAPESEEK" import stalls/vit -o refused.model 2>"$ERR" &
    until grep -q '^storage GET /stalls' log; do
        assert kill -0 $!
        sleep 0.05
    done
}
parts() { find "$cache/models--stalls--vit" -name '*.tmp'; }

# What a killed download leaves, the next one clears. One that is under way is waited for.
stall
kill -KILL $!
wait $! || true
left=$(parts)
assert test -f "$left"
stall
stalled=$! live=$(parts)
assert test ! -e "$left" -a -f "$live"
"$SHAPESEEK" import stalls/vit -o refused.model 2>/dev/null &
until [[ $(find /proc/$!/fd -lname "*/$hash.lock" 2>/dev/null) ]]; do
    assert kill -0 $!
    sleep 0.05
done
assert_equal "$(parts)" "$live"
kill -INT $!
wait $! && fail 'an import succeeded that was interrupted while it waited'
kill -INT $stalled
wait $stalled && fail 'an interrupted import succeeded'
assert_message interrupted

# None of the failures left weights behind, whole or in part.
assert_equal "$(find "$SCRATCH" -name '*.tmp' -o -name 'escaped*')" ''
assert_equal "$(find "$cache"/models--{stalls,cuts,corrupts,shortens,pads}--vit -name "$hash" -o -name refs)" ''

# With the hub out of reach, the cache serves.
kill "$server"
wait "$server" || true
run 0 import good/vit -o again
assert cmp first again
not_imported 'the hub is out of reach' good/other
