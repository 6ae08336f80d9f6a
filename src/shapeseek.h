/* Shapeseek: find 3D shapes that resemble one another, and train the models that do it.
 *
 * A function that can fail returns a status, and ssk_last_error() then names the cause. A pointer may be NULL
 * only where that is stated, and for `options`. The library never prints, exits or changes the locale.
 *
 * Many threads may describe and search with one handle at once, and get the results of a single thread. Any
 * other call needs its handle to itself. Separate handles are independent. See libshapeseek(3). */
#ifndef SHAPESEEK_H
#define SHAPESEEK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SSK_API __attribute__((visibility("default")))

typedef enum {
    SSK_OK = 0,
    SSK_INVALID,     /* a wrong argument or setting */
    SSK_IO,          /* the system refused a read or a write */
    SSK_DAMAGED,     /* a file breaks the rules of its format, or holds nothing */
    SSK_UNSUPPORTED, /* a file may be sound, but its format, version or size is beyond this release */
    SSK_NO_MEMORY,
    SSK_DIVERGED, /* a loss or a descriptor is not finite */
    SSK_CANCELLED
} ssk_status;

SSK_API const char *ssk_version(void);

/* The constant's name, such as "SSK_IO", and what it means. Neither is ever NULL. */
SSK_API const char *ssk_status_name(ssk_status status);
SSK_API const char *ssk_status_text(ssk_status status);

/* One line about this thread's latest failure. */
SSK_API const char *ssk_last_error(void);

/* ---- Options ---- */

typedef enum { SSK_PRECISION_AUTO, SSK_F32, SSK_BF16, SSK_INT8 } ssk_precision;
typedef enum { SSK_UP_Z, SSK_UP_Y, SSK_UP_X } ssk_up;

typedef struct ssk_cluster ssk_cluster;

/* All zeros, or NULL, gives the defaults. Callbacks may come from any thread, one at a time, and must not
 * call the library. */
typedef struct {
    int threads; /* 0: what the CPU mask and the container's quota allow */
    ssk_precision precision;
    ssk_up up;       /* the axis that points up in shape files */
    int keep_views;  /* describe from this many evenly spaced views; 0: all */
    int keep_points; /* describe from this many points; 0: all */

    /* A result other than 0 cancels the work. */
    int (*progress)(void *user, const char *task, size_t done, size_t total);
    /* A bulk run has left a file out; `message` names it and the cause. */
    void (*skipped)(void *user, const char *message);
    void *user;

    int up_is_set; /* `up` holds even for a layout whose own up axis is known */
    int views;     /* images are ready-made views of shapes, not photos */
    uint64_t turn; /* unless 0, the seed of a random turn that each shape gets before it is described */
    ssk_cluster *cluster; /* its ranks share the work of ssk_train, ssk_embed and ssk_evaluate */
    size_t memory;        /* the bytes to stay within; 0: what the machine or the container has */
    uint64_t reserved[8]; /* zeros: later options take their place, so the size never changes */
} ssk_options;

/* ---- Clusters ---- */

typedef struct {
    int rank, ranks;
    int threads;   /* this rank's share of its CPU mask; 0 without a launcher */
    int idle_cpus; /* of this node, where the launcher has bound the rank to one core and left most unused */
} ssk_placement;

/* Joins the MPI job if a launcher, such as mpirun or srun, has started several copies of the program. Else
 * `cluster` is NULL. Every rank then makes the same calls from this thread, and rank 0 alone writes files. */
SSK_API ssk_status ssk_cluster_join(ssk_cluster **cluster, ssk_placement *placement);
/* Waits for the other ranks to finish; a rank that has `failed` waits only a few seconds. Returns whether
 * this rank should report its failure: if all finish, only the first that failed does. */
SSK_API int ssk_cluster_settle(ssk_cluster *cluster, int failed);
/* If other ranks are still at work, MPI ends them all, this process included, with the exit status `code`. */
SSK_API void ssk_cluster_leave(ssk_cluster *cluster, int code);

/* ---- Files ---- */

typedef enum { SSK_FILE_SHAPE, SSK_FILE_MODEL, SSK_FILE_INDEX } ssk_file_kind;

/* Tells by content. Whatever is neither a model nor an index counts as a shape. */
SSK_API ssk_status ssk_identify(const char *path, ssk_file_kind *kind);

/* Finds out, without touching it, whether `path` can be replaced. */
SSK_API ssk_status ssk_check_output(const char *path);

/* Replaces `path` atomically. */
SSK_API ssk_status ssk_write_file(const char *path, const void *bytes, size_t size);

typedef struct {
    void *bytes;
    size_t size;
} ssk_buffer;

/* Like every function that frees or closes, it accepts NULL. */
SSK_API void ssk_buffer_free(ssk_buffer *buffer);

/* Reads an installed data file, such as "results.html". A zero byte follows its content. */
SSK_API ssk_status ssk_read_data_file(const char *name, ssk_buffer *content);

/* ---- Shapes ---- */

typedef struct {
    size_t triangles; /* 0 for a cloud */
    size_t points;    /* a mesh's vertices, or a cloud's points */
    double area;
    double extent[3]; /* in the file's own units and axes */
    int has_up;       /* whether the file's format says which axis points up */
    ssk_up up;        /* that axis */
    double metres;    /* in one of the file's units; 0 where it does not say */
} ssk_shape_info;

/* The measures are those of the file, also where a huge shape is reduced on reading. */
SSK_API ssk_status ssk_inspect_shape(const char *path, ssk_shape_info *info);

/* A picture `side` pixels square: a shape, shaded, or the middle of a photo or a ready-made view. */
SSK_API ssk_status ssk_render_thumbnail(const char *path, int side, const ssk_options *options,
                                        ssk_buffer *png);

/* Writes `count` procedural meshes of `families` classes as FOLDER/class/{train,test}/NAME.off. */
SSK_API ssk_status ssk_generate(const char *folder, size_t count, int families, uint64_t seed,
                                const ssk_options *options);

/* ---- Models ---- */

typedef struct ssk_model ssk_model;

/* The strings live as long as the model. */
typedef struct {
    int format;
    int descriptor; /* floats in a descriptor */
    int views, points;
    int quantized;
    size_t parameters;
    size_t class_count;
    const char *const *classes;
    const char *checksum;
    const char *settings; /* a whole preset, in INI form */
    const char *network;  /* "sca-pvnet", "t3drn" or "backbone" */
    int photos;           /* whether it describes photos */
} ssk_model_info;

/* A NULL path, or "starter" where no such file exists, is the installed starter model. The model keeps a copy
 * of `options`, which may be NULL, for all that it does later. */
SSK_API ssk_status ssk_model_open(const char *path, const ssk_options *options, ssk_model **model);
SSK_API void ssk_model_close(ssk_model *model);
SSK_API ssk_status ssk_model_inspect(const ssk_model *model, ssk_model_info *info);

/* Turns a pretrained image network into a model. `source` is a hub name, a folder or a safetensors file, and
 * each override is "section.key=value". No other function opens a connection. */
SSK_API ssk_status ssk_import(const char *source, const char *const *overrides, size_t override_count,
                              const char *output, const ssk_options *options);

/* Writes the descriptor of one shape or photo, of unit length: the dot product of two is their score. */
SSK_API ssk_status ssk_describe(ssk_model *model, const char *path, float *descriptor);

typedef enum { SSK_FLOAT32, SSK_FLOAT64, SSK_INT32, SSK_UINT32, SSK_INT64 } ssk_type;

/* Rows that each start with three numbers of one type. They need no alignment. */
typedef struct {
    const void *data;
    size_t count;
    ssk_type type;
    size_t stride; /* bytes from one row to the next; 0: three numbers */
} ssk_rows;

typedef struct {
    ssk_rows vertices;  /* x, y and z */
    ssk_rows triangles; /* of an integer type, counting vertices from 0; all zeros for a cloud */
} ssk_shape;

/* Upright, from the top left, a byte a channel. Transparent parts are laid on white. */
typedef struct {
    const uint8_t *pixels;
    int width, height;
    int channels;  /* 1: grey; 2: grey and alpha; 3: RGB; 4: RGBA */
    size_t stride; /* bytes from one row to the next; 0: width * channels */
} ssk_image;

/* Like ssk_describe for a file that holds the same numbers. The data is neither changed nor kept. */
SSK_API ssk_status ssk_describe_shape(ssk_model *model, const ssk_shape *geometry, float *descriptor);
SSK_API ssk_status ssk_describe_image(ssk_model *model, const ssk_image *photo, float *descriptor);

/* Describes the shapes among `paths`, which are files or folders. Writes the descriptors to `output`, whose
 * name ends in ".npy", and each row's path to the ".txt" file beside it. */
SSK_API ssk_status ssk_embed(ssk_model *model, const char *const *paths, size_t count, const char *output,
                             size_t *rows);

/* The views that the model sees of a shape, in a grid. A NULL model stands for the paper's twelve. */
SSK_API ssk_status ssk_render_views(const ssk_model *model, const char *path, const ssk_options *options,
                                    ssk_buffer *png);

/* Measures the ranges that int8 needs on up to `limit` shapes of `folder` and as many of `photos`, which may
 * be NULL, and writes the model with them. */
SSK_API ssk_status ssk_quantize(ssk_model *model, const char *folder, const char *photos, size_t limit,
                                const char *output, size_t *used);

/* ---- Training and scoring ---- */

typedef struct {
    const char *stage;
    int epoch, epochs; /* from 1, over all stages */
    int64_t step, steps;
    uint64_t samples; /* seen since the first step */
    double loss;      /* mean over the epoch; NaN when no step was run */
    double accuracy;
    double validation_map;  /* NaN when not measured */
    double seconds;         /* that the epoch's steps took in this process */
    uint64_t timed_samples; /* seen in those seconds */
    /* Of `seconds`: passing gradients to other ranks during backward passes, and waiting for theirs
     * afterwards. */
    double sending_seconds, waiting_seconds;
    int ranks;
    uint64_t *samples_by_rank; /* for `last`, the caller sets this to NULL or to room for a count a rank */
    int restores;              /* how often T3DRN's safe training has gone back to its snapshot */
} ssk_epoch;

typedef struct {
    const char *preset;           /* an installed preset's name, or an INI file */
    const char *const *overrides; /* each "section.key=value" */
    size_t override_count;
    const char *data;   /* NULL for generated shapes, where the preset has data.families */
    const char *output; /* its checkpoint is this name with ".checkpoint" added */
    const char *from;   /* a model whose weights start the run, or NULL */
    int64_t epochs;     /* over all stages; negative: the preset's */
    int64_t steps;      /* likewise, and wins over `epochs` */
    uint64_t seed;
    int restart;        /* ignore a checkpoint */
    const char *photos; /* labelled photos, for T3DRN; else NULL */
    void (*resumed)(void *user, int64_t step, int64_t steps);
    void (*epoch)(void *user, const ssk_epoch *epoch);
} ssk_training;

/* Resumes from the checkpoint if there is one, and writes one when cancelled. */
SSK_API ssk_status ssk_train(const ssk_training *training, const ssk_options *options, ssk_epoch *last);

typedef struct {
    size_t shapes, queries, classes;
    double map;        /* strict: query excluded, whole list, no interpolation */
    double map_pvrnet; /* query included, list cut at 1,000, interpolated */
    double nn, ft, st; /* nearest neighbour, first tier, second tier */
} ssk_scores;

/* Scores `count` descriptors of `width` floats with their class numbers, which start at 0. */
SSK_API ssk_status ssk_score_descriptors(const float *descriptors, const int *labels, size_t count, int width,
                                         const ssk_options *options, ssk_scores *scores);

/* All zeros but `data` gives the defaults. */
typedef struct {
    const char *data;     /* its test split is scored, or all of it where there is no split */
    const char *photos;   /* labelled photos, whose test split then gives the queries; or NULL */
    const char *protocol; /* "modelnet", "shrec17", "mcb", "psb", "mi3dor" or "photos"; NULL: the layout's */
    const char *lists;    /* a folder for the result lists of "shrec17" or "mcb"; or NULL */
    int rerank;
    int details;   /* also gather ssk_details, which describes some shapes again */
    uint64_t seed; /* of their samples and their map */
} ssk_evaluation;

enum { SSK_MOST_MEASURES = 16, SSK_MOST_LOSSES = 8, SSK_CURVE_POINTS = 128, SSK_EXAMPLES = 4, SSK_SHOWN = 6 };

typedef struct {
    const char *key, *name; /* for programs; for people */
    double value;           /* over all queries */
    double macro, mean;     /* over the classes, and halfway to that; NaN where the protocol has none */
} ssk_measure;

typedef struct {
    char *name;
    int label; /* rises from class to class */
    size_t queries, shapes;
    double values[SSK_MOST_MEASURES]; /* in the order of the report's measures; NaN where undefined */
} ssk_class_scores;

typedef struct {
    char name[32]; /* of a term of the loss */
    size_t count;  /* 0 where the model has no such curve */
    double x[SSK_CURVE_POINTS], y[SSK_CURVE_POINTS];
} ssk_curve;

typedef struct {
    float x, y; /* from 0 to 1 */
    int label, is_photo;
} ssk_place;

typedef struct {
    char *path;
    int label;
    double score; /* for a query, its average precision */
} ssk_shown;

typedef struct {
    ssk_shown query, results[SSK_SHOWN];
    size_t count;
} ssk_example;

typedef struct {
    ssk_example items[SSK_EXAMPLES]; /* no two of one class */
    size_t count;
} ssk_examples;

typedef struct {
    ssk_curve precision;           /* interpolated, by recall */
    ssk_curve by_views, by_points; /* strict mAP among `sampled_shapes`, by how many are kept */
    size_t sampled_shapes;
    ssk_curve losses[SSK_MOST_LOSSES]; /* by training step */
    size_t loss_count;
    ssk_place *places; /* a t-SNE map of a sample */
    size_t place_count;
    ssk_examples best, worst;
    ssk_options reading; /* to draw the set's shapes upright with */
} ssk_details;

typedef struct {
    const char *protocol;
    size_t shapes, queries, class_count;
    size_t classes_left_out; /* those with only photos or only shapes */
    size_t list_length;      /* where result lists have one length, for want of predicted classes; else 0 */
    size_t measure_count;
    ssk_measure measures[SSK_MOST_MEASURES]; /* the first is strict mAP */
    ssk_class_scores *classes;
    ssk_details *details; /* NULL unless asked for */
} ssk_report;

SSK_API ssk_status ssk_evaluate(ssk_model *model, const ssk_evaluation *evaluation, ssk_report *report);
SSK_API void ssk_report_free(ssk_report *report);

/* ---- Indexes ---- */

typedef struct ssk_index ssk_index;

typedef struct {
    size_t added, updated, removed, unchanged, skipped;
} ssk_changes;

/* Creates the index or brings it up to date with the files and folders in `paths`. A NULL `model` is the
 * index's own, or the starter for a new index. Another model than the index's own is refused, unless
 * `rebuild` is set. While another update of the index runs, it waits, and reports the task "waiting". */
SSK_API ssk_status ssk_index_update(const char *index, const char *const *paths, size_t count,
                                    const char *model, int rebuild, const ssk_options *options,
                                    ssk_changes *changes);

/* Removes the entries of these files, folders and archives, which need not exist. It touches no shape file.
 * If the index knows nothing of one of them, it fails and removes nothing. */
SSK_API ssk_status ssk_index_forget(const char *index, const char *const *paths, size_t count,
                                    const ssk_options *options, ssk_changes *changes);

/* Opens an index for reading. Many threads may share the handle, in every call but closing. Each call sees
 * the latest commit of the file that is at `path` then, even if that was rebuilt or replaced. */
SSK_API ssk_status ssk_index_open(const char *path, const ssk_options *options, ssk_index **index);
SSK_API void ssk_index_close(ssk_index *index);

typedef struct {
    int format;
    size_t entries;
    size_t skipped;    /* files and folders that updates have left out */
    uint64_t revision; /* differs after every commit, in no order */
} ssk_index_info;

/* Takes microseconds, so it may be asked before every request. */
SSK_API ssk_status ssk_index_inspect(ssk_index *index, ssk_index_info *info);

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
} ssk_entry;

typedef struct {
    ssk_entry *entries; /* by path, bytewise */
    size_t count;
    int more; /* whether a listing goes on after these */
} ssk_entries;

/* All zeros, or NULL, lists everything from the start. */
typedef struct {
    const char *folder; /* only what lies in this folder or archive, at any depth */
    const char *name;   /* only files whose name holds this text, whatever the case of A to Z */
    const char *after;  /* the last path of the page before */
} ssk_listing;

/* A page of up to `count` entries. */
SSK_API ssk_status ssk_index_list(ssk_index *index, const ssk_listing *listing, size_t count,
                                  ssk_entries *page);
/* Each finds one entry or none. `path` is spelt as entries give it. */
SSK_API ssk_status ssk_index_find(ssk_index *index, uint64_t id, ssk_entries *found);
SSK_API ssk_status ssk_index_find_path(ssk_index *index, const char *path, ssk_entries *found);
SSK_API void ssk_entries_free(ssk_entries *entries);

typedef struct {
    char *path, *cause;
    ssk_status status;
} ssk_skip;

typedef struct {
    ssk_skip *skips; /* by path, bytewise */
    size_t count;
    int more;
} ssk_skips;

/* A page of up to `count` of the files and folders that the latest update of each has left out. */
SSK_API ssk_status ssk_index_list_skipped(ssk_index *index, const ssk_listing *listing, size_t count,
                                          ssk_skips *page);
SSK_API void ssk_skips_free(ssk_skips *skips);

typedef struct {
    char *path; /* the same as entry.path */
    float score;
    ssk_entry entry;
} ssk_match;

typedef struct {
    ssk_match *matches; /* best first */
    size_t count;
} ssk_results;

/* All zeros lets every entry pass. */
typedef struct {
    const char *folder; /* only what lies in this folder or archive, at any depth */
    int has_least_score;
    float least_score;
    double least_size, greatest_size; /* in millimetres; 0: no limit. An unknown size passes no limit */
} ssk_filter;

/* Set one of `path`, `entry` and `descriptor`. */
typedef struct {
    const char *path;        /* a shape or a photo */
    uint64_t entry;          /* the id of an entry; SSK_INVALID if it is gone */
    const float *descriptor; /* of unit length */
    const ssk_model *model;  /* that made `descriptor`; NULL for the one that the index had when opened */
    int without_self;        /* leave `entry` out of the results */
    int no_rerank;           /* rank by the dot product alone */
    ssk_filter filter;
} ssk_query;

/* The best `count` of the entries that pass the filter. Re-ranking reorders them by their neighbours: each
 * place keeps its score, and a copy of the query comes first. A descriptor of another model is refused. */
SSK_API ssk_status ssk_search_query(ssk_index *index, const ssk_query *query, size_t count,
                                    ssk_results *results);

/* Short forms: a file, re-ranked; a descriptor of any length, not re-ranked; a descriptor, re-ranked. */
SSK_API ssk_status ssk_search(ssk_index *index, const char *query, size_t count, ssk_results *results);
SSK_API ssk_status ssk_search_descriptor(ssk_index *index, const float *descriptor, size_t count,
                                         ssk_results *results);
SSK_API ssk_status ssk_search_reranked(ssk_index *index, const float *descriptor, size_t count,
                                       ssk_results *results);
SSK_API void ssk_results_free(ssk_results *results);

/* ---- Duplicates ---- */

/* How a file differs from the first of its group. Several may hold; an identical file has no other. */
typedef enum {
    SSK_COPY_IDENTICAL = 1, /* the same bytes */
    SSK_COPY_CONVERTED = 2, /* another format, unit or up axis, or other bytes with nothing else changed */
    SSK_COPY_TURNED = 4,
    SSK_COPY_MOVED = 8,
    SSK_COPY_SCALED = 16,
    SSK_COPY_RETRIANGULATED = 32
} ssk_copy_relation;

enum { SSK_COPY_RELATIONS = 6 };

/* The word for one relation, such as "turned" or "re-triangulated"; NULL for any other value. */
SSK_API const char *ssk_copy_relation_name(unsigned relation);

typedef struct {
    char *path;
    unsigned relations; /* ssk_copy_relation bits; 0 for the first of a group */
    double scale;       /* its size over the first's; 1 unless SSK_COPY_SCALED */
} ssk_copy;

typedef struct {
    ssk_copy *copies; /* two or more, each of which has been compared with the first */
    size_t count;
} ssk_copy_group;

/* A left and a right hand. Each path stands for its group, if it has one, and is that group's first. */
typedef struct {
    char *paths[2];
    double scale; /* the second's size over the first's */
} ssk_mirror_pair;

typedef struct {
    ssk_copy_group *groups; /* by their first paths, bytewise */
    size_t group_count;
    ssk_mirror_pair *mirrors; /* likewise */
    size_t mirror_count;
    size_t entries; /* of the index */
    size_t skipped; /* entries whose files are gone, changed or unreadable */
} ssk_duplicates;

/* Groups the entries that are the same shape, however it was saved. It reads the indexed files, and changes
 * nothing. `options` gives the threads, the memory and the callbacks: `progress` may cancel, and `skipped`
 * names each entry that is left out. NULL stands for the options that the index was opened with. After a
 * failure, `found` is empty. */
SSK_API ssk_status ssk_find_duplicates(ssk_index *index, const ssk_options *options, ssk_duplicates *found);
SSK_API void ssk_duplicates_free(ssk_duplicates *found);

/* ---- Previews ---- */

/* A shape as a viewer needs it: +Z is up, and it is centred in the unit sphere, whose radius is 32767. */
typedef struct {
    int16_t (*vertices)[3];
    uint32_t (*triangles)[3];
    size_t vertex_count, triangle_count; /* a cloud has no triangles */
} ssk_preview;

/* Simplifies a larger shape until it has at most `limit` vertices and as many triangles. `limit` is at least
 * 1,000. */
SSK_API ssk_status ssk_preview_shape(const char *path, size_t limit, const ssk_options *options,
                                     ssk_preview *preview);
SSK_API void ssk_preview_free(ssk_preview *preview);

/* A PNG image `side` pixels square, from 1 to 512: a shape in colour on a transparent ground, or the middle
 * of an image. */
SSK_API ssk_status ssk_preview_picture(const char *path, int side, const ssk_options *options,
                                       ssk_buffer *png);

/* Whether the file would be read as a photo or a ready-made view, and not as a shape. */
SSK_API int ssk_is_image(const char *path);

/* Fails unless the entry's file still has the content that was indexed. It reads the whole file. */
SSK_API ssk_status ssk_check_entry(const ssk_entry *entry);

/* For the shapeseek program: the functions of one of its optional parts, which stays loaded. `purpose` starts
 * the message where that part is not installed. */
SSK_API ssk_status ssk_load_module(const char *name, const char *purpose, const void **table);

/* ---- Timing ---- */

typedef struct {
    const char *job; /* "prepare", "describe", "photo" or "train" */
    char name[64];
    double ms;   /* of wall time a shape, with all threads at work */
    double work; /* multiply-adds a shape, as the network's definition counts them; 0 where it has none */
} ssk_stage_time;

typedef struct {
    const char *kernels, *precision;
    int threads;
    double describe_ms;         /* a shape, in bulk, with preparing */
    double describe_latency_ms; /* one shape alone, with preparing */
    double photo_ms;            /* a photo, in bulk, without decoding; NaN for a model that takes none */
    double train_ms; /* a shape, or an image for T3DRN: forward, backward and update of the whole network */
    size_t stage_count;
    ssk_stage_time stages[96];
} ssk_timings;

/* Times a preset, or a model file, on generated shapes or on the shapes of `data`. */
SSK_API ssk_status ssk_bench(const char *preset, const char *const *overrides, size_t override_count,
                             const char *data, const ssk_options *options, ssk_timings *timings);

#ifdef __cplusplus
}
#endif

#endif
