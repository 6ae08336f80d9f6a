#!/bin/bash
# Words and photos through the command.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

mkdir parts away
write_box parts/plank.off 1 2 9
write_box parts/cube.off 2 2 2
cp parts/cube.off parts/die.off
write_box away/tile.off 1 6 6
run 0 render parts/plank.off --thumbnail -o photo.png
changes 0 '4 0 0 0 0' parts away
plain_size=$(stat -c %s index)
refused 1 'shapeseek index --with words,photos -o' search index photo.png

# No path is needed, and what is out of reach waits.
mv away elsewhere
changes 0 '0 0 0 0 0' --with 'Words, photos'
assert_message 'entries that words do not find until their folders are indexed: 1'
run 0 info index --json --check
assert_json '.with == ["words", "photos"] and .missing == {words: 1, photos: 1}'
run 0 search index photo.png photo.png --json
assert_json '.incomplete == ["words", "photos"] and (.results | length) == 3'
assert_equal "$(grep -c 'is incomplete for photos.*shapeseek index --with photos -o index' "$ERR")" 1
mv elsewhere away
changes 0 '0 0 0 3 0' parts
run 0 search index --text tile --json --fold
assert_json '(.results[0].path | endswith("tile.off")) and ([.results[].copies[]] | length) == 1 and (has("incomplete") | not)'
run 0 search index parts/cube.off --text die --json -k 2
assert_json '[.results[] | (.path | split("/")[-1]), .relation] == ["die.off", "same", "cube.off", "same"]'

# A box is in pixels or in shares, and changes what is seen.
run 0 info photo.png --json
side=$(jq '.extent[0]' "$OUT")
run 0 search index photo.png --box 0,0,0.5,0.5 --json
in_shares=$(<"$OUT")
run 0 search index photo.png --box "0,0,$((side / 2)),$((side / 2))" --json
assert_equal "$(<"$OUT")" "$in_shares"
run 0 search index photo.png --json
assert test "$(<"$OUT")" != "$in_shares"
refused 2 'the box holds nothing' search index photo.png --box 5000,0,6000,10
refused 2 'a box needs a photo' search index parts/cube.off --box 0,0,9,9
run 2 search index photo.png --box 9,0,1,9

changes 0 '0 0 0 0 0' --without words,photos
assert test "$(stat -c %s index)" -le "$plain_size"
run 1 index --with words -o absent
assert test ! -e absent
run 2 index --with words --rebuild -o index

# A machine with no network imports the model's folder. An index that has words needs no model but its own.
siglip=$SHAPESEEK_WORDS_MODEL
unset SHAPESEEK_WORDS_MODEL
export HF_HUB_OFFLINE=1 HF_HUB_CACHE=$WORK/hub XDG_CACHE_HOME=$WORK/cache
refused 1 'shapeseek import FOLDER' index --with words -o index
run 0 import "$siglip" --json
assert_json '. == {model: null, with: "words"}'
changes 0 '0 0 0 0 0' --with words
rm -r cache
changes 0 '3 0 0 0 0' parts --rebuild
named plank plank.off -k 1
run 0 search index photo.png --json
assert_json '.lacks == ["photos"] and (.results | length) == 3'
assert_message 'would find the very part'
run 0 import "$siglip" -o words.model
SHAPESEEK_WORDS_MODEL=words.model INDEX=other changes 0 '1 0 0 0 0' away --with words
