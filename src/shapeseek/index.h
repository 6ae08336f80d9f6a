/* Indexes: updating, listing and searching them. */
#ifndef SHAPESEEK_INDEX_H
#define SHAPESEEK_INDEX_H

#include "compare.h"
#include "models.h"

typedef struct ssk_index ssk_index;

/* What an index can hold besides shapes, their parts and their names, as bits. Arrays that have a value for
 * each go by the bit's place. */
enum { SSK_WITH_SCANS = 1, SSK_WITH_WORDS = 2, SSK_WITH_PHOTOS = 4 };
enum { SSK_SPACE_COUNT = 3 };

/* "scans", "words" or "photos" for one of those bits, and otherwise NULL. */
SSK_API const char *ssk_space_name(unsigned bit);

typedef struct {
    size_t added, updated, removed, unchanged, skipped;
    size_t lost;           /* entries that damage to the index had taken, or left without descriptors */
    int repaired;          /* whether the index was damaged */
    size_t too_many_parts; /* files that pass the limit on parts, and were described only as wholes */
    size_t missing[SSK_SPACE_COUNT]; /* as in ssk_index_info, after the run */
    uint64_t reserved[6];
} ssk_changes;

/* Creates the index or brings it up to date with the files and folders in `paths`. A NULL `model` is the
 * index's own, or the starter for a new index. Another model than the index's own is refused, unless
 * `rebuild` is set. An earlier release's starter counts as "starter", and gives way to the installed one in a
 * rebuild. While another update of the index runs, it waits, and reports the task "waiting".
 * It migrates an older format, and repairs the damage that it meets. */
SSK_API ssk_status ssk_index_update(const char *index, const char *const *paths, size_t count,
                                    const char *model, int rebuild, const ssk_options *options,
                                    ssk_changes *changes);

/* An update that first looks for damage as ssk_index_check() does. Lost entries that it cannot describe again
 * are listed as skipped. */
SSK_API ssk_status ssk_index_repair(const char *index, const char *const *paths, size_t count,
                                    const char *model, const ssk_options *options, ssk_changes *changes);

/* All zeros, or NULL, is a plain update. */
typedef struct {
    const char *model;
    int rebuild, repair;    /* as in the two calls above; not both */
    unsigned with, without; /* what to add and to drop. The index remembers, through rebuilds too */
    int steps; /* of adapting to the collection for photos. 0: as many as suit it; -1: not in this run */
    uint64_t reserved[8];
} ssk_update_settings;

/* With something to add or to drop, `count` may be 0 for an index that exists. Words and photos are filled
 * last, for all entries that lack them, and the index can be searched meanwhile. */
SSK_API ssk_status ssk_index_update_with(const char *index, const char *const *paths, size_t count,
                                         const ssk_update_settings *settings, const ssk_options *options,
                                         ssk_changes *changes);

/* Removes the entries of these files, folders and archives, which need not exist. It touches no shape file.
 * If the index knows nothing of one of them, it fails and removes nothing. */
SSK_API ssk_status ssk_index_forget(const char *index, const char *const *paths, size_t count,
                                    const ssk_options *options, ssk_changes *changes);

/* Opens an index for reading. Many threads may share the handle, in every call but closing. Each call sees
 * the latest commit of the file that is at `path` then, even if that was rebuilt or replaced. */
SSK_API ssk_status ssk_index_open(const char *path, const ssk_options *options, ssk_index **index);
/* The same, but it loads no model until a call needs one, which a listing or a search by names does not.
 * ssk_index_model() gives NULL if that fails. */
SSK_API ssk_status ssk_index_open_lazily(const char *path, const ssk_options *options, ssk_index **index);
SSK_API void ssk_index_close(ssk_index *index);

typedef struct {
    int format;
    size_t entries;
    size_t skipped;                  /* files and folders that updates have left out */
    uint64_t revision;               /* differs after every commit, in no order */
    size_t undescribed;              /* entries that wait for their files, and that no search finds */
    unsigned with;                   /* SSK_WITH_ bits */
    size_t missing[SSK_SPACE_COUNT]; /* entries that each space of `with` has yet to describe */
    uint64_t reserved[7];
} ssk_index_info;

/* Takes microseconds, so it may be asked before every request. */
SSK_API ssk_status ssk_index_inspect(ssk_index *index, ssk_index_info *info);

/* Reads all that the index stores, and gives SSK_DAMAGED unless it is sound. Other calls wait meanwhile. */
SSK_API ssk_status ssk_index_check(ssk_index *index);

/* The index's present model. It lives as long as the handle, even if a rebuild brings another. */
SSK_API ssk_model *ssk_index_model(ssk_index *index);

typedef struct {
    uint64_t id; /* never 0. It names this path's entry through updates, and never another's */
    char *path;  /* absolute */
    /* The greatest distance between two of the shape's points, in millimetres; 0 if unknown. A file that
     * states no unit counts as millimetres. */
    double size;
    uint64_t hash[2]; /* of the content */
    ssk_up up;        /* the options that it was read with */
    int up_is_set, views;
    uint64_t bytes;
    int64_t modified;         /* in seconds since 1970 */
    double extent[3], volume; /* in millimetres; 0 if unknown. An open surface has no volume */
    size_t part_count;
    uint64_t reserved[8];
} ssk_entry;

typedef struct {
    ssk_entry *entries; /* by path, bytewise */
    size_t count;
    int more; /* whether a listing goes on after these */
    uint64_t reserved[2];
} ssk_entries;

/* All zeros, or NULL, lists everything from the start. */
typedef struct {
    const char *folder; /* only what lies in this folder or archive, at any depth */
    const char *name;   /* only files whose name holds this text, whatever the case of A to Z */
    const char *after;  /* the last path of the page before */
    uint64_t reserved[4];
} ssk_listing;

/* A page of up to `count` entries. */
SSK_API ssk_status ssk_index_list(ssk_index *index, const ssk_listing *listing, size_t count,
                                  ssk_entries *page);
/* Each finds one entry or none. `path` is spelt as entries give it. */
SSK_API ssk_status ssk_index_find(ssk_index *index, uint64_t id, ssk_entries *found);
SSK_API ssk_status ssk_index_find_path(ssk_index *index, const char *path, ssk_entries *found);
SSK_API void ssk_entries_free(ssk_entries *entries);

/* An entry's parts, in millimetres. SSK_INVALID if the entry is gone. */
SSK_API ssk_status ssk_index_parts(ssk_index *index, uint64_t id, ssk_parts *parts);

typedef struct {
    char *path;
    size_t entries; /* in it, at any depth */
    uint64_t reserved[2];
} ssk_folder;

typedef struct {
    ssk_folder *folders; /* by path, bytewise */
    size_t count;
    int more;
    uint64_t reserved[2];
} ssk_folders;

/* The first `count` of the folders and archives that lie directly in `folder` and hold entries. NULL stands
 * for the deepest folder that holds all entries, which is then the only result. */
SSK_API ssk_status ssk_index_list_folders(ssk_index *index, const char *folder, size_t count,
                                          ssk_folders *page);
SSK_API void ssk_folders_free(ssk_folders *folders);

/* For a filter's folder, which if mistyped would look like a search that finds nothing: fails unless it holds
 * entries or is on the disk. `is_empty`, which may be NULL, says whether it holds none. */
SSK_API ssk_status ssk_index_check_folder(ssk_index *index, const char *folder, int *is_empty);

typedef struct {
    char *path, *cause;
    ssk_status status;
    uint64_t reserved[2];
} ssk_skip;

typedef struct {
    ssk_skip *skips; /* by path, bytewise */
    size_t count;
    int more;
    uint64_t reserved[2];
} ssk_skips;

/* A page of up to `count` of the files and folders that the latest update of each has left out. */
SSK_API ssk_status ssk_index_list_skipped(ssk_index *index, const ssk_listing *listing, size_t count,
                                          ssk_skips *page);
SSK_API void ssk_skips_free(ssk_skips *skips);

typedef struct {
    char *path;  /* the same as entry.path */
    float score; /* its own cosine with the query. By names alone, it is from 0 to 1 */
    ssk_entry entry;
    uint32_t part; /* that has matched, from 1 as in ssk_index_parts(); 0 for the whole file */
    char part_name[SSK_NAME_SIZE]; /* "" where it has none */
    uint32_t query_part;           /* that it has matched, or 0 */
    double size;                   /* of what has matched: the entry's, or the part's */
    ssk_relation relation;         /* to the query: same, mirror, variant or unknown */
    ssk_entries copies;            /* with `fold`: the other files that hold the same shape, best first */
    int has_pose;
    double pose[4][4]; /* rows: takes the file's coordinates to the query's, scale included */
    double fit;        /* of that pose, from 0 to 1 */
    size_t object;     /* its place in the results' `objects`, if there are any */
    uint64_t reserved[8];
} ssk_match;

/* A thing in a scanned scene, in the query's coordinates. */
typedef struct {
    double centre[3], extent[3];
    size_t points;
    uint64_t reserved[4];
} ssk_object;

typedef struct {
    ssk_match *matches; /* best first. In a scene, object by object */
    size_t count;
    int nothing_alike;   /* even the best result is not really like the query */
    ssk_object *objects; /* of a scene, largest first */
    size_t object_count;
    unsigned lacks;      /* SSK_WITH_ bits of what the index was not made for, and would answer this better */
    unsigned incomplete; /* those of the spaces that were searched, and have yet to describe some entries */
    uint64_t reserved[8];
} ssk_results;

/* All zeros lets every entry pass. */
typedef struct {
    const char *folder; /* only what lies in this folder or archive, at any depth */
    int has_least_score;
    float least_score;
    double least_size, greatest_size; /* in millimetres; 0: no limit. An unknown size passes no limit */
    uint64_t reserved[8];
} ssk_filter;

/* What a depth camera saw, from the top left. 0 marks a pixel without a depth. */
typedef struct {
    const uint16_t *millimetres;
    int width, height;
    size_t stride; /* bytes from one row to the next; 0: 2 * width */
    uint64_t reserved[4];
} ssk_depth;

enum { SSK_LONGEST_TEXT = 1000 }; /* in bytes */

/* Set `text`, one of `path`, `shape`, `image`, `depth`, `entry` and `descriptor`, or both. A descriptor is
 * compared only with whole files, and gets no relations or poses. */
typedef struct {
    const char *path;        /* a shape, a photo or, with a `camera`, a depth image */
    uint64_t entry;          /* the id of an entry; SSK_INVALID if it is gone */
    const float *descriptor; /* of unit length */
    const ssk_model *model;  /* that made `descriptor`; NULL for the one that the index had when opened */
    int without_self;        /* leave `entry` out of the results */
    int no_rerank;           /* rank by the dot product alone */
    ssk_filter filter;
    const ssk_shape *shape;
    const ssk_image *image; /* a photo */
    const ssk_depth *depth; /* needs a `camera` */
    double camera[4];       /* fx, fy, cx and cy, in pixels; zeros for none */
    int fold;               /* copies share one result */
    int pose;               /* align the best results with the query */
    int same_size;          /* only shapes of the query's real size */
    int no_relations;       /* read none of the results' files, unless for a pose */
    const char *text;       /* words, in UTF-8: alone, or beside one of the others */
    /* The part of a photo to look at: left, top, right and bottom, in pixels of the upright picture or, if
     * none is over 1, as shares of its width and height. Zeros for all of it. */
    double box[4];
    uint64_t reserved[16];
} ssk_query;

/* The best `count` of the entries that pass the filter. Re-ranking reorders them by their neighbours, so
 * their scores need not fall, and a copy of the query comes first. A descriptor of another model is refused.
 */
SSK_API ssk_status ssk_search_query(ssk_index *index, const ssk_query *query, size_t count,
                                    ssk_results *results);

/* Short forms: a file, re-ranked; a descriptor of any length, not re-ranked; a descriptor, re-ranked. */
SSK_API ssk_status ssk_search(ssk_index *index, const char *query, size_t count, ssk_results *results);
SSK_API ssk_status ssk_search_descriptor(ssk_index *index, const float *descriptor, size_t count,
                                         ssk_results *results);
SSK_API ssk_status ssk_search_reranked(ssk_index *index, const float *descriptor, size_t count,
                                       ssk_results *results);
SSK_API void ssk_results_free(ssk_results *results);

/* Fails unless the entry's file still has the content that was indexed. It reads the whole file. */
SSK_API ssk_status ssk_check_entry(const ssk_entry *entry);
/* The bytes of the entry's file, or of its member of an archive. It fails in the same case. */
SSK_API ssk_status ssk_read_entry(const ssk_entry *entry, const ssk_options *options, ssk_buffer *content);

#endif
