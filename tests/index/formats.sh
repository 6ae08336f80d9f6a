#!/bin/bash
# An index of format 1 is searched as it is, and migrated by the next update.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

mkdir parts other
write_box parts/a.off 2 3 6
write_box parts/b.off 8 9 12
write_box other/c.off 5 1 1
run 0 index parts other -o new.index
python3 - <<'END'
import sqlite3
sqlite3.connect("index").executescript("""
    PRAGMA page_size = 65536; PRAGMA application_id = 1397967689; PRAGMA user_version = 1;
    CREATE TABLE model(id INTEGER PRIMARY KEY, checksum BLOB NOT NULL, file BLOB NOT NULL);
    CREATE TABLE entries(slot INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, size INTEGER NOT NULL,
        mtime INTEGER NOT NULL, hash BLOB NOT NULL, up INTEGER NOT NULL, keep_views INTEGER NOT NULL,
        keep_points INTEGER NOT NULL);
    CREATE INDEX entries_by_hash ON entries(hash);
    CREATE TABLE descriptors(slot INTEGER PRIMARY KEY, floats BLOB NOT NULL);
    CREATE TABLE blocks(id INTEGER PRIMARY KEY, codes BLOB NOT NULL);
    ATTACH 'new.index' AS new;
    INSERT INTO model SELECT * FROM new.model;
    INSERT INTO entries SELECT slot, path, size, mtime, hash, 0, 0, 0 FROM new.entries;
    INSERT INTO descriptors SELECT * FROM new.descriptors;
    INSERT INTO blocks SELECT * FROM new.blocks;""")
END

before=$(cksum index)
chmod a-w index
run 0 search new.index parts/a.off parts/b.off other/c.off
expected=$(cat "$OUT")
run 0 search index parts/a.off parts/b.off other/c.off
assert_equal "$(cat "$OUT")" "$expected"
finds other/c.off --folder other
refused 1 'holds no sizes yet' search index parts/a.off --max-size 10
run 0 info index --json
assert_json '.format == 1 and .entries == 3 and .skipped == []'
chmod u+w index
refused 1 missing index missing -o index
assert_equal "$(cksum index*)" "$before"

changes 0 '0 0 0 2 0' parts
run 0 info index --json
assert_json '.format == 2 and .entries == 3'
finds 'other/c.off parts/a.off parts/b.off'
finds parts/a.off --max-size 10
changes 0 '0 0 0 1 0' other
finds 'other/c.off parts/a.off' --max-size 10
