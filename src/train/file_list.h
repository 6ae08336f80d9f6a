/* The files that a run began with. A checkpoint holds their list, as the bytes of a tensor, so that the run
 * resumes on the same samples even if some of the files are gone or have changed. */
#ifndef TRAIN_FILE_LIST_H
#define TRAIN_FILE_LIST_H

#include "data/dataset.h"
#include "model/model.h"

/* For a data set that has been hashed, and whose labels are all -1 if the run does not read them. */
ssk_status file_list_record(const dataset *data, const char *name, nn_weights *weights);
/* Gives the entries the list's order, and adds those that are missing as lost ones. Files that the list does
 * not have follow them. */
ssk_status file_list_restore(const nn_tensor *list, dataset *data);
/* Brings back the classes of `saved` that have gone with their last file. */
ssk_status file_list_restore_classes(const neural_model *saved, dataset *data);

#endif
