/* The lanes' part of an update: hashing a file, and describing it. What comes back is what its entry holds:
 * items, and vectors in each space that is made along with the shapes. */
#ifndef INDEX_DESCRIBE_H
#define INDEX_DESCRIBE_H

#include "cluster/pipeline.h"
#include "encode/encoder.h"
#include "index/entries.h"

/* Those of an assembly's parts that get sides: the largest. */
enum { MOST_PARTS_WITH_SIDES = 256 };

/* Its context is a file_describer. */
extern const task_kind DESCRIBING;

typedef struct file_describer file_describer;

/* Its arguments must outlast it. `sides` is NULL for an index that is not for scans. Every rank must see the
 * `places`. */
ssk_status file_describer_create(ssk_model *encoder, neural_model *sides, const ssk_options *options,
                                 const path_list *places, file_describer **created);
void file_describer_free(file_describer *unused);

/* ---- Tasks, and their results. A result's failure is the file's, and sets this thread's message. ---- */

typedef struct {
    content_stamp stamp; /* as the rank that hashed it saw it */
    int64_t modified;
    content_hash hash;
} file_print;

packet hashing_task(const char *path);
ssk_status hashing_result(packet *result, file_print *print);
/* In seconds. A member's own date says little, so it has its archive's. */
int64_t date_of(const char *path);

typedef struct {
    bool has_changed; /* while it was being read */
    bool too_many_parts;
    /* The size, the items, the spaces and the surfels. It points into the result, and into `spaces`. */
    entry_content content;
    entry_vectors spaces[3];
} description;

/* `up` is as in entry_options. */
packet describing_task(const char *path, int up, file_print print);
/* The message is only the cause. */
ssk_status describing_result(packet *result, description *made);

/* ---- Parts that the index has. These need a transaction. ---- */

/* Answers a lane's question. */
ssk_status parts_recall(index_file *file, packet *question, packet *reply);
/* Gives the parts the vectors that the index has got for them meanwhile. A part's vector depends slightly on
 * how it lies in a file, so this leaves it that of the first, whichever was described first. */
ssk_status parts_unify(index_file *file, description *made);

#endif
