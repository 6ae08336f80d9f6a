#!/bin/bash
# Photos as the queries of eval and search, and their pictures.
# shellcheck source=tests/import/common.sh
source "$SOURCE_DIR/tests/import/common.sh"

checkpoint vit source
run 0 import source -o model
mkdir -p shapes/{flower_pot,rod,plate}/test photos/{'Flower Pot',ROD,cat}/{train,test}
for i in 1 2; do
    write_box "shapes/flower_pot/test/$i.off" 1 1 "1.$i"
    write_box "shapes/rod/test/$i.off" 1 1 "1$i"
    write_box "shapes/plate/test/$i.off" 1 1 "0.0$i"
done
checkpoint photo photo.png
for folder in photos/*/*; do cp photo.png "$folder"; done

# Both queries are one photo, so one ranking serves them, and each of its places is a hit for just one.
for protocol in photos mi3dor; do
    run 0 eval model shapes --photos photos --protocol $protocol --json
    assert_json '.queries == 2 and .shapes == 4 and .classes == 2 and .classes_left_out == 2'
    assert_json '.nn == 0.5 and .ft == 0.5 and .st == 0.75 and .auc == 0.375 and .map_pvrnet == null'
done
run 0 eval model shapes --photos photos --rerank --html report.html
assert_output 'only photos or only shapes: 2'
assert grep -qF '2 of the photos' report.html
assert_equal "$(grep -c '<img.*alt="photo.png"' report.html)" 4

# MI3DOR's layout brings its protocol, whose descriptors differ.
printf '%s\n' 'flower_pot/test/'{1,2}'.off 0' 'rod/test/'{1,2}'.off 1' >shapes/test.txt
printf '%s\n' 'Flower Pot/test/photo.png 0' 'ROD/test/photo.png 1' >photos/test.txt
run 0 eval model shapes/test.txt --photos photos/test.txt --json --html mi3dor.html
assert_json '.protocol == "mi3dor" and .queries == 2 and .shapes == 4'
run 0 eval model shapes/test.txt --photos photos/test.txt --protocol photos --html plain.html
assert test "$(grep -o '<span>1</span>[^/]*/i>[^<]*' mi3dor.html)" != "$(grep -o '<span>1</span>[^/]*/i>[^<]*' plain.html)"
rm shapes/test.txt photos/test.txt

run 0 index shapes -m model -o index
run 0 search index photo.png --rerank --html page.html
assert_equal "$(grep -c '<img' page.html)" 7

mkdir -p views/{a,b}
for view in views/{a,b}/{1,2}_v{1..6}.png; do cp photo.png "$view"; done
run 0 eval model views --views --json --html report.html
assert_json '.shapes == 4'
assert_equal "$(grep -c '<img.*alt="._v1.png"' report.html)" $((2 * 2 * 4))
run 0 index views --views -m model -o views.index
run 0 search views.index views/a/1_v3.png --views --json --html page.html --no-fold
assert_json '.results[0].score > 0.999'
assert_equal "$(grep -c '<img' page.html)" 5

refused 2 'takes no photos' eval model shapes --photos photos --protocol psb
mv photos/ROD photos/dog
mv 'photos/Flower Pot' photos/hen
refused 1 'no class has both' eval model shapes --photos photos
