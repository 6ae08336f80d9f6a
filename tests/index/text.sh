#!/bin/bash
# search --text by names, through an index's life.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"
# shellcheck source=tests/duplicates/corner.sh
source "$SOURCE_DIR/tests/duplicates/corner.sh"

# as_solid NAME FILE.obj: prints it as STL.
as_solid() {
    awk -v name="$1" 'BEGIN { print "solid", name } END { print "endsolid" }
        $1 == "v" { $1 = "vertex"; v[++n] = $0 }
        $1 == "f" { print "facet normal 0 0 0\nouter loop\n" v[$2] "\n" v[$3] "\n" v[$4] "\nendloop\nendfacet" }' "$2"
}

mkdir -p home/prints/doors/old
write_box home/prints/doors/hinge.off 1 2 3
write_box home/prints/doors/BigHinge.off 10 20 50
cp home/prints/doors/hinge.off home/prints/doors/old/hinge_copy.off
write_corner low.obj 'x, y, z'
write_corner tall.obj 'x - 70, y, 5 * z'
{ as_solid Hinge-Pin low.obj && as_solid knob tall.obj; } >home/prints/doors/plate.stl
tar -cf home/prints/doors/xylophone.tar tall.obj
INDEX=home/index
changes 0 '5 0 0 0 0' home/prints/doors

named hinges 'hinge.off BigHinge.off hinge_copy.off plate.stl'
assert_json '.query == "hinges" and .results[0].score == 1 and [.results[].part] == [null, null, null, "Hinge-Pin"]'
named 'tall xylophone' tall.obj
named 'knob pin' ''
named hinge hinge_copy.off --folder home/prints/doors/old
named hinge 'BigHinge.off plate.stl' --min-size 30
named hinge 'hinge.off hinge_copy.off plate.stl' --max-size 40
named hinge hinge.off --min-score 0.9
named hinge 'hinge.off BigHinge.off plate.stl' --fold -k 3
assert_json '.results[0].copies | length == 1'
run 0 search $INDEX --text knob --text '<b>pin' --html page.html
assert_output 'plate.stl  (part knob)'
assert_message 'nothing was found by names'
assert grep -qF '<q>&#60;b&#62;pin</q>' page.html

refused 1 'use --text hinge' search $INDEX hinge
refused 1 "use --text 'door'\\''s hinge'" search $INDEX --text "door's" hinge
refused 2 'or --text WORDS' search $INDEX
refused 2 'longer than 1000 bytes' search $INDEX --text "$(printf '%01001d' 0)"
refused 2 'more than 64 words' search $INDEX --text "$(seq 65)"
refused 2 'no real size' search $INDEX --text hinge --same-size

# Names start below the outermost folder that is indexed, wherever that goes.
named doors ''
changes 0 '0 0 0 5 0' home/prints
named 'door pin' plate.stl
mv home away
INDEX=away/index
named 'door pin' plate.stl
mv away/prints/doors/BigHinge.off away/prints/latch.off
changes 0 '1 0 1 4 0' away/prints
named big ''
named latches latch.off
named 'prints latch' ''

changes 0 '0 0 1 0 0' --forget away/prints/doors/xylophone.tar
named xylophone ''
assert_equal "$(grep -ac xylophone $INDEX)" 0
run 0 info $INDEX --check
