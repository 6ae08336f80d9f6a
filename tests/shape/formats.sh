#!/usr/bin/env bash
# Every row of forms/EXPECTED.tsv through the program, and the same search results from every format.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"
forms=$SOURCE_DIR/tests/shape/forms

needs_module() {
    [[ -e $BUILD_DIR/.libs/$1.so ]] && return
    echo "the rest is skipped: built without the $1 module"
    exit 77
}
needs_module xml

# AddressSanitizer reserves terabytes of address space.
limit=(prlimit --as=2000000000)
grep -q -- '-fsanitize=address' "$BUILD_DIR/Makefile" && limit=()

rows=0
while IFS=$'\t' read -r file kind measure extent; do
    rows=$((rows + 1))
    if [[ $kind == refused ]]; then
        expect_exit 1 timeout 10 "${limit[@]}" "$SHAPESEEK" info --json "$forms/$file"
        assert_message "$file: "
        assert_equal "$(wc -l <"$ERR")" 1
        continue
    fi
    expect_exit 0 timeout 10 "${limit[@]}" "$SHAPESEEK" info --json "$forms/$file"
    assert_json ".kind == \"$kind\" and ([[if .kind == \"mesh\" then .area else .points end] + .extent,
        [$measure, ${extent// /,}]] | transpose | all(.[0] - .[1] | fabs < 1e-4))"
done < <(tail -n +2 "$forms/EXPECTED.tsv")
assert_equal $rows 42
needs_module assimp
needs_module cad

# What the libraries have to say about a damaged file stays one line.
python3 "$SOURCE_DIR/tests/shape/spellings.py"
for file in words.step lost-entity.step cut-patches.iges cut-text.fbx; do
    refused 1 "$file" info "$file"
done

# assert_same_results MODEL_OPTION...: whatever its format, the solid finds the same shapes with the same scores.
assert_same_results() {
    run 0 index "$SCRATCH/generated" same-mesh/text.off -o shapes.index "$@"
    for folder in same-mesh same-cloud; do
        run 0 search shapes.index "$folder"/* -k 5 --json
        assert_equal "$(jq -s '.[0].results as $first | length > 5 and all(.results | map(.path) == ($first | map(.path)) and
            ([., $first] | transpose | all(.[0].score - .[1].score | fabs < 0.001)))' "$OUT")" true
    done
    # OpenCASCADE makes its own triangles, and so other points are drawn.
    for file in meshed-anew/*; do
        run 0 search shapes.index "$file" --json
        assert_json '.results[0] | (.path | endswith("text.off")) and .score > 0.95'
    done
    rm shapes.index
}
write_model upright.safetensors
assert_same_results
assert_same_results -m upright.safetensors

# An untrained model tells little apart, but its views show whether the up axis was found.
run 0 render same-mesh/text.off -o expected.png
for file in same-mesh/*.{gltf,glb,3mf,dae,fbx}; do
    run 0 render "$file" -o found.png
    assert cmp expected.png found.png
done
run 0 render same-mesh/binary.glb --up z -o found.png
expect_exit 1 cmp -s expected.png found.png

# Training's cache tells a file's own up axis from --up z.
mkdir -p classes/{a,b}
for class in a b; do cp same-mesh/binary.glb classes/$class; done
run 0 train compact classes -o own --steps 1
run 0 train compact classes -o named --steps 1 --up z
XDG_CACHE_HOME=$WORK/fresh run 0 train compact classes -o uncached --steps 1 --up z
assert cmp named uncached
