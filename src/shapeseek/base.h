/* Statuses, options, clusters and files: what every other part uses. */
#ifndef SHAPESEEK_BASE_H
#define SHAPESEEK_BASE_H

#include <stddef.h>
#include <stdint.h>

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
    ssk_cluster *cluster; /* its ranks share indexing, finding duplicates, training, embedding and scoring */
    size_t memory;        /* the bytes to stay within; 0: what the machine or the container has */
    uint64_t reserved[8]; /* zeros: later options take their place, so the size never changes */
} ssk_options;

/* ---- Clusters ---- */

typedef struct {
    int rank, ranks;
    int threads;   /* this rank's share of its CPU mask; 0 without a launcher */
    int idle_cpus; /* of this node, where the launcher has bound the rank to one core and left most unused */
    uint64_t reserved[2];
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

typedef enum { SSK_OUTPUT_PAGE, SSK_OUTPUT_PICTURE } ssk_output_kind;

/* The same, but it refuses a file that is neither empty nor of this kind: a page of results, or a PNG image.
 * It also removes the hidden file that a killed writer of `path` has left. */
SSK_API ssk_status ssk_claim_output(const char *path, ssk_output_kind kind);

/* Replaces `path` atomically, whatever it holds. */
SSK_API ssk_status ssk_write_file(const char *path, const void *bytes, size_t size);

typedef struct {
    void *bytes;
    size_t size;
} ssk_buffer;

/* Like every function that frees or closes, it accepts NULL. */
SSK_API void ssk_buffer_free(ssk_buffer *buffer);

/* Reads an installed data file, such as "results.html". A zero byte follows its content. */
SSK_API ssk_status ssk_read_data_file(const char *name, ssk_buffer *content);

/* For the shapeseek program: the functions of one of its optional parts, which stays loaded. `purpose` starts
 * the message where that part is not installed. */
SSK_API ssk_status ssk_load_module(const char *name, const char *purpose, const void **table);

#endif
