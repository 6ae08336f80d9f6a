/* What passes between the library and a worker: a request and its text one way; notes of progress, then an
 * answer and its parts, the other. Both ends are of one build, so structures travel as they are. */
#ifndef WORKER_PROTOCOL_H
#define WORKER_PROTOCOL_H

#include "base/error.h"

#include <math.h>

/* The worker's descriptors: a socket, and a pipe whose closing kills it. */
enum { WORKER_CHANNEL = 3, WORKER_LIFELINE };
enum { WORKER_PARTS = 5, WORKER_MAX_TEXT = 64 << 10 };

/* The text is a path, unless stated. The parts of the answer are: */
typedef enum {
    JOB_SHAPE,   /* the shape, and its vertices, triangles, parts and placings */
    JOB_IMAGE,   /* the image, its pixels */
    JOB_DEPTH,   /* the same, of a depth image */
    JOB_HASH,    /* the content_hash */
    JOB_STAMP,   /* a finding */
    JOB_EXAMINE, /* for a text of several paths, a finding each */
    JOB_LIST, /* findings of an archive's members; their names in it, each followed by any cause; a byte if it
                 is worth keeping */
    JOB_LOAD, /* the content_hash, the file's bytes */
    JOB_COUNT
} worker_job;

typedef enum {
    FOUND_SHAPE,
    FOUND_UNSURE, /* the name does not tell whether it is a shape, or whether it has companions */
    FOUND_OTHER,
    FOUND_UNLISTED /* an inner archive that cannot be listed, or a kind that is not read */
} finding_kind;

typedef struct finding {
    int64_t size, time;
    uint64_t companions;   /* changes with their identities; 0 without any */
    uint32_t has_checksum; /* whether `time` includes one */
    int16_t kind, status;
} finding;

/* A job's allowances grow with the bytes that it has opened. */
typedef struct {
    double seconds, seconds_per_mb; /* of CPU time */
    uint64_t memory;                /* the most, however large the file */
} worker_limits;

static inline double allowed_seconds(worker_limits limits, uint64_t opened) {
    return limits.seconds + limits.seconds_per_mb * (double)opened / 1e6;
}

static inline uint64_t allowed_memory(worker_limits limits, uint64_t opened) {
    double wanted = 0x1p31 + 64 * (double)opened;
    return wanted < (double)limits.memory ? (uint64_t)wanted : limits.memory;
}

/* The descriptor that comes with a request. */
typedef enum { WITH_NOTHING, WITH_FOLDER /* that a relative path starts from */, WITH_FILE } worker_enclosure;

typedef struct {
    uint32_t job, enclosure;
    uint32_t text_size; /* with the zero that ends each path */
    int32_t least_side; /* of an image */
    worker_limits limits;
} worker_request;

/* The library meets the second with an empty request that encloses a scratch file, if it can. */
enum { ANSWER_NOT_YET = -1, ANSWER_NEEDS_SCRATCH = -2 };

/* A failure's cause is its first part. */
typedef struct {
    int64_t status; /* an ssk_status, or one of those */
    uint64_t opened, scratch_key;
    uint64_t sizes[WORKER_PARTS];
} worker_answer;

#endif
