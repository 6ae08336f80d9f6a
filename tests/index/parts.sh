#!/bin/bash
# Parts in plates, relations, folding, and what else a result says.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

# hook NAME X SIDE ARM: a solid of five bars that has no mirror plane. SIDE is 1 or -1 for the two hands.
hook() {
    awk -v name="$1" -v at="$2" -v side="$3" -v arm="$4" '
        function corner(i) { printf "vertex %g %g %g\n", at + side * b[1 + 3 * (i % 2)], b[2 + 3 * (int(i / 2) % 2)], b[3 + 3 * int(i / 4)] }
        BEGIN {
            bars = split("0 0 0 40 6 6,0 5 0 6 25 6,34 0 5 40 6 " arm ",14 -9 1 19 1 5,1 20 -7 5 24 1", all, ",")
            split("0 2 1 1 2 3 4 5 6 5 7 6 0 1 4 1 5 4 2 6 3 3 6 7 0 4 2 2 4 6 1 3 5 3 7 5", t, " ")
            print "solid " name
            for (n = 1; n <= bars; n++)
                for (f = 1; f < 36 && split(all[n], b, " "); f += 3) {
                    print "facet normal 0 0 0\nouter loop"
                    corner(t[f]); corner(t[f + 1.5 - side / 2]); corner(t[f + 1.5 + side / 2])
                    print "endloop\nendfacet"
                }
            print "endsolid " name
        }'
}

# shows FILTER EXPECTED: of the latest JSON results, with paths cut to their names.
shows() {
    assert_equal "$(jq -c "walk(if type == \"string\" then sub(\".*/\"; \"\") else . end) | $1" "$OUT")" "$2"
}

run 0 generate shapes/others -n 20
hook hook 0 1 18 >shapes/right.stl
hook hook 0 -1 18 >shapes/left.stl
hook hook 0 1 19 >shapes/revised.stl
hook moved 70 1 18 >shapes/right-moved.stl
cp shapes/right.stl shapes/right-copy.stl
{ hook clip 0 1 18 && hook tower 100 1 70; } >shapes/plate.stl
hook query 5 1 18 >query.stl
hook query 5 -1 18 >mirrored.stl
changes 0 '26 0 0 0 0' shapes

run 0 info shapes/plate.stl --json
assert_json '.volume > 5000 and [.parts[] | [.name, .count, .extent]] == [["clip", 1, [40, 34, 25]], ["tower", 1, [40, 34, 77]]]'

# Copies come first, then what holds one, then the other hand.
run 0 search index query.stl -k 6 --json
shows '[.results[:3][].path] | sort' '["right-copy.stl","right-moved.stl","right.stl"]'
shows '[.results[] | .relation]' '["same","same","same","same","mirror","variant"]'
shows '[.results[3:][] | [.path, .part]]' '[["plate.stl","clip"],["left.stl",null],["revised.stl",null]]'
assert_json '.nothing_alike == false and (.results[0] | has("copies") or has("pose") | not)'
run 0 search index mirrored.stl -k 1 --json
shows '.results[0] | [.path, .relation]' '["left.stl","same"]'

# Copies share a result, even where they are not the query's. A plate is no copy of its part.
for query in query.stl shapes/revised.stl; do
    run 0 search index "$query" -k 4 --json --fold
    shows '[.results[] | [.path] + .copies | sort] | sort' \
        '[["left.stl"],["plate.stl"],["revised.stl"],["right-copy.stl","right-moved.stl","right.stl"]]'
done
run 0 search index query.stl -k 2
assert_equal "$(sed 's/.*  //' "$OUT" | xargs -d '\n')" '(same, 2 more copies) (part clip, same)'
run 0 search index query.stl -k 2 --no-fold
assert_equal "$(sed 's/.*  //' "$OUT" | xargs)" '(same) (same)'

# A plate finds its parts' files.
run 0 search index shapes/plate.stl -k 2 --json --fold
assert_json '(.results[0].path | endswith("plate.stl")) and (.results[1] | .relation == "same" and (.copies | length) == 2)'

# A pose takes the file's coordinates to the query's, for a part too.
hook query 30 1 70 >tower.stl
run 0 search index tower.stl -k 1 --json --pose
shows '.results[0] | [.part, .fit > 0.99, (.pose[] | map(round + 0))]' '["tower",true,[1,0,0,-70],[0,1,0,0],[0,0,1,0],[0,0,0,1]]'

# Sizes are those of what has matched.
run 0 search index tower.stl --json --same-size
shows '[.results[] | [.path, .part]]' '[["plate.stl","tower"]]'

# A part that another file has brought is not described again, and is found there too.
{ hook spare 0 1 70 && hook other 100 -1 40; } >shapes/second.stl
changes 0 '1 0 0 26 0' shapes
run 0 search index tower.stl -k 2 --json
shows '[.results[].part] | sort' '["spare","tower"]'
run 0 info index --check

# The starter's scores are calibrated.
write_box sheet.off 100 100 0.1
run 0 search index sheet.off --json
assert_json '.nothing_alike'
run 0 search index sheet.off
grep -q 'nothing in the index is really like it' "$ERR" || fail 'no word that nothing is alike'

# A file that has changed, or is absent, has no relation.
hook hook 0 1 30 >shapes/left.stl
run 0 search index mirrored.stl -k 5 --json
shows '[.results[] | select(.path == "left.stl") | .relation]' '[null]'
rm -r shapes
run 0 search index query.stl -k 6 --json
assert_json '[.results[].relation] == [null, null, null, null, null, null] and any(.results[]; .part == "clip")'
