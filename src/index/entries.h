/* An index's entries: a file, its items, and their vectors in each space that has described it. An entry has
 * a key, a small number that owns its vectors and stays until it is removed. Paths are the stored ones
 * (places.h). All of this needs a transaction. */
#ifndef INDEX_ENTRIES_H
#define INDEX_ENTRIES_H

#include "base/file.h"
#include "index/facts.h"
#include "index/spaces.h"
#include "scan/packing.h"
#include "shapeseek/index.h"
#include "source/collection.h"

enum { NO_KEY = -1 };

/* Whether a file is the very one that it was. Its disk may have another name by now. */
static inline bool stamp_equal(content_stamp a, content_stamp b) {
    return a.size == b.size && a.time == b.time && a.identity == b.identity;
}

/* The options that change what a file gives. `up` is SSK_UP_Y, SSK_UP_X or one of these two. */
enum { UP_OF_FILE = 0, UP_Z_GIVEN = 3 };
static inline ssk_up entry_axis(int up) { return up == SSK_UP_Y || up == SSK_UP_X ? (ssk_up)up : SSK_UP_Z; }
typedef struct {
    int up, views, keep_views, keep_points;
} entry_options;

entry_options entry_options_of(const ssk_options *options);
#define SQL_OPTIONS(options)                                                                                 \
    SQL_NUMBER((options)->up), SQL_NUMBER((options)->views), SQL_NUMBER((options)->keep_views),              \
        SQL_NUMBER((options)->keep_points)

/* The versions of the code that a space's vectors came through. */
enum { READER_OF_FORMAT_1 = -1, NOT_READ = -2 };
typedef struct {
    int reader, sampler;
} reading;

reading reading_now(const char *path);

/* ---- Finding ---- */

typedef struct {
    int32_t key; /* NO_KEY when the path has no entry */
    int64_t id;
    content_stamp stamp;
    content_hash hash;
    int reader; /* of its shape's vectors, or NOT_READ */
    int up;
    bool same_options; /* as those that it was found with. Where these give no axis, any will do */
    bool is_current;   /* that, and describing it again would give the same */
} entry_state;

ssk_status entries_count(database *db, int64_t *count);
ssk_status entry_find(database *db, const char *path, const entry_options *options, entry_state *found);

/* Starts as zeros, and lasts for one transaction. */
typedef struct {
    sqlite3_stmt *row;
    char start[PATH_MAX];
} entry_cursor;

/* The same, but faster where `path` is that of the entry after the last that was found. */
ssk_status entry_find_next(database *db, entry_cursor *cursor, const char *path, const entry_options *options,
                           entry_state *found);

/* These three give NO_KEY where there is none. */
ssk_status entry_key_of_id(database *db, int64_t id, int32_t *key);
ssk_status entry_key_of_path(database *db, const char *path, int32_t *key);
/* Any entry that has what describing `path` would give, if it has this content. */
ssk_status entry_key_of_content(database *db, const char *path, content_hash hash,
                                const entry_options *options, int32_t *key);

/* Whether the same bytes are the same shape under both names. */
bool same_reader(const char *a, const char *b);

/* The caller frees the path. */
ssk_status entry_read(database *db, int32_t key, ssk_entry *read);

/* ---- Content ---- */

typedef struct {
    uint32_t item;
    packed_surfels packed;
} item_surfels;

/* An item of an older format has no record, and gives zeros. */
ssk_status entry_read_facts(database *db, int32_t key, uint32_t number, entry_item *item);
/* Adds them to a list that starts empty, and that needs freeing even after a failure. */
ssk_status entry_read_items(database *db, int32_t key, entry_item **items, size_t *count);
ssk_status entry_read_surfels(database *db, int32_t key, uint32_t item, packed_surfels *packed);
/* The vector of a part of this geometry, from any entry that was described as it would be now. */
ssk_status entry_recall_part(index_file *file, content_hash geometry, float *vector, bool *is_known);
ssk_status entry_is_in_space(database *db, int32_t key, const space *asked, bool *is);

/* What one space has made of a file. */
typedef struct {
    char space[sizeof((space *)0)->name];
    reading read_with;
    size_t count;
    vector_place *places;
    float *vectors; /* [count][width] */
} entry_vectors;

typedef struct {
    content_stamp stamp;
    int64_t modified; /* in seconds; for a member, its archive's */
    content_hash hash;
    float size; /* in millimetres */
    entry_options options;
    entry_item *items; /* by number, from 0 */
    size_t item_count;
    entry_vectors *spaces;
    size_t space_count;
    item_surfels *surfels; /* of each item that has sides */
    size_t surfel_count;
} entry_content;

/* What is needed to load an entry. */
typedef struct {
    int32_t key;
    /* For a file that may be damaged, one for each space. A space's vectors that fail are then left out. */
    code_checker *checkers;
    /* Set by the load. The caller frees the path. */
    int64_t id;
    char *path;
    bool has_lost_vectors;
} entry_source;

/* Leaves source->path NULL if there is no such entry. `content` always needs entry_content_free(). */
ssk_status entry_load(index_file *file, entry_source *source, entry_content *content);
void entry_content_free(entry_content *content);
/* Drops the vectors that were loaded from `source` and mean nothing in `target`, whose model is another. */
void entry_content_convey(entry_content *content, const index_file *source, const index_file *target);

/* An entry's vectors in one space. The count is 0 if it has none. Both always need entry_vectors_free(). */
ssk_status entry_load_vectors(database *db, const space *asked, int32_t key, entry_vectors *loaded);
/* Those of any entry that has the content of `path`, in a space that depends on none of the options. */
ssk_status entry_recall_vectors(database *db, const space *asked, const char *path, content_hash hash,
                                entry_vectors *found);
void entry_vectors_free(entry_vectors *vectors);

/* ---- Changing (store.c) ---- */

/* Adds the entry of `path`, or replaces it. Vectors of spaces that the file lacks are passed over. In the
 * spaces that are filled afterwards, it takes over those of any entry of the same content. `*key` is the
 * entry's. */
ssk_status entry_store(index_file *file, const char *path, const entry_content *content, int32_t *key);
/* Adds an entry of another file, under the same path, key and id. */
ssk_status entry_store_as(index_file *file, const entry_source *source, const entry_content *content);
/* For an entry that has none in that space. They are of its whole, whose size this is. */
ssk_status entry_add_vectors(index_file *file, int32_t key, float size, const entry_vectors *vectors);
ssk_status entry_restamp(database *db, int32_t key, content_stamp stamp, int64_t modified);
/* Adds 1 to `removed` if `path` had an entry. */
ssk_status entry_remove(index_file *file, const char *path, size_t *removed);

#endif
