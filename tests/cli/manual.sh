#!/bin/bash
# Each command's manual page lists the options of its --help, and no others.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

# Standard input's option lines, as "-o --output" or "--json".
help_options() { sed -nE 's/^ +((-[a-z]), )?(--[a-z-]+).*/\2 \3/p' | sed 's/^ //' | sort; }
page_options() {
    sed -n '/^\.TP/{n;p}' "$SOURCE_DIR/man/$1.1" | sed -E 's/\\f[BIR]//g; s/\\-/-/g; s/^/ /' | help_options
}

run 0 --help
assert_equal "$(page_options shapeseek)" "$(help_options <"$OUT")"
mapfile -t commands < <(sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p' "$OUT")
assert_equal "${#commands[@]}" "$(find "$SOURCE_DIR/man" -name 'shapeseek-*.1' | wc -l)"

for command in "${commands[@]}"; do
    run 0 "$command" --help
    assert_output "Usage: shapeseek $command "
    assert_equal "$({ page_options shapeseek && page_options "shapeseek-$command"; } | sort)" "$(help_options <"$OUT")"
    assert grep -qF "shapeseek\\-$command (1)" "$SOURCE_DIR/man/shapeseek.1"
done

# The presets' page lists each key under its section, and no others. A stage's keys belong to [train].
preset_page_keys() {
    awk '/^\.SS/ { section = substr($2, 2, length($2) - 2) } last == ".TP" { print section "." $2 } { last = $0 }' \
        "$SOURCE_DIR/man/shapeseek-preset.5"
}
known_keys() { sed -nE 's/.*, "([a-z]+\.[a-z_]+)"[,)].*/\1/p; s/^ +[A-Z]+\(KEY_TRAINED, "([a-z_]+)",.*/train.\1/p' "$SOURCE_DIR"/src/{model/keys.c,train/preset.c}; }
assert test "$(known_keys | wc -l)" -gt 90
expect_exit 0 diff <(preset_page_keys | sort) <(known_keys | sort)
