/* Setting up a test set's result lists: how they are cut, and what their shapes are called. */
#ifndef EVAL_LISTING_H
#define EVAL_LISTING_H

#include "eval/lists.h"
#include "eval/test_set.h"

/* Finds out, before anything is described, whether lists can be written to `folder`, and creates it. */
ssk_status listing_check(const test_set *tests, const char *folder);

/* `folder` may be NULL. `lists` needs listing_free() even after a failure. */
ssk_status listing_create(const test_set *tests, const char *folder, result_lists *lists);
void listing_free(result_lists *lists);

#endif
