#!/usr/bin/env bash
# Shapes inside ZIP archives. ARCHIVE_MUTANTS sets how many damaged ones are tried.
# shellcheck source=tests/worker/common.sh
source "$SOURCE_DIR/tests/worker/common.sh"

run 0 render "$SOURCE_DIR/tests/shape/forms/plain.off" -o photo.png --thumbnail
python3 "$SOURCE_DIR/tests/worker/archives.py"

run 0 index sound -o sound.index
assert_entries sound.index sound {methods,streamed}.zip/{stored,deflate,bzip2,lzma}.off \
    names.zip/{win/path.off,up.off,root.off,b.off,pièce.OFF,café.off,船.off,twice.off,scan.txt} \
    $'names.zip/two\nlines.off' framed.zip/a.off zip64.zip/{a,b}.off large.zip/a.off \
    outer.zip/{packed.zip/d,stored.ZIP}/a.off scenes.zip/{1,2,3}/a.gltf
run 0 index sound -o sound.index --json
assert_counts '0 0 0 27 0'

# A member is a query like any file, and equal glTFs with other buffers are other shapes.
run 0 search sound.index "$WORK"/sound/{outer.zip/packed.zip/d/a.off,scenes.zip/{1,2,3}/a.gltf} -k 2 --json
assert_equal "$(jq '.results[0].path == .query and .results[1].score < .results[0].score' "$OUT" | uniq)" true
run 0 info sound/outer.zip/packed.zip/d/a.off --json
assert_json '.triangles == 12'
run 0 search sound.index sound/scenes.zip/1/a.gltf --json
assert_json '.results[0].path == .query'
run 0 embed sound/zip64.zip -o rows.npy
assert grep -qxF "$WORK/sound/zip64.zip/b.off" rows.txt
run 0 render loose.off -o loose.png
run 0 render sound/methods.zip/stored.off -o member.png
assert cmp loose.png member.png
run 0 render sound/photos.zip/a.png -o member.png --thumbnail
refused 1 'name one as' render sound/names.zip -o member.png
refused 1 'holds no such file' render sound/names.zip/absent.off -o member.png
refused 1 'holds no such file' render sound/names.zip/../../loose.off -o member.png

# An archive, a folder in one and a member can each be named.
run 0 index sound/zip64.zip sound/scenes.zip/1/ sound/names.zip/up.off sound/outer.zip/packed.zip -o named.index
assert_entries named.index sound zip64.zip/{a,b}.off scenes.zip/1/a.gltf names.zip/up.off outer.zip/packed.zip/d/a.off
refused 1 'holds no such file' index sound/scenes.zip/4 -o other.index

run 3 index troubled -o troubled.index --json
assert_counts '1 0 0 0 14'
while read -r cause; do assert_message "troubled/$cause"; done <<'END'
good.zip/empty.off: the file is empty
cut.zip: not a ZIP archive, or one that is cut short
nothing.zip: the file is empty
locked.zip/a.off: it is encrypted
method.zip/a.off: unpack the archive first
flipped.zip/a.off: the archive is damaged
late.zip/a.off: the archive is damaged
bomb.zip/a.stl: it unpacks to 10
liar.zip/a.stl: the archive is damaged
overlap.zip: the archive's members overlap
twofold.zip/in.zip: it unpacks to
deep.zip/2.zip/3.zip: archives are read two deep at most
deep.zip/broken.zip: not a ZIP archive
escape.zip/a.gltf: refers to "../../outside.bin", which is outside its archive
END

# Only what differs in a new version of an archive counts as changed, and a damaged one keeps its entries.
mkdir changing
cp versions/first.zip changing/a.zip
run 0 index changing -o changing.index
cp versions/second.zip changing/a.zip
run 0 index changing -o changing.index --json
assert_counts '1 2 1 1 0'
truncate -s -30 changing/a.zip
run 3 index changing -o changing.index --json
assert_counts '0 0 0 0 1'

run 0 index crowd -o crowd.index --json
assert_counts '3000 0 0 0 0'

run 3 index mutants -o mutants.index
assert_equal "$(grep 'its reader\|limit of [0-9]* s' "$ERR" || true)" ''
