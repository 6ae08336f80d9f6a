#!/bin/bash
# File names stay text in terminals, in JSON and in the page.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

write_model model
mkdir shapes
names=($'red\e[31m.off' $'two\nlines.off' $'latin\xe9.off' '<b onclick="x">&.off' 'стул 椅子.off' '%s%n.off')
for i in "${!names[@]}"; do
    write_box "shapes/${names[i]}" 1 2 $((i + 3))
done

run 0 index shapes -o :memory: -m model --json
assert_json '.added == 6'
run 0 index shapes -o :memory: --json
assert_json '.unchanged == 6'

run 0 search :memory: "shapes/${names[2]}" --json
assert_json '.query | endswith("/latin\\xe9.off")'
assert_json '[.results[].path | split("/")[-1]] | sort ==
    ["%s%n.off", "<b onclick=\"x\">&.off", "latin\\xe9.off", "red\u001b[31m.off", "two\nlines.off", "стул 椅子.off"]'

run 0 search :memory: "shapes/${names[3]}" --html page.html
assert_equal "$(wc -l <"$OUT")" 6
assert_output 'red\x1b[31m.off'
assert_output 'two\x0alines.off'
assert_output 'стул 椅子.off'
assert grep -qF '&#60;b onclick=&#34;x&#34;&#62;&#38;.off' page.html
assert_equal "$(grep -c 'onclick="' page.html || true)" 0
assert iconv -f UTF-8 -t UTF-8 -o converted.html page.html

refused 1 'gone\x1b[2J\x0a.off' info $'gone\e[2J\n.off'

# A result whose file is gone still has its place on the page.
rm "shapes/${names[0]}"
run 0 search :memory: "shapes/${names[3]}" --html page.html
assert_equal "$(grep -c 'No picture' page.html)" 1
