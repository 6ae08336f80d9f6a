/* Lays out small collections, and compares what dataset_open finds in them. */
#ifndef TESTS_DATA_SETS_H
#define TESTS_DATA_SETS_H

#include "../shape/support.h"
#include "data/dataset.h"

/* Creates the folders on the way. */
void put(const char *path, const char *text);
/* Each of the names, which are separated by '|', holds a small cloud. */
void put_all(const char *folder, const char *names);

typedef struct {
    dataset_kind kind;
    ssk_options given;
    dataset_layout layout;
    ssk_up up;
    int views, skipped;
} opening;

/* `entries` is "NAME CLASS SPLIT;" for each, where NAME is the path's last component and CLASS may be "-". */
void expect_set(const char *path, opening how, const char *entries);
void expect_no_set(const char *path, dataset_kind kind, const char *cause);

#endif
