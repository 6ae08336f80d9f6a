/* Files that are deleted, changed or no longer readable while a run goes on. Each keeps its place among the
 * samples, so that the order of batches holds, and another of its class stands in for it. */
#ifndef TRAIN_LOST_H
#define TRAIN_LOST_H

#include "train/part.h"

static inline bool is_fault_of_file(ssk_status status) {
    return status == SSK_IO || status == SSK_DAMAGED || status == SSK_UNSUPPORTED;
}

/* Changes when the file may have. 0 if it is not there. */
uint64_t file_mark(const dataset *data, size_t index);
/* These three are safe in a parallel region. The first fails if the file is lost, and notes that. */
ssk_status file_check(dataset *data, size_t index);
void file_lose(dataset *data, size_t index, file_loss loss);
/* Passes on the `status` of reading the file, unless that has changed meanwhile. */
ssk_status file_check_reading(dataset *data, size_t index, ssk_status status);

/* For these three, `data` is NULL where samples come from no file. */
static inline bool file_is_lost(const dataset *data, size_t index) {
    return data && data->entries[index].loss;
}
/* Leaves `place`, in the part, as it is if its file is, or else moves it to the one that stands in. */
ssk_status choose_stand_in(dataset *data, const data_part *part, size_t *place);
/* Tells all ranks, and the user, of new losses. Fails if too little of the data is left. */
ssk_status share_lost_files(dataset *data);

#endif
