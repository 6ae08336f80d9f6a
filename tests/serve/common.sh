# shellcheck shell=bash
# Makes the collection that the server's tests share: the folder "shapes", and "index".
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"
# shellcheck source=tests/duplicates/corner.sh
source "$SOURCE_DIR/tests/duplicates/corner.sh"

export PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$SOURCE_DIR/tests/serve

# respell BOX.off NAME: respell.py, for the quadrangles of write_box.
respell() {
    awk 'NR == 2 { $2 = 12 } NF == 5 { print 3, $2, $3, $4; $0 = 3 " " $2 " " $4 " " $5 } 1' "$1" >triangles.off
    python3 "$SOURCE_DIR/tests/cli/respell.py" triangles.off "$2"
}

run 0 generate shapes -n 8 --families 4
mkdir shapes/odd shapes/$'caf\xe9'
write_box 'shapes/odd/<img src=x onerror=alert(1)>&amp;.off' 1 2 3
write_box shapes/$'caf\xe9/red\e[31m\n.off' 100 200 700
write_box shapes/odd/plank.off 1 5 20
write_box shapes/odd/plank-doubled.off 2 10 40
respell shapes/odd/plank.off scan
write_box slab.off 1 30 40
respell slab.off slab
mv slab.xyz shapes/odd/cloud.xyz
run 0 render --thumbnail shapes/odd/plank.off -o photo.png
run 0 index shapes -o index
echo 'correct-horse-battery-staple' >token

# "kit.index" has a part, its copy, its mirror image and a plate that holds it, and a bar in two lengths.
mkdir -p kit/{parts/old,plates}
write_corner kit/parts/corner.obj 'x, y, z'
write_corner kit/parts/old/turned.obj 'y, -x, z'
write_corner kit/parts/left.obj '-x, y, z'
write_corner tall.obj 'x - 70, y, 5 * z'
join_corners tall.obj kit/parts/corner.obj >kit/plates/plate.obj
write_box kit/bar.off 10 20 100
write_box kit/bar-longer.off 10 20 102
touch -d '2020-03-04 12:00Z' kit/bar.off kit/parts/old/turned.obj
run 0 index kit -o kit.index

# index_for_photos: makes "photos.index", whose tiny model takes photos.
index_for_photos() {
    run 0 generate labelled -n 8 --families 2
    for class in labelled/*; do
        mkdir -p "photos/${class#*/}"
        cp photo.png "photos/${class#*/}"
    done
    run 0 train photo labelled --photos photos --steps 0 -o photo.model --set views.size=28 --set vit.width=32 \
        --set vit.heads=2 --set vit.hidden=32 --set vit.depth=3 --set descriptor.width=32 --set align.shapes=0
    run 0 index shapes -m photo.model -o photos.index
}
