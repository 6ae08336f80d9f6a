#!/bin/bash
# What the command refuses to start with, and that nothing else loads libmicrohttpd.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

write_box box.off 1 2 3
run 0 index box.off -o index
anywhere=(--listen 127.0.0.1:0)

for wrong in 8337 127.0.0.1 127.0.0.1: 127.0.0.1:65536 127.0.0.1:-1 127.0.0.1:0x ::1:0 '[::1:0' '[::1]0' shapes:0; do
    refused 2 '--listen takes an address and a port' serve index --listen "$wrong"
done
refused 2 'needs --token-file' serve index --listen 0.0.0.0:0
refused 2 'needs --token-file' serve index --listen '[::]:0'
refused 1 'absent: No such file' serve absent "${anywhere[@]}"
refused 1 'absent: No such file' serve index "${anywhere[@]}" --token-file absent
for token in '' short 'two words-that-are-long-enough' $'first-line-is-long-enough\nsecond' "$(printf 'x%.0s' {1..257})"; do
    echo "$token" >token
    refused 1 'token: a token is one word' serve index "${anywhere[@]}" --token-file token
done

LD_DEBUG=files LD_DEBUG_OUTPUT=searching run 0 search index box.off
LD_DEBUG=files LD_DEBUG_OUTPUT=serving run 1 serve absent "${anywhere[@]}"
assert grep -q microhttpd serving.*
assert test -z "$(grep -l microhttpd searching.* || true)"

# An installation without the module.
mkdir -p bare/.libs
cp -a "$BUILD_DIR"/.libs/{shapeseek,libshapeseek.so*} bare/.libs
LD_LIBRARY_PATH=bare/.libs SHAPESEEK=bare/.libs/shapeseek refused 1 libmicrohttpd serve index "${anywhere[@]}"

unit=$BUILD_DIR/shapeseek-serve.service
assert grep -q '^ExecStart=.* --token-file ' "$unit"
assert grep -qx OOMPolicy=continue "$unit"
if command -v systemd-analyze >/dev/null; then
    sed "s|^ExecStart=[^ ]*|ExecStart=$SHAPESEEK|" "$BUILD_DIR/shapeseek-serve.service" >shapeseek-serve.service
    expect_exit 0 systemd-analyze verify --man=no ./shapeseek-serve.service
    assert test -z "$(grep shapeseek "$ERR" || true)"
fi
