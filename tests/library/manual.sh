#!/bin/bash
# libshapeseek(3) declares every function as the header does, explains every status and option, and names
# nothing that the header lacks.
# shellcheck source=tests/library/common.sh
source "$SOURCE_DIR/tests/library/common.sh"

expect_exit 0 groff -man -ww -Tascii -P-cbou -rLL=2000n -rHY=0 "$SOURCE_DIR/man/libshapeseek.3"
assert test ! -s "$ERR"
tr -s ' \n' ' ' <"$OUT" >page

while read -r prototype; do
    grep -qF -- "$prototype" page || fail "the page lacks: $prototype"
done < <(prototypes)

statuses=$(header_text | grep -oE '\{[^{]*\} ssk_status;' | grep -oE 'SSK_[A-Z_]+')
options=$(header_text | grep -oE '\{[^{]*\} ssk_options;' | sed -E 's/\}.*//; s/\)\([^)]*\)//g; s/\[[0-9]+\]//' | grep -oE '[a-z_]+;' | tr -d ';')
assert grep -qx skipped <<<"$options"
for name in $statuses $options; do
    sed -n '/^\.T[PQ]/{n;p}' "$SOURCE_DIR/man/libshapeseek.3" | grep -qw -- "$name" || fail "the page lacks $name"
done

names() { grep -oE '\b(ssk|SSK)_\w+' | sort -u; }
assert_equal "$(comm -23 <(names <page) <(header_text | names))" ""
