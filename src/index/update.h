/* Bringing an index up to date with files and folders. docs/index.md states the rules. */
#ifndef INDEX_UPDATE_H
#define INDEX_UPDATE_H

#include "index/agenda.h"
#include "index/places.h"

typedef struct {
    index_file *file;     /* that is written */
    index_file *old;      /* that the survey compares with: the same, another in a rebuild, or NULL */
    root_moves old_moves; /* of that one, at the survey */
    bool is_rebuild;
    ssk_model *encoder;  /* of the shapes' space */
    neural_model *sides; /* of the scans' space, if the index is to have one */
    const ssk_options *options;
    ssk_cluster *cluster;    /* whose other ranks work for this one, or NULL */
    entry_options read_with; /* each file on the agenda has its own axis */
    ssk_changes *changes;

    path_list places; /* the paths that were named, as they are stored */
    agenda plan;
    size_t found; /* shapes that the survey has met */
    size_t stored_skips;
} index_update;

/* Clears `is_current` of an entry of `file` that lacks the sides that it is to have. */
ssk_status update_require_sides(const index_update *update, index_file *file, int32_t key, bool *is_current);

/* survey.c: fills in the places and the agenda. It writes nothing to an index. */
ssk_status survey_paths(index_update *update, const char *const *named, size_t count);

/* update.c: works through the agenda, a batch to a transaction. */
ssk_status update_entries(index_update *update);

/* prune.c: removes the entries within the places whose files are known to be gone. In a rebuild, it takes
 * over those of the old index whose files may only be out of reach. */
ssk_status prune_entries(index_update *update);
/* Removes all that the index holds within the places. */
ssk_status forget_entries(index_update *update);

#endif
