/* The text files that list a collection's shapes, a line at a time. */
#ifndef DATA_LIST_H
#define DATA_LIST_H

#include "data/dataset.h"
#include "formats/input.h"

typedef struct {
    const char *path;
    input in;
    char *line; /* without the blanks around it; the caller may change it */
    size_t capacity;
    ssk_status status;
    bool ended;
} list_file;

/* A failure to open shows in list_close, so that a whole list is read as:
 *     list_file list = list_open(path);
 *     while (list_next(&list))
 *         list.status = ...;
 *     return list_close(&list); */
list_file list_open(const char *path);
/* Passes over blank lines and comments. False at the end, and once list->status is a failure. */
bool list_next(list_file *list);
/* The message of a failure names the file and the line. */
ssk_status list_close(list_file *list);

/* Whether the whole text is a number of at most `limit`. */
bool read_whole_number(const char *text, int limit, int *number);

/* Whether a word of the file's name is a split, as in "view_test.txt" and "coarse1Train.cla". */
bool split_from_file_name(const char *path, dataset_split *split);

/* A folder's own files with this extension, sorted. None where it cannot be read. */
ssk_status list_files_in(const char *folder, const char *extension, path_list *files);

#endif
