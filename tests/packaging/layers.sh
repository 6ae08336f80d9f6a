#!/bin/bash
# No folder includes one above it.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

# Top first. src/shapeseek/ holds the public headers, whose types all may use.
layers=(cli serve api train eval index import duplicates vectors database scan photos sides looks encode siglip model net data generate
    sample source worker reader formats items geometry cluster nn base shapeseek simd)

# upward TREE: prints each folder that has no layer, and each include that leads up.
upward() {
    env -C "$1" grep -rHE --include='*.[ch]' --include='*.[ch]pp' '^# *include *"' src simd |
        awk -F '[/":]' -v layers="${layers[*]}" '
            BEGIN { count = split(layers, names, " "); for (i = 1; i <= count; i++) depth[names[i]] = i }
            /^src\/shapeseek\.h:/ { next }
            {
                from = $1 == "simd" ? $1 : $2
                split($0, quoted, "\""); parts = split(quoted[2], to, "/")
            }
            !(from in depth) { print from " has no layer"; next }
            from == "reader" && quoted[2] == "worker/protocol.h" { next } # the two programs share their protocol
            parts > 1 && (to[1] == ".." || (to[1] in depth && depth[to[1]] < depth[from]))' | sort -u
}

mkdir -p tree/{simd,src/{base,nn/ops,new}}
echo '#include "nn/op.h"' | tee tree/{simd/a.c,src/{base/b.h,nn/ops/c.c,new/d.c}} >/dev/null
assert_equal "$(upward tree | cut -d : -f 1 | xargs)" 'new has no layer simd/a.c src/base/b.h'

upward "$SOURCE_DIR" >"$OUT"
[[ ! -s $OUT ]] || fail "$(wc -l <"$OUT") includes lead upward"
