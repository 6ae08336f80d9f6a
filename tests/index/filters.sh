#!/bin/bash
# A search's filters, as people type them.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

mkdir -p 'parts/small ones' parts/big parts/bigger elsewhere unindexed
write_box 'parts/small ones/a.off' 0.2 0.3 0.6 # 0.7 across
write_box parts/big/b.off 8 9 12               # 17
write_box parts/bigger/c.off 20 30 60          # 70
write_box elsewhere/d.off 100 200 200          # 300
ln -s ../elsewhere parts/link
changes 0 '4 0 0 0 0' parts
a='parts/small ones/a.off' b=parts/big/b.off c=parts/bigger/c.off d=parts/link/d.off

for folder in parts/big ./parts//big/ "$WORK/parts/big/." elsewhere/../parts/big; do
    finds $b --folder "$folder" -k 1
done
finds "$a" --folder 'parts/small ones' --no-rerank
finds $d --folder parts/link/
(cd parts/big && INDEX=../../index finds $b --folder .)
ln -s parts shortcut
finds $d --folder shortcut/link
finds '' --folder unindexed
assert_message 'nothing in it is indexed'
refused 1 'parts/typo: no such folder' search index $b --folder parts/typo
mv parts unmounted
finds $b --folder parts/big
mv unmounted parts

for length in 70 70mm ' 7 CM ' 0,07m 2.76in '2,76"' 7e1; do
    finds "$b $c $a" --max-size "$length"
done
finds "$c $d" --min-size 2.5 cm
finds $b --min-size 0,8 --max-size 69.9 -k 1
assert_json '.results[0].size | . > 16.999 and . < 17.001'
for length in -1 0 abc 3furlongs nan inf 0x10 1.2.3 mm; do
    refused 2 'takes a length' search index $b --max-size "$length"
done
refused 2 'thousands or decimals' search index $b --min-size 1,500
refused 2 'greater than' search index $b --min-size 1m --max-size 3in

for score in 1 0,99999 '100 %'; do
    run 0 search index $b --min-score "$score" --json
    assert_json '[.results[].path] == [.query]'
done
finds "$b $c $d $a" --min-score -1
refused 2 'from -1 to 1' search index $b --min-score 90

# A file that states its unit is measured in it, and its own up axis holds unless another is given.
mkdir scenes
python3 - <<'END'
import base64, json, struct
corners = struct.pack("<9f", 0, 0, 0, 0.3, 0, 0, 0, 0.4, 0)
json.dump({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
           "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
           "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                          "min": [0, 0, 0], "max": [0.3, 0.4, 0]}],
           "bufferViews": [{"buffer": 0, "byteLength": 36}],
           "buffers": [{"byteLength": 36,
                        "uri": "data:application/octet-stream;base64," + base64.b64encode(corners).decode()}]},
          open("scenes/sail.gltf", "w"))
END
changes 0 '1 0 0 0 0' scenes
finds scenes/sail.gltf --min-size 50cm --max-size 0.5m
run 0 info scenes/sail.gltf --json
assert_json '.up == "y" and .unit_mm == 1000'
