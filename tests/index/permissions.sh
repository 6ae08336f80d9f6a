#!/bin/bash
# An index that cannot be written, and folders that cannot be read.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"
INDEX=shelf/index

# Root ignores file modes until it gives up these capabilities.
as_user=(env)
if ((EUID == 0)); then
    as_user=(setpriv '--bounding-set=-dac_override,-dac_read_search' --inh-caps=-all)
fi
install -m 0 /dev/null secret
if ! "${as_user[@]}" test ! -r secret; then
    echo 'SKIP: file modes cannot be made to bind this user' >&2
    exit 77
fi
run_as_user() { expect_exit "$1" "${as_user[@]}" "$SHAPESEEK" "${@:2}"; }

write_model model
mkdir -p parts/private shelf
write_box parts/open.off 1 2 3
write_box parts/private/closed.off 4 1 1
run 0 index parts -o shelf/index -m model

for folder in parts/private parts; do
    chmod 0 "$folder"
    run_as_user 3 index parts -o shelf/index --json
    assert_json '.removed == 0 and .skipped == 1'
    assert_message "$folder: Permission denied"
    chmod 755 "$folder"
    lists_skipped "$folder"
done

# A file that could not be opened keeps its entry, and is tried again though its stamp is the same.
write_box parts/open.off 1 2 4
chmod 0 parts/open.off
run_as_user 3 index parts -o shelf/index --json
assert_json '.removed == 0 and .skipped == 1'
lists_skipped parts/open.off
chmod 644 parts/open.off
changes 0 '0 1 0 1 0' parts
lists_skipped ''

chmod -R a-w shelf
run_as_user 0 search shelf/index parts/open.off parts/private/closed.off --json
assert_json '.results | length == 2'
run_as_user 1 index parts -o shelf/index
assert_message 'shelf/index: Permission denied'
