# shellcheck shell=bash
# Two tiny presets, shapes.ini and photos.ini, and their data: `boxes` in three classes, and `pictures` of them.
# The checkpoints in released/ belong to these very bytes.
# shellcheck source=tests/common.sh
declare -F run >/dev/null || source "$SOURCE_DIR/tests/common.sh"

RELEASED=$SOURCE_DIR/tests/engine/released
cp "$RELEASED"/{shapes,photos}.ini .
mkdir -p {boxes,pictures}/{cube,plate,rod}
for i in 1 2 3 4 5 6; do
    write_box "boxes/cube/$i.off" 10 1$i 2$i
    write_box "boxes/plate/$i.off" $i 4$i 7$i
    write_box "boxes/rod/$i.off" $i 1$i 9$i
done
for picture in "$RELEASED"/*.png; do
    name=${picture##*/}
    cp "$picture" "pictures/${name/-//}"
done
# shellcheck disable=SC2034
{
    exactly=(--threads 2 --precision f32)
    on_shapes=(train shapes.ini boxes "${exactly[@]}" --json)
    on_photos=(train photos.ini boxes --photos pictures "${exactly[@]}" --json)
}
