#!/bin/bash
# Indexes of formats 1 and 2 are searched as they are, and migrated by the next update.
#
# released/format2.tar.gz holds a few files and the index that the last release of format 2 made of them, with an
# untrained model. Format 1 had the same rows, in fewer tables and columns.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

tar -xzf "$SOURCE_DIR/tests/index/released/format2.tar.gz" --no-same-owner
mv index 2.index
python3 - "$WORK" <<'END'
import sqlite3, sys
db = sqlite3.connect("1.index")
db.executescript("""
    PRAGMA page_size = 65536; PRAGMA application_id = 1397967689; PRAGMA user_version = 1;
    CREATE TABLE model(id INTEGER PRIMARY KEY, checksum BLOB NOT NULL, file BLOB NOT NULL);
    CREATE TABLE entries(slot INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, size INTEGER NOT NULL,
        mtime INTEGER NOT NULL, hash BLOB NOT NULL, up INTEGER NOT NULL, keep_views INTEGER NOT NULL,
        keep_points INTEGER NOT NULL);
    CREATE INDEX entries_by_hash ON entries(hash);
    CREATE TABLE descriptors(slot INTEGER PRIMARY KEY, floats BLOB NOT NULL);
    CREATE TABLE blocks(id INTEGER PRIMARY KEY, codes BLOB NOT NULL);
    ATTACH '2.index' AS new;
    INSERT INTO model SELECT * FROM new.model;
    INSERT INTO descriptors SELECT * FROM new.descriptors;
    INSERT INTO blocks SELECT * FROM new.blocks;""")
db.execute("""INSERT INTO entries SELECT slot, CAST(? || substr(path, length(home) + 1) AS BLOB), size, mtime, hash,
    0, 0, 0 FROM new.entries, (SELECT home FROM new.roots LIMIT 1)""", sys.argv[1:])
db.commit()

# The top bit but one of a descriptor's number, which made its score 1e37.
(vector,) = db.execute("SELECT floats FROM descriptors WHERE slot = 1").fetchone()
whole = bytearray(open("2.index", "rb").read())
whole[whole.index(vector) + 3] ^= 0x40
open("flipped.index", "wb").write(whole)
END

# What that release found.
searches_alike() {
    run 0 search "$INDEX" other/c.off --no-rerank --precision f32 --json
    assert_json '[.results[].path | sub(".*/"; "")] == ["c.off", "b.off", "a.off", "cloud.xyz"]'
    assert_json '[[.results[].score], [1, 0.9993, 0.9983, 0.9966]] | transpose | all(.[0] - .[1] | fabs < 1e-4)'
    finds_itself parts/a.off
    finds other/c.off --folder other
    named Clouds cloud.xyz
    named work ''
    run 0 info "$INDEX" --check --json
    assert_json ".format == $1 and .entries == 4 and .undescribed == 0"
}

for format in 1 2; do
    INDEX=$format.index
    before=$(cksum $INDEX)
    chmod a-w $INDEX
    searches_alike $format
    chmod u+w $INDEX
    refused 1 missing index missing -o $INDEX
    assert_equal "$(cksum $INDEX*)" "$before"
done
refused 1 'holds no sizes yet' search 1.index parts/a.off --max-size 10
finds 'other/c.off parts/a.off parts/cloud.xyz' --max-size 10
lists_skipped parts/bad.off
cp 2.index rebuilt.index
INDEX=rebuilt.index changes 0 '1 0 0 0 0' other --rebuild

# One run migrates, and adds spaces. Words and photos need no folder to be named.
for format in 1 2; do
    INDEX=with$format.index
    cp $format.index $INDEX
    changes 0 '0 0 0 0 0' --with words,photos,scans
    run 0 info $INDEX --check --json
    assert_json '.format == 3 and .missing == {scans: 4, words: 0, photos: 0}'
    run 0 search $INDEX --text clouds --json
    assert_json '(.results | length) == 4 and (.results[0].path | endswith("cloud.xyz"))'
    finds_itself parts/a.off
done

# Format 1's files are described once more, to measure them.
INDEX=1.index
changes 0 '0 0 0 1 0' other --precision f32
searches_alike 3
finds other/c.off --max-size 10
changes 3 '0 0 0 3 1' parts
finds 'other/c.off parts/a.off parts/cloud.xyz' --max-size 10

# So are format 2's, since the sampler has changed.
INDEX=2.index
changes 0 '0 1 0 0 0' other --precision f32
searches_alike 3
lists_skipped parts/bad.off
changes 3 '0 3 0 0 1' parts
changes 3 '0 0 0 3 1' parts
finds 'other/c.off parts/a.off parts/cloud.xyz' --max-size 10

# A migration does not give damage a checksum.
INDEX=flipped.index
refused 1 'is damaged' info $INDEX --check
changes 0 '0 2 0 0 0' other --precision f32
assert_message 'is mended'
searches_alike 3
