/* Finding a data set's files among the paths that someone has written down for the rows of a matrix. */
#ifndef EVAL_ROW_NAMES_H
#define EVAL_ROW_NAMES_H

#include "base/paths.h"
#include "data/dataset.h"

#define NO_ROW SIZE_MAX

/* Starts as zeros. */
typedef struct {
    path_list reversed;  /* "/" and the name, backwards, so that names with one ending are neighbours */
    size_t *order;       /* of the rows, by those */
    const char **takers; /* the file that each row was found for */
} row_names;

ssk_status row_names_add(row_names *names, const char *name);
/* Call it once, after the last is added. */
ssk_status row_names_sort(row_names *names);
void row_names_free(row_names *names);

/* The length of the folder that holds all the data set's files. */
size_t common_folder_length(const dataset *data);

/* The row whose name is the longest end of `path`, or else the one whose name ends in what follows
 * `folder_length` of it. Either may lack the extension. Fails unless rows and files go one to one. */
ssk_status row_names_find(row_names *names, const char *path, size_t folder_length, size_t *row);

#endif
