#!/bin/bash
# The number of ranks changes nothing that is learned or described, and the work is shared.
# shellcheck source=tests/cluster/common.sh
source "$SOURCE_DIR/tests/cluster/common.sh"

# same_on "COUNT:SAMPLES..." ARGUMENT...: each count of ranks ends as one process does, with those samples_by_rank.
same_on() {
    local case
    run 0 train "${@:2}" -o start --steps 0
    run 0 train "${@:2}" -o alone --steps 3 --restart
    local loss
    loss=$(tail -n 1 "$OUT" | jq .loss)
    for case in $1; do
        ranks "${case%%:*}" 0 train "${@:2}" -o shared --steps 3
        assert_equal "$(grep -c '"model"' "$OUT")" 1
        assert_json ".samples_by_rank == [${case#*:}] and (.loss / $loss - 1 | fabs) < 1e-4"
        assert_near start alone shared 0.02
    done
}

# One group, spread over all ranks; then groups of 4, 4 and 3 among teams of one rank and of several.
same_on "1:21 2:9,12 3:6,6,9 4:3,6,6,6" compact shapes "${plain[@]}" --set points.widths=64 --set train.batch=7
same_on "2:15,18 3:12,12,9 4:9,9,9,6" "${small[@]}" --set train.batch=11 --set train.group=4 --threads 2
# Several buckets, carried by a thread.
same_on "2:12,12" compact shapes "${plain[@]}" "${no_choice[@]}" --set train.batch=8 --set train.group=4 \
    --set train.courier=yes
# More ranks than samples. A batch norm over just two rows magnifies rounding, so none is left in.
pairs=("${small[@]}" --set train.batch=2 --set descriptor.norm=no --set loss.branch_weight=0)
same_on "3:3,3,0" "${pairs[@]}"

ranks 2 0 train "${pairs[@]}" --set train.wire=bf16 -o rounded --steps 3
assert_near start alone rounded 0.05
expect_exit 1 cmp -s <(tail -c 1000 shared) <(tail -c 1000 rounded)

stages=("${small[@]}" --set 'train.stages=points views aggregate joint' --set train.batch=6 --set points.transform=yes)
run 0 train "${stages[@]}" -o start --steps 0
run 0 train "${stages[@]}" -o alone --steps 4
validation=$(tail -n 1 "$OUT" | jq .validation_map)
ranks 2 0 train "${stages[@]}" -o shared --steps 4
assert_json ".validation_map - $validation | fabs < 0.01"
assert_near start alone shared 0.02

for shape in shapes/*/train/*.off; do
    mkdir -p "$(dirname "photos/$shape")"
    run 0 render --thumbnail "$shape" -o "photos/${shape%off}png"
done
t3drn=(paper-t3drn shapes --photos photos/shapes "${plain[@]}")
for setting in vit.width=16 vit.heads=2 vit.hidden=32 vit.depth=3 vit.patch=6 views.size=18 views.count=3 \
    descriptor.width=16 refine.beta=50 refine.threshold=0.33336 safe.window=0 domain.ramp=1 train.learning_rate=0.05 \
    descriptor.classes=0.5 align.shapes=9; do
    t3drn+=(--set "$setting")
done
same_on "1:21 2:12,9 3:6,6,9 4:6,6,6,3" "${t3drn[@]}" --set train.batch=7
same_on "2:24,18 4:12,12,12,6" "${t3drn[@]}" --set train.batch=14 --set train.group=4

# Describing gives the same bytes, and a file that only rank 1 meets is still named once.
echo OFF >shapes/aeroplane/test/aeroplane_0006.off
run 3 embed shapes photos -m alone -o alone.npy
ranks 3 3 embed shapes photos -m alone -o shared.npy
assert_equal "$(grep -c 'skipped.*aeroplane_0006' "$ERR")" 1
assert cmp alone.npy shared.npy
assert cmp alone.txt shared.txt
run 3 eval alone shapes --json --html alone.html
cp "$OUT" scores
ranks 2 3 eval alone shapes --json --html shared.html
assert cmp scores "$OUT"
assert cmp alone.html shared.html
